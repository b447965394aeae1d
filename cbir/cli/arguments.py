"""The arguments that several commands take."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

from cbir.errors import NotFound
from cbir.library import Library, default_path
from cbir.search.options import parse_options

# Search options stay text here: `parse_options` reads them, as it does for HTTP.
SEARCH_OPTIONS = {
    "by": ("B", "look (the default), color, pattern, copy or subject"),
    "measure": ("M", "l1, l2, cosine, quadratic, entropy, kld, mre, nc, mi, nmi or mid"),
    "epsilon": ("E", "compare only photos whose entropy is within E bits of the query's"),
    "joint": ("J", "cooccurrence (the default) or parzen, for mi, nmi and mid"),
    "k": ("N", "the most matches to show (50; all with --max-distance)"),
    "max_distance": ("D", "show only matches that are at most this far"),
    "region": ("L,T,R,B", "search by this part of the picture, in fractions from 0 to 1"),
    "colors": ("C", "search by one to five colors, such as red:60,#2040c0:40, with no picture"),
    "folder": ("FOLDER", "only photos in or below this folder"),
    "after": ("DAY", "only photos taken on or after this day, such as 2020-05-31"),
    "before": ("DAY", "only photos taken on or before this day"),
}


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_search_options(parser: ArgumentParser, names: Iterable[str]) -> None:
    for name in names:
        metavar, help = SEARCH_OPTIONS[name]
        flag = "-k" if name == "k" else "--" + name.replace("_", "-")
        parser.add_argument(flag, default="", metavar=metavar, help=help)


def search_options(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return parse_options({name: getattr(arguments, name) for name in names})


def existing_library(path: str | None) -> Library:
    """A mistyped name must not make a new, empty library."""
    path = os.path.expanduser(path or default_path())
    if not os.path.exists(path):
        raise NotFound(f"There is no library at {path}. Make one with: cbir index FOLDER")
    return Library(path)


def id_or_path(text: str) -> str | int:
    return int(text) if text.isdecimal() and len(text) < 20 and not os.path.exists(text) else text
