"""Which of a folder's files may have changed, judged from their stamps.

Another size or time is a change. Where both are as they were, the inode and the change time can
still show an edit or a swap. But some file systems hand out new inodes whenever they are mounted,
and a copy of a folder has new inodes and change times throughout, so these two need more care.
"""

from collections.abc import Mapping
from sqlite3 import Connection
from typing import NamedTuple

from cbir.indexing.recognize import has_digest
from cbir.indexing.stamp import Stamp
from cbir.indexing.walk import Listing
from cbir.store import files
from cbir.store.files import StampValues


class Changes(NamedTuple):
    fresh: list[bytes]  # the names of new files, and of those that may have changed
    restamped: dict[bytes, StampValues]  # the same files as before, with another stamp


def compare(db: Connection, listing: Listing, stored: Mapping[bytes, StampValues]) -> Changes:
    fresh: list[bytes] = []
    same: list[bytes] = []
    rewritten: list[bytes] = []  # another file, with the same size and time
    for name, values in listing.pictures.items():
        if name not in stored:
            fresh.append(name)
        elif values != stored[name]:
            before, now = Stamp(*stored[name]), Stamp(*values)
            if (now.size, now.modified) != (before.size, before.modified):
                fresh.append(name)
            elif not now.inode:  # Windows lists none
                if now.changed != before.changed:
                    rewritten.append(name)
            elif now.inode == before.inode:
                # With no change time stored, as in format 1, the inode alone has to do.
                (fresh if before.changed else same).append(name)
            elif _was_another_photo(db, now):
                fresh.append(name)
            else:
                (same if now.changed == before.changed else rewritten).append(name)
    (same if _is_copy(db, listing, rewritten, len(stored)) else fresh).extend(rewritten)
    return Changes(sorted(fresh), {name: listing.pictures[name] for name in same})


def _was_another_photo(db: Connection, stamp: Stamp) -> bool:
    twins = files.with_inode(db, stamp.size, stamp.inode)
    return any(twin.modified == stamp.modified for twin in twins)


def _is_copy(db: Connection, listing: Listing, rewritten: list[bytes], photos: int) -> bool:
    """Whether most of a folder was written anew, and the first and last such file are as before."""
    return 2 * len(rewritten) > photos and all(
        (photo := files.at(db, listing.key, name)) and has_digest(photo.key, photo.digest)
        for name in {min(rewritten), max(rewritten)}
    )
