"""The boxes that HEIF, AVIF, JPEG XL and CR3 files are made of (ISO/IEC 14496-12)."""

from collections.abc import Iterator
from io import SEEK_END, BytesIO
from typing import IO

VERSION_BYTES = 4  # of version and flags, with which many boxes begin

_MOST_BOXES = 100_000  # side by side: far more than a picture has, and quick to pass over


def boxes(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Each box's type or UUID, and the size of its content, at which the file then stands."""
    at, end = 0, file.seek(0, SEEK_END)
    for _ in range(_MOST_BOXES):
        if at + 8 > end:
            break
        file.seek(at)
        size, kind = number(file, 4), file.read(4)
        size = number(file, 8) if size == 1 else size or end - at
        kind = file.read(16) if kind == b"uuid" else kind
        at = max(at + size, file.tell())
        yield kind, at - file.tell()


def children(content: bytes) -> list[tuple[bytes, bytes]]:
    """The type and content of each box inside another."""
    file = BytesIO(content)
    return [(kind, file.read(min(size, len(content)))) for kind, size in boxes(file)]


def number(file: IO[bytes], size: int) -> int:
    return int.from_bytes(file.read(size))


def is_cut_off(data: bytes) -> bool:
    """Whether the file ends inside a box that holds its picture."""
    file = BytesIO(data)
    return any(
        kind in (b"meta", b"mdat", b"jxlc", b"jxlp") and file.tell() + size > len(data)
        for kind, size in boxes(file)
    )
