"""The segments with which a JPEG begins: its metadata, and the tables for its pixels."""

from collections.abc import Iterator
from io import SEEK_CUR
from typing import IO

APP0, APP1, APP2, APP13, APP14, COMMENT = 0xE0, 0xE1, 0xE2, 0xED, 0xEE, 0xFE
APPS = set(range(APP0, APP0 + 16))  # in which programs keep their metadata
_START_OF_SCAN = 0xDA
HEADER_BYTES = 4  # 0xFF, the marker and a length

_MOST_SEGMENTS = 100_000  # far more than a picture has, and quick to pass over


def segments(file: IO[bytes]) -> Iterator[tuple[int, int]]:
    """Each segment's marker, and the size of its content, at which the file then stands.

    It begins where the file stands, and ends with the header of the first scan.
    """
    at = file.seek(2, SEEK_CUR)
    for _ in range(_MOST_SEGMENTS):
        file.seek(at)
        if len(header := file.read(HEADER_BYTES)) < HEADER_BYTES:
            break
        if header[0] != 0xFF or header[1] in (0, 0xFF):  # a stray byte between two segments
            at += 1
            continue
        marker, size = header[1], max(int.from_bytes(header[2:]) - 2, 0)
        yield marker, size
        if marker == _START_OF_SCAN:
            break
        at += HEADER_BYTES + size


def segment(marker: int, content: bytes) -> bytes:
    return bytes([0xFF, marker]) + (len(content) + 2).to_bytes(2) + content
