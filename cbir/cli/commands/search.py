"""`cbir search`."""

from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import (
    add_json,
    add_search_options,
    existing_library,
    id_or_path,
    search_options,
)
from cbir.cli.terminal import note, show, show_json
from cbir.errors import BadOption
from cbir.search.options import OPTIONS
from cbir.text import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("image", nargs="?", metavar="IMAGE", help="a picture file")
    parser.add_argument("--photo", type=int, metavar="ID", help="a library photo, for IMAGE")
    for name, help in (("like", "another example of what you want"), ("unlike", "or do not")):
        parser.add_argument(
            f"--{name}", action="append", default=[], metavar="IMAGE", help=f"{help}: a file or id"
        )
    add_search_options(parser, OPTIONS)
    add_json(parser)


def run(arguments: Namespace) -> None:
    if arguments.image and arguments.photo is not None:
        raise BadOption("Give either IMAGE or --photo. For more examples, use --like.")
    options = search_options(arguments, OPTIONS)
    with existing_library(arguments.db) as library:
        result = library.search(
            arguments.image or arguments.photo,
            like=[id_or_path(text) for text in arguments.like],
            unlike=[id_or_path(text) for text in arguments.unlike],
            **options,
        )
    if arguments.json:
        show_json(result)
        return
    for rank, match in enumerate(result.matches):
        if rank == result.strong:
            note("Weaker matches:" if rank else "No photo seems to match. The nearest are:")
        show(f"{match.distance:7.4f}  {f'{match.kind:9}  ' if match.kind else ''}{match.path}")
    note(
        f"{len(result.matches):,} found by {result.by} ({result.measure});"
        f" compared {result.compared:,} of {counted(result.total, 'photo')}."
    )
    if result.remark:
        note(result.remark)
    if result.pending:
        note(f"{counted(result.pending, 'photo')} not described yet. Run `cbir index` to go on.")
