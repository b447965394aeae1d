"""`cbir duplicates`."""

import sys
from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import add_json, existing_library, id_or_path
from cbir.cli.terminal import megabytes, note, progress_bar, show, show_json
from cbir.duplicates import Choice, Duplicates, Group, export
from cbir.duplicates.reasons import sentence
from cbir.errors import BadOption
from cbir.jobs import Progress
from cbir.text import counted

_OVERLAPS_SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--kind", choices=["identical", "same"], help="only groups of this kind")
    parser.add_argument(
        "--export",
        choices=list(export.FORMATS),
        help="print the spare files, after checking that each one's keeper is still there",
    )
    add_json(parser)
    choices = parser.add_argument_group("choices, which are stored (PHOTO is an id or a path)")
    for flag, metavar, help in (
        (
            "--prefer",
            "FOLDER",
            "keep the copies in this folder, if they hold as much as the others",
        ),
        ("--keep", "PHOTO", "keep this photo, and make spares of the rest of its group"),
        ("--dismiss", "PHOTO", "these photos are not duplicates of one another"),
        ("--take-out", "PHOTO", "take this photo out of its group"),
    ):
        choices.add_argument(
            flag, nargs="+", action="extend", default=[], metavar=metavar, help=help
        )
    choices.add_argument("--over", metavar="FOLDER", help="limit --prefer to this other folder")
    choices.add_argument("--choices", action="store_true", help="list the stored choices")
    choices.add_argument("--undo", type=int, metavar="N", help="undo the choice of this number")


def run(arguments: Namespace) -> None:
    if arguments.export and (arguments.json or arguments.choices):
        raise BadOption("Give --export without --json and --choices.")
    if arguments.over and not arguments.prefer:
        raise BadOption("--over names the other side of --prefer. Give both.")
    with existing_library(arguments.db) as library:
        duplicates = library.duplicates
        with progress_bar() as progress:
            verdicts = _find_and_choose(duplicates, arguments, progress)
            spares = arguments.export and duplicates.spares(arguments.kind, progress)
        for verdict in verdicts:
            note(f"Stored your choice. To undo it: cbir duplicates --undo {verdict}")
        if spares:
            sys.stdout.buffer.write(export.FORMATS[arguments.export](spares))
            for path, reason in spares.withheld:
                note(f"Not listed: {path}: {reason}")
            _note_overlaps(duplicates)
        elif arguments.choices:
            _show_choices(duplicates.choices(), arguments.json)
        elif arguments.json:
            show_json({"groups": duplicates.of_kind(arguments.kind)})
        else:
            _show_groups(duplicates.of_kind(arguments.kind))
            _note_overlaps(duplicates)


def _find_and_choose(duplicates: Duplicates, arguments: Namespace, progress: Progress) -> list[int]:
    """Choices that need no groups come first, so that a mistyped name is told at once."""
    if arguments.undo is not None:
        duplicates.restore(arguments.undo)
    verdicts = [duplicates.prefer(folder, arguments.over) for folder in arguments.prefer]
    if arguments.dismiss:
        verdicts.append(duplicates.dismiss(map(id_or_path, arguments.dismiss)))
    needs_groups = arguments.keep or arguments.take_out or not arguments.choices
    # Choices come one after another, and to search again for each would take long.
    chooses = verdicts or arguments.keep or arguments.take_out or arguments.undo
    state = duplicates.state()
    if needs_groups and (state.stale or not state.searched or not chooses):
        duplicates.find(progress)
    verdicts += [duplicates.take_out(id_or_path(photo)) for photo in arguments.take_out]
    if arguments.keep:
        verdicts.append(duplicates.keep(*map(id_or_path, arguments.keep)))
    return verdicts


def _show_groups(groups: list[Group]) -> None:
    for group in groups:
        show(f"{group.kind}, {megabytes(group.saving)} to save")
        for photo, standing in group.files:
            show(f"  {standing.mark:6}  {photo.width}x{photo.height}  {photo.path}")
            if standing.reasons:
                show(f"          {sentence(standing.reasons)}")
    saving = megabytes(sum(group.saving for group in groups))
    note(f"{counted(len(groups), 'group')}, {saving} to save.")
    if waiting := sum(one.mark == "choice" for group in groups for one in group.standings):
        note(f"To decide: {counted(waiting, 'file')}. Choose with --prefer or --keep.")


def _note_overlaps(duplicates: Duplicates) -> None:
    for overlap in duplicates.overlaps(_OVERLAPS_SHOWN):
        first, second = overlap.first, overlap.second
        share = f"{first.shared:,} of {counted(first.photos, 'photo')}"
        note(f"{second.path} also holds {share} of {first.path}. --prefer the side to keep.")


def _show_choices(choices: list[Choice], as_json: bool) -> None:
    if as_json:
        show_json({"choices": choices})
        return
    for choice in choices:
        folders = " over ".join(filter(None, [choice.folder, choice.over]))
        show(f"{choice.verdict}  {choice.kind}  {folders}".rstrip())
        for photo in choice.photos:
            show(f"  {'kept' if photo.id in choice.kept else '':4}  {photo.path}")
