"""`cbir index`."""

import shlex
from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import MODEL_SIZE, add_json, add_model, chosen_model
from cbir.cli.terminal import note, progress_bar, show, show_json
from cbir.errors import BadOption, FolderMoved
from cbir.library import Library
from cbir.records import IndexReport, MethodStatus
from cbir.text import counted

_SKIPPED_SHOWN = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help="photo folders to add")
    add_model(parser)
    parser.add_argument(
        "--separate",
        action="store_true",
        help="add a folder even if it is a copy of an offline one",
    )
    add_json(parser)


def run(arguments: Namespace) -> None:
    with Library(arguments.db) as library, progress_bar() as progress:
        if not (arguments.folders or library.status().folders):
            raise BadOption("The library has no folders yet. Name one: cbir index FOLDER")
        _add(library, arguments.folders, arguments.separate)
        before = library.status()
        subject = chosen_model(arguments, before.subject.ready)
        try:
            report = library.index(*arguments.folders, subject=subject, progress=progress)
        except KeyboardInterrupt as stop:
            stop.add_note("What was finished is kept; run it again to continue.")
            raise
        after = library.status()
    _note_lacking_model(after.subject)
    for exclusion in after.exclusions:
        if exclusion.moved_from and exclusion.path not in before.excluded:
            note(f"{exclusion.path} is left out, as {exclusion.moved_from} was.")
    if report.unread:
        note(f"Incomplete: a folder went offline with {counted(report.unread, 'photo')} unread.")
    if arguments.json:
        show_json(report)
    else:
        _show_report(report)


def _show_report(report: IndexReport) -> None:
    for path, reason in report.skipped[:_SKIPPED_SHOWN]:
        note(f"Skipped {path}: {reason}")
    if len(report.skipped) > _SKIPPED_SHOWN:
        note("More were skipped; --json and the admin page list them all.")
    show(
        f"{report.added:,} added, {report.changed:,} changed, {report.moved:,} moved,"
        f" {report.unchanged:,} unchanged, {report.missing:,} missing,"
        f" {report.offline:,} offline, {len(report.skipped):,} skipped"
    )


def _add(library: Library, folders: list[str], separate: bool) -> None:
    """Add folders, or else give the command for one that has moved."""
    try:
        library.add_folder(*folders, separate=separate)
    except FolderMoved as error:
        move = next(filter(None, map(library.find_move, folders)))
        relocate = shlex.join(["cbir", "folders", "--relocate", move.old, move.new])
        raise BadOption(
            f"{move.new} holds the photos of {move.old}, which is offline. If it is another copy,"
            f" add it with --separate. If that folder has moved, run: {relocate}"
        ) from error


def _note_lacking_model(subject: MethodStatus) -> None:
    if subject.model and subject.installed and not subject.ready:
        why = "has been replaced" if subject.outdated else "is not on this computer"
        note(
            f"The model that described these photos {why}. Run `cbir index --subject` to search"
            f" by words and to describe new photos; it downloads {MODEL_SIZE}."
        )
