"""`cbir index`."""

from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import add_json
from cbir.cli.terminal import note, progress_bar, show, show_json
from cbir.errors import BadOption
from cbir.library import Library

_SKIPPED_SHOWN = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help="photo folders to add")
    parser.add_argument(
        "--subject", action="store_true", help="turn on search by subject; downloads a model once"
    )
    parser.add_argument(
        "--subject-model", metavar="FOLDER", help="turn it on with the model in this folder"
    )
    add_json(parser)


def run(arguments: Namespace) -> None:
    with Library(arguments.db) as library, progress_bar() as progress:
        if not (arguments.folders or library.status().folders):
            raise BadOption("The library has no folders yet. Name one: cbir index FOLDER")
        subject = arguments.subject_model or arguments.subject
        report = library.index(*arguments.folders, subject=subject, progress=progress)
    if arguments.json:
        return show_json(report)
    for path, reason in report.skipped[:_SKIPPED_SHOWN]:
        note(f"Skipped {path}: {reason}")
    if len(report.skipped) > _SKIPPED_SHOWN:
        note("More were skipped; --json and the admin page list them all.")
    return show(
        f"{report.added:,} added, {report.changed:,} changed, {report.moved:,} moved,"
        f" {report.unchanged:,} unchanged, {report.missing:,} missing,"
        f" {report.offline:,} offline, {len(report.skipped):,} skipped"
    )
