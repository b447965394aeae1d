"""`cbir duplicates`."""

import sys
from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import add_json, existing_library
from cbir.cli.terminal import megabytes, note, progress_bar, show, show_json
from cbir.errors import BadOption
from cbir.text import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--kind", choices=["identical", "same"], help="only groups of this kind")
    parser.add_argument(
        "--export",
        choices=["csv", "paths"],
        help="print the spare files, after checking that each one's keeper is still there",
    )
    add_json(parser)


def run(arguments: Namespace) -> None:
    from cbir.duplicates import export

    if arguments.json and arguments.export:
        raise BadOption("Give either --json or --export.")
    with existing_library(arguments.db) as library, progress_bar() as progress:
        library.duplicates.find(progress)
        groups = library.duplicates.of_kind(arguments.kind)
        spares = arguments.export and library.duplicates.spares(arguments.kind, progress)
    if spares:
        write = export.as_csv if arguments.export == "csv" else export.as_paths
        sys.stdout.buffer.write(write(spares))
        for path, reason in spares.withheld:
            note(f"Not listed: {path}: {reason}")
    elif arguments.json:
        show_json({"groups": groups})
    else:
        for group in groups:
            show(f"{group.kind}, {megabytes(group.saving)} to save")
            for photo in group.photos:
                mark = "best" if photo.id == group.keeper else ""
                show(f"  {mark:4}  {photo.width}x{photo.height}  {photo.path}")
        saving = megabytes(sum(group.saving for group in groups))
        note(f"{counted(len(groups), 'group')}, {saving} to save.")
