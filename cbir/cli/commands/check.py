"""`cbir check`."""

import sys
from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import add_json, existing_library
from cbir.cli.terminal import note, progress_bar, show, show_json
from cbir.duplicates import export
from cbir.duplicates.reasons import check_summary
from cbir.errors import BadOption


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="a card or disk; it is not added")
    parser.add_argument(
        "--export",
        choices=list(export.PATH_ENDINGS),
        help="print the photos to copy: the new ones, and those that hold more than their match",
    )
    add_json(parser)


def run(arguments: Namespace) -> None:
    if arguments.json and arguments.export:
        raise BadOption("Give either --json or --export.")
    with existing_library(arguments.db) as library, progress_bar() as progress:
        report = library.check(arguments.folder, progress)
    if arguments.json:
        show_json(report)
        return
    if arguments.export:
        sys.stdout.buffer.write(export.path_list(report.to_copy, arguments.export))
    else:
        for same in report.same:
            verdict = same.reason or "The library's holds all that it holds."
            show(f"same     {same.path}: Matches {same.match}. {verdict}")
        for label, files in (("new", report.new), ("skipped", report.skipped)):
            for file in files:
                show(f"{label:7}  {file.path}: {file.reason}")
    for line in check_summary(report):
        note(line)
