"""`cbir folders`."""

from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import add_json, existing_library
from cbir.cli.terminal import megabytes, note, show, show_json
from cbir.errors import BadOption
from cbir.records import AddedFolder, Exclusion, Removal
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
    parser.add_argument("--folder", help="with --forget: only the photos in or below this folder")
    add_json(parser)


def run(arguments: Namespace) -> None:
    if arguments.folder is not None and not arguments.forget:
        raise BadOption("--folder goes only with --forget.")
    with existing_library(arguments.db) as library:
        if arguments.remove:
            note(_taken_out(library.remove_folder(arguments.remove)))
        elif arguments.exclude:
            note(_taken_out(library.exclude(arguments.exclude)))
        elif arguments.include:
            library.include(arguments.include)
        elif arguments.relocate:
            library.relocate(*arguments.relocate)
        elif arguments.forget:
            offline = arguments.forget == "offline"
            forgotten = library.forget(offline, not offline, arguments.folder)
            note(f"Forgot {counted(forgotten, 'photo')}.")
        status = library.status()
    if arguments.json:
        show_json(status)
        return
    for folder in status.folders:
        show(_folder_line(folder))
    for exclusion in status.exclusions:
        show(_exclusion_line(exclusion))
    note(f"The library is {library.path} ({megabytes(status.size)}).")


def _taken_out(removal: Removal) -> str:
    kept = f" Kept {removal.kept:,} that another added folder covers." if removal.kept else ""
    return f"Took {counted(removal.removed, 'photo')} out of the library.{kept}"


def _folder_line(folder: AddedFolder) -> str:
    return (
        f"{folder.path}: {counted(folder.photos, 'photo')},"
        f" {folder.offline:,} of them offline; {folder.missing:,} missing"
        + (f"; {folder.unread:,} not read yet" if folder.unread else "")
        + ("" if folder.state == "online" else f"; the folder is {folder.state}")
    )


def _exclusion_line(exclusion: Exclusion) -> str:
    return (
        f"{exclusion.path}: excluded"
        + (f"; it came from {exclusion.moved_from}" if exclusion.moved_from else "")
        + ("" if exclusion.found else "; the folder is absent")
    )
