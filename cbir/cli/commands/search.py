"""`cbir search`."""

import os
import re
import shlex
import sys
from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import (
    add_list_formats,
    add_search_options,
    existing_library,
    id_or_path,
    path_separator,
    search_options,
)
from cbir.cli.terminal import note, show, show_json, show_paths
from cbir.errors import BadOption, NotFound
from cbir.images.limits import MAX_BYTES
from cbir.records import Result
from cbir.search.options import OPTIONS
from cbir.text import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("image", nargs="?", metavar="IMAGE", help="a picture file, or - for stdin")
    parser.add_argument("--photo", type=int, metavar="ID", help="a library photo, for IMAGE")
    for name, help in (("like", "another example of what you want"), ("unlike", "or do not")):
        parser.add_argument(
            f"--{name}", action="append", default=[], metavar="IMAGE", help=f"{help}: a file or id"
        )
    add_search_options(parser, OPTIONS)
    add_list_formats(parser)


def run(arguments: Namespace) -> None:
    if arguments.image and arguments.photo is not None:
        raise BadOption("Give either IMAGE or --photo. For more examples, use --like.")
    if [arguments.image, *arguments.like, *arguments.unlike].count("-") > 1:
        raise BadOption("Only one picture can come from stdin. Give the others as files.")
    if re.fullmatch(r"\w[\w ,']*", arguments.image or "") and not os.path.exists(arguments.image):
        words = shlex.quote(arguments.image)
        raise NotFound(f"There is no file {words}. To search by words: cbir search --words {words}")
    options, separator = search_options(arguments, OPTIONS), path_separator(arguments)
    with existing_library(arguments.db) as library:
        result = library.search(
            _piped() if arguments.image == "-" else arguments.image or arguments.photo,
            like=[_example(text) for text in arguments.like],
            unlike=[_example(text) for text in arguments.unlike],
            **options,
        )
    if arguments.json:
        show_json(result)
        return
    if separator:
        show_paths([match.path for match in result], separator)
    else:
        _show_matches(result)
    note(result.summary)
    for best in (match for match in result if match.best):
        note(f"The best version has {best.width} × {best.height} pixels: {best.path}")
    if result.remark:
        note(result.remark)
    if result.pending:
        note(f"{counted(result.pending, 'photo')} not described yet. Run `cbir index` to go on.")


def _example(text: str) -> bytes | str | int:
    return _piped() if text == "-" else id_or_path(text)


def _piped() -> bytes:
    # One byte past the limit is read, so that too large a file is refused.
    if sys.stdin and not sys.stdin.isatty() and (data := sys.stdin.buffer.read(MAX_BYTES + 1)):
        return data
    raise BadOption("Nothing is piped in. Try: cbir search - < photo.jpg")


def _show_matches(result: Result) -> None:
    for rank, match in enumerate(result):
        if rank == result.strong:
            note("Weaker matches:" if rank else "No photo seems to match. The nearest are:")
        show(f"{match.distance:7.4f}  {f'{match.kind:9}  ' if match.kind else ''}{match.path}")
