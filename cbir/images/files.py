"""Reading a photo's file, and naming it by its content."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO

import xxhash

from cbir.errors import BadPicture
from cbir.images import limits
from cbir.paths import AnyPath, openable

_CHUNK = 1 << 20
_WINDOWS_NOT_LOCAL = 0x1000 | 0x40000 | 0x400000  # offline, recall on open, recall on access
_MACOS_DATALESS = 0x40000000


def read(path: AnyPath) -> bytes:
    """The bytes of a regular file. Raises `BadPicture` for anything else or past `MAX_BYTES`."""
    with regular_file(path) as (file, size):
        limits.admit_file(size)
        try:
            return file.readall()
        except MemoryError:
            raise limits.short_of_memory() from None


def digest(data: bytes) -> bytes:
    return xxhash.xxh3_128_digest(data)


def file_digest(path: AnyPath) -> bytes:
    """`digest(read(path))`, without holding the file in memory."""
    hasher = xxhash.xxh3_128()
    with regular_file(path) as (file, _):
        while chunk := file.read(_CHUNK):
            hasher.update(chunk)
    return hasher.digest()


def is_placeholder(status: os.stat_result) -> bool:
    """Whether a file's bytes are in the cloud, so that reading it would download it."""
    return bool(
        getattr(status, "st_file_attributes", 0) & _WINDOWS_NOT_LOCAL
        or getattr(status, "st_flags", 0) & _MACOS_DATALESS
    )


@contextmanager
def regular_file(path: AnyPath) -> Iterator[tuple[FileIO, int]]:
    path = openable(path)
    if is_placeholder(os.stat(path)):
        raise OSError(errno.EREMOTE, "It is in the cloud, not on this machine")
    # Opening a named pipe would otherwise wait for a writer. Regular files ignore the flag.
    no_waiting = getattr(os, "O_NONBLOCK", 0)
    with FileIO(path, opener=lambda name, flags: os.open(name, flags | no_waiting)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise BadPicture("This is a pipe or a device, not a file. Choose a picture file.")
        yield file, status.st_size
