"""`cbir browse`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from cbir.browsing import MOST_PER_PAGE
from cbir.cli.arguments import (
    add_list_formats,
    add_search_options,
    existing_library,
    path_separator,
    search_options,
)
from cbir.cli.terminal import note, show, show_json_list, show_paths
from cbir.library import Library
from cbir.records import Photo
from cbir.search.options import FILTERS
from cbir.text import counted

_OPTIONS = ["folder", *FILTERS]
_DATE_LENGTHS = {"year": 4, "month": 7}  # of the part of `taken` that is known


def add_arguments(parser: ArgumentParser) -> None:
    add_search_options(parser, _OPTIONS)
    add_list_formats(parser)


def run(arguments: Namespace) -> None:
    separator = path_separator(arguments)
    with existing_library(arguments.db) as library:
        photos = _photos(library, **search_options(arguments, _OPTIONS))
        if arguments.json:
            show_json_list(photos)
            return
        count = 0
        for photo in photos:
            if separator:
                show_paths([photo.path], separator)
            else:
                day = photo.taken[: _DATE_LENGTHS.get(photo.date_precision, 10)]
                show(f"{day:10}  {photo.path}")
            count += 1
    note(f"{counted(count, 'photo')}.")


def _photos(library: Library, **options: Any) -> Iterator[Photo]:
    cursor: str | None = ""
    while cursor is not None:
        page = library.browse(cursor=cursor, limit=MOST_PER_PAGE, **options)
        yield from page.photos
        cursor = page.next
