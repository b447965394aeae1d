"""Proof that a file is damaged, for one that failed to decode."""

from collections.abc import Callable

from cbir.images import boxes, chunks
from cbir.images.formats import JPEG_END


class Damaged(OSError):
    """A decoder of ours has such proof."""


def is_evident(format: str, data: bytes) -> bool:
    """Whether the file is shorter than it says, lacks its end, or fails its own checksums."""
    return format in _CHECKS and _CHECKS[format](data)


def _png(data: bytes) -> bool:
    vital = [chunk for kind, chunk in chunks.png_chunks(data) if kind.isupper()]
    return b"IEND" not in data or not all(map(chunks.is_sound, vital))


def _tiff(data: bytes) -> bool:
    first_page = int.from_bytes(data[4:8], "little" if data.startswith(b"II") else "big")
    return first_page + 2 > len(data)


_CHECKS: dict[str, Callable[[bytes], bool]] = {
    "AVIF": boxes.is_cut_off,
    "BMP": lambda data: int.from_bytes(data[2:6], "little") > len(data),
    "GIF": lambda data: not data.endswith(b";"),
    "HEIF": boxes.is_cut_off,
    "JPEG": lambda data: JPEG_END not in data,
    "JXL": boxes.is_cut_off,
    "PNG": _png,
    "TIFF": _tiff,
    "WEBP": lambda data: 8 + int.from_bytes(data[4:8], "little") > len(data),
}
