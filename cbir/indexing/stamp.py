"""What the file system says of a file, from which a scan tells whether it has changed."""

import os
from datetime import datetime
from typing import NamedTuple, Self

from cbir.store import photos

_LATEST = 2**63 - 1  # of SQLite's integers, as nanoseconds: from the year 1677 to 2262


class Stamp(NamedTuple):
    size: int
    modified: int
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_size, modified(status), status.st_ino % 2**63)

    @property
    def local_time(self) -> int:
        """The modification time in the form of `taken`, for a photo that has no date."""
        try:
            return photos.seconds(datetime.fromtimestamp(self.modified / 1e9))
        except (OSError, OverflowError, ValueError):  # Windows has no local time before 1970
            return 0


def modified(status: os.stat_result) -> int:
    """The modification time in nanoseconds, kept within what can be stored."""
    return min(max(status.st_mtime_ns, -_LATEST), _LATEST)
