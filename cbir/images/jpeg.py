"""JPEG and MPO: decoded at reduced scale, and from their good part when the end is damaged."""

import re
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from itertools import chain

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile, jpeg_factory

from cbir.images import exif, formats, limits
from cbir.images.picture import Decoded, fitted

_END = b"\xff\xd9"
_MP_ENTRIES = 0xB002
# Segments to do without if Pillow trips: Photoshop's, ICC and MPO; then EXIF and XMP too.
_DISPENSABLE = (b"\xed\xe2", b"\xed\xe2\xe1")
# Markers that cannot occur among the pixels. A progressive file has tables between its scans.
_STRAY_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_STRAY_MARKER_PROGRESSIVE = re.compile(rb"\xff[^\x00\xc4\xd0-\xd7\xda\xdb\xdd\xff]")
_LONGEST_TABLE = 300  # bytes
_BLOCK_ROWS = 16


def decode(data: bytes, side: int) -> Decoded:
    try:
        decoded = _decode(data, side)
    except OSError:
        return _good_rows(_decode(_intact_part(data) + _END, side))
    if _ends_early(data, decoded.image, side):
        return _good_rows(decoded)
    if _has_second_view(decoded.image, data):
        return replace(decoded, format="MPO", compound=True)
    return replace(decoded, compound=not data.endswith(_END) and formats.holds_video(data))


def _decode(data: bytes, side: int) -> Decoded:
    image, _ = _open(data)
    size = image.size
    drafted = image.draft(None, fitted(size, side))
    memory = len(data) + 4 * image.width * image.height
    if image.info.get("progressive"):  # all its coefficients are held, at any scale
        memory += 2 * image.layers * size[0] * size[1]
    limits.admit_pixels(size, memory)
    image.decodermaxblock = len(data)  # one call into libjpeg, and no copy
    image.load()
    return Decoded(image, size, "JPEG", exif.tags_of(image), box=drafted[1] if drafted else None)


def _open(data: bytes) -> tuple[JpegImageFile, int]:
    """The picture, not yet decoded, and the offset at which its pixels begin."""
    # Pillow parses all metadata on opening, and broken metadata raises almost anything.
    for version in chain([data], (_hiding(markers, data) for markers in _DISPENSABLE)):
        file = BytesIO(version)
        with suppress(Exception):
            return jpeg_factory(file), file.tell()
    raise OSError("broken header")


def _hiding(markers: bytes, data: bytes) -> bytes:
    """The file with these kinds of segment relabelled as comments."""
    hidden = bytearray(data)
    at = 2
    while at + 4 <= len(data) and data[at] == 0xFF and data[at + 1] != 0xDA:
        if data[at + 1] in markers:
            hidden[at + 1] = 0xFE
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    return bytes(hidden)


def _intact_part(data: bytes) -> bytes:
    """The file up to where it was cut off, or where zeros or other bytes replace its pixels."""
    image, start = _open(data)
    progressive = image.info.get("progressive")
    stray = (_STRAY_MARKER_PROGRESSIVE if progressive else _STRAY_MARKER).search(data, start)
    end = len(data[: stray.start() if stray else None].rstrip(b"\0"))
    # The cut may have gone through the header of a later scan.
    header = _STRAY_MARKER.search(data, max(start, end - _LONGEST_TABLE), end)
    return data[: header.start() if header else end]


def _ends_early(data: bytes, image: Image.Image, side: int) -> bool:
    """Whether the pixels stop short of a proper end marker, which libjpeg passes over in silence.

    A gray corner is the sign. It may be real: then more bytes before the marker change nothing.
    """
    if not _is_fill(np.array(image.getpixel((image.width - 1, image.height - 1)))).all():
        return False
    _, start = _open(data)
    end = data.find(_END, start)
    extended = _decode(data[:end] + bytes(range(1, 255)) + _END, side)
    return extended.image.tobytes() != image.tobytes()


def _good_rows(decoded: Decoded) -> Decoded:
    """Leave out the gray that libjpeg puts where pixels are missing."""
    image = decoded.image
    last_column = np.asarray(image.crop((image.width - 1, 0, image.width, image.height)))
    real = np.flatnonzero(~_is_fill(last_column.reshape(image.height, -1)).all(axis=1))
    rows = real[-1] + 1 if len(real) else 0
    if rows < image.height:
        # The last row of blocks is unsure, and its color bleeds into the line above.
        rows -= _BLOCK_ROWS * image.height // decoded.size[1] + 1
    if rows < 1:
        raise OSError("no whole row of pixels")
    return replace(decoded, box=(0, 0, image.width, int(rows)), damaged=True)


def _is_fill(levels: np.ndarray) -> np.ndarray:
    return np.isin(levels, (127, 128))  # CMYK is stored inverted


def _has_second_view(image: Image.Image, data: bytes) -> bool:
    """Whether an MPO holds another photo, and not only a preview, depth map or gain map."""
    entries = getattr(image, "mpinfo", {}).get(_MP_ENTRIES, [])
    if len(entries) < 2 or (kind := entries[1]["Attribute"]["MPType"]).startswith("Large Thumb"):
        return False
    if kind.startswith("Multi-Frame"):
        return True
    # Maps have no type, nor have the frames that Pillow writes; but a map is smaller or gray.
    frames, _ = _open(data)
    first = frames.size, frames.mode
    try:
        frames.seek(1)
    except Exception:  # an editor kept the index and dropped the frames
        return False
    return (frames.size, frames.mode) == first
