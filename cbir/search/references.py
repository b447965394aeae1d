"""The library's photo that an id or a path stands for."""

import os
from sqlite3 import Connection

from cbir.errors import NotFound
from cbir.paths import AnyPath, absolute, folder_key
from cbir.search.examples import find_photo
from cbir.store import files
from cbir.text import printable


def spellings(path: AnyPath) -> list[str]:
    """A path is stored as the scan came to it, which may or may not have been through a link."""
    given = os.path.abspath(os.path.expanduser(path))
    folder, name = os.path.split(given)
    return [given, str(absolute(folder) / name), str(absolute(given))]


def id_of(db: Connection, photo: int | AnyPath) -> int:
    if isinstance(photo, int):
        return find_photo(db, photo).id
    for folder, name in map(os.path.split, spellings(photo)):
        if known := files.at(db, folder_key(folder), os.fsencode(name)):
            return known.id
    raise NotFound(f"{printable(photo)} is no photo of this library. Check its name, or index it.")
