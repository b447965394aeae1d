"""Reading a photo's file, and naming it by its content."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO

import xxhash

from cbir.errors import BadPicture
from cbir.images import limits
from cbir.paths import AnyPath

_CHUNK = 1 << 20


def read(path: AnyPath) -> bytes:
    """The bytes of a regular file. Raises `BadPicture` for anything else or past `MAX_BYTES`."""
    with _regular_file(path) as (file, size):
        limits.admit_file(size)
        return file.readall()


def digest(data: bytes) -> bytes:
    return xxhash.xxh3_128_digest(data)


def file_digest(path: AnyPath) -> bytes:
    """`digest(read(path))`, without holding the file in memory."""
    hasher = xxhash.xxh3_128()
    with _regular_file(path) as (file, _):
        while chunk := file.read(_CHUNK):
            hasher.update(chunk)
    return hasher.digest()


@contextmanager
def _regular_file(path: AnyPath) -> Iterator[tuple[FileIO, int]]:
    # Opening a named pipe would otherwise wait for a writer. Regular files ignore the flag.
    no_waiting = getattr(os, "O_NONBLOCK", 0)
    with FileIO(path, opener=lambda name, flags: os.open(name, flags | no_waiting)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise BadPicture("This is a pipe or a device, not a file. Choose a picture file.")
        yield file, status.st_size
