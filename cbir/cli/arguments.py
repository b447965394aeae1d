"""The arguments that several commands take."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from cbir import models
from cbir.cli.terminal import note
from cbir.errors import BadOption, NotFound
from cbir.library import Library, default_path
from cbir.search.options import OPTIONS, Options, parse_options

MODEL_SIZE = f"{models.STANDARD.size / 1e9:.1f} GB"


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--subject",
        action="store_true",
        help=f"turn on search by words and subject; downloads {MODEL_SIZE}, once",
    )
    parser.add_argument(
        "--subject-model", metavar="FOLDER", help="turn it on with a copy of the model, offline"
    )


def chosen_model(arguments: Namespace, has_one: bool = False) -> bool | str:
    """What `Library.index` takes as `subject`. A download is announced."""
    subject: bool | str = arguments.subject_model or arguments.subject
    if subject is True and not has_one and models.download_size():
        note(f"The model for words and subject is a download of {MODEL_SIZE}, once.")
    return subject


def add_list_formats(parser: ArgumentParser) -> None:
    add_json(parser)
    parser.add_argument("--paths", action="store_true", help="print only the paths, one a line")
    parser.add_argument("--null", action="store_true", help="or -0: the same, each ended by a NUL")


def path_separator(arguments: Namespace) -> str | None:
    """What ends each path, if only paths are to be printed."""
    separator = "\0" if arguments.null else "\n" if arguments.paths else None
    if separator and arguments.json:
        raise BadOption("Give either --json or --paths.")
    return separator


def add_search_options(parser: ArgumentParser, names: Iterable[str]) -> None:
    """They stay text here: `parse_options` reads them, as it does for HTTP."""
    for name in names:
        option = OPTIONS[name]
        flag = f"-{name}" if len(name) == 1 else "--" + name.replace("_", "-")
        if option.placeholder:
            parser.add_argument(flag, default="", metavar=option.placeholder, help=option.help)
        else:
            parser.add_argument(flag, action="store_const", const="true", help=option.help)


def search_options(arguments: Namespace, names: Iterable[str]) -> Options:
    return parse_options({name: getattr(arguments, name) for name in names})


def existing_library(path: str | None) -> Library:
    """A mistyped name must not make a new, empty library."""
    path = os.path.expanduser(path or default_path())
    if not os.path.exists(path):
        raise NotFound(f"There is no library at {path}. Make one with: cbir index FOLDER")
    return Library(path)


def id_or_path(text: str) -> str | int:
    return int(text) if text.isdecimal() and len(text) < 20 and not os.path.exists(text) else text
