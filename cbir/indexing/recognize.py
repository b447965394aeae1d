"""Files that need no decoding, because the library has their content: touched, moved or copied."""

import os
from collections.abc import Callable
from sqlite3 import Connection
from typing import NamedTuple

from cbir import images
from cbir.errors import BadPicture
from cbir.indexing.stamp import Stamp
from cbir.indexing.walk import File
from cbir.paths import from_key
from cbir.store import files
from cbir.store.database import Database
from cbir.store.files import Known


class Hashed(NamedTuple):
    stamp: Stamp
    digest: bytes | None  # None for another name of a file that is indexed


def hash_if_familiar(database: Database, file: File) -> Hashed | None:
    """Only a file with the size of a known photo can have its content, so only that is hashed."""
    try:
        stamp = Stamp.at(file.key)
        with database.reading() as db:
            if not files.has_size(db, stamp.size):
                return None
            if is_another_name(db, file, stamp):
                return Hashed(stamp, None)
        return Hashed(stamp, images.file_digest(file.path))
    except (OSError, BadPicture):
        return None  # reading it in earnest will meet the same fault, and report it


def has_digest(key: bytes, digest: bytes) -> bool:
    try:
        return images.file_digest(from_key(key)) == digest
    except (OSError, BadPicture):
        return False


def is_another_name(db: Connection, file: File, stamp: Stamp) -> bool:
    """Whether a link, or a second mount, leads to a file that is indexed under another path."""
    return bool(stamp.inode) and any(
        not known.missing
        and known.modified == stamp.modified
        and known.key != file.key
        and _is_same_file(known, file)
        for known in files.with_inode(db, stamp.size, stamp.inode)
    )


def _is_same_file(known: Known, file: File) -> bool:
    try:
        return os.path.samefile(from_key(known.key), file.path)
    except OSError:
        return False


def moved_here(
    twins: list[Known], file: File, stamp: Stamp, keeps_place: Callable[[Known], bool]
) -> Known | None:
    """Of the photos with a file's content, the likeliest one that has left its own place.

    A photo that `keeps_place` while it is out of reach moves only with the very same file.
    """

    def likelihood(twin: Known) -> tuple[bool, bool, bool]:
        return twin.inode == stamp.inode, twin.missing, twin.name == file.name

    for twin in sorted(twins, key=likelihood, reverse=True):
        if twin.missing or (
            (twin.inode == stamp.inode or not keeps_place(twin)) and _has_left(twin)
        ):
            return twin
    return None


def _has_left(known: Known) -> bool:
    try:
        stamp = Stamp.at(known.key)
        if stamp.size != known.size:
            return True
        if stamp == (known.size, known.modified, known.inode, known.changed):
            return False
        return images.file_digest(from_key(known.key)) != known.digest
    except (FileNotFoundError, NotADirectoryError, BadPicture):
        return True
    except OSError:
        return False
