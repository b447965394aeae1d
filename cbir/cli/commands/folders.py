"""`cbir folders`."""

from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import add_json, existing_library
from cbir.cli.terminal import megabytes, note, show, show_json
from cbir.text import counted


def add_arguments(parser: ArgumentParser) -> None:
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--remove", metavar="FOLDER", help="take an added folder out")
    change.add_argument("--exclude", metavar="FOLDER", help="leave a subfolder out")
    change.add_argument("--include", metavar="FOLDER", help="undo --exclude")
    change.add_argument(
        "--relocate", nargs=2, metavar=("OLD", "NEW"), help="point a folder at its new place"
    )
    change.add_argument(
        "--forget", choices=["offline", "missing"], help="drop what is kept of such photos"
    )
    add_json(parser)


def run(arguments: Namespace) -> None:
    with existing_library(arguments.db) as library:
        if arguments.remove:
            library.remove_folder(arguments.remove)
        elif arguments.exclude:
            library.exclude(arguments.exclude)
        elif arguments.include:
            library.include(arguments.include)
        elif arguments.relocate:
            library.relocate(*arguments.relocate)
        elif arguments.forget:
            note(f"Forgot {counted(library.forget(**{arguments.forget: True}), 'photo')}.")
        status = library.status()
    if arguments.json:
        show_json(status)
        return
    for folder in status.folders:
        show(
            f"{folder.path}: {counted(folder.photos, 'photo')},"
            f" {folder.offline:,} of them offline; {folder.missing:,} missing"
        )
    for path in status.excluded:
        show(f"{path}: excluded")
    note(f"The library is {library.path} ({megabytes(status.size)}).")
