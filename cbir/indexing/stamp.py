"""What the file system says of a file, from which a scan tells whether it has changed."""

import os
from datetime import datetime
from typing import NamedTuple, Self

from cbir.paths import from_key
from cbir.store import photos
from cbir.store.files import StampValues

_LATEST = 2**63 - 1  # of SQLite's integers, as nanoseconds: from the year 1677 to 2262


class Stamp(NamedTuple):
    size: int
    modified: int
    inode: int
    changed: int  # when its bytes, name or owner last changed, which no program can set

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(*stamp_values(status))

    @classmethod
    def at(cls, key: bytes) -> Self:
        """Raises `OSError`."""
        return cls.of(os.stat(from_key(key)))

    @property
    def local_time(self) -> int:
        """The modification time in the form of `taken`, for a photo that has no date."""
        try:
            return photos.seconds(datetime.fromtimestamp(self.modified / 1e9))
        except (OSError, OverflowError, ValueError):  # Windows has no local time before 1970
            return 0


def stamp_values(status: os.stat_result) -> StampValues:
    """A stamp as a plain tuple, which is quicker to make, with each value fit to be stored."""
    modified, changed = status.st_mtime_ns, status.st_ctime_ns
    if not -_LATEST <= modified <= _LATEST:
        modified = _LATEST if modified > 0 else -_LATEST
    return status.st_size, modified, status.st_ino & _LATEST, changed & _LATEST
