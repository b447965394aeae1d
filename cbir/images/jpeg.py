"""JPEG and MPO: decoded at reduced scale, and from their good part when the end is damaged."""

import re
import string
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from itertools import chain

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile, jpeg_factory

from cbir.images import attachments, limits
from cbir.images.damage import Damaged
from cbir.images.formats import JPEG_END
from cbir.images.picture import Decoded, fitted, of_image

# Segments to do without if Pillow trips: Photoshop's, ICC and MPO; then EXIF and XMP too.
_DISPENSABLE = (b"\xed\xe2", b"\xed\xe2\xe1")
# Markers that cannot occur among the pixels. A progressive file has tables between its scans.
_STRAY_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_STRAY_MARKER_PROGRESSIVE = re.compile(rb"\xff[^\x00\xc4\xd0-\xd7\xda\xdb\xdd\xff]")
_LONGEST_TABLE = 300  # bytes
_BLOCK_ROWS = 16
_START_OF_SCAN = b"\xff\xda"
# Zeros and text hold no marker, so they would pass for pixels. Of true pixels only the last few
# bytes can look like them.
_FILLER = b"\0" + string.printable.encode()
_FILLER_BY_CHANCE = 16


def decode(data: bytes, side: int) -> Decoded:
    header, start = open_header(data)
    pixels, decoded = data, None
    if data.rfind(JPEG_END, start) > 0:
        with suppress(OSError):  # that marker ends something else
            decoded = _loaded(header, data, side)
    if decoded is None:  # the pixels have no end marker, but may yet be complete
        pixels = _intact_part(data) + JPEG_END
        decoded = _decode(pixels, side)
        if decoded.image.info.get("progressive") and not _has_all_scans(pixels):
            return _good_rows(decoded)
    if _ends_early(pixels, decoded.image, side):
        return _good_rows(decoded)
    return attachments.noted(decoded, data)


def _decode(data: bytes, side: int) -> Decoded:
    return _loaded(open_header(data)[0], data, side)


def _loaded(image: JpegImageFile, data: bytes, side: int) -> Decoded:
    size = image.size
    drafted = image.draft(None, fitted(size, side))
    memory = len(data) + 4 * image.width * image.height
    if image.info.get("progressive"):  # all its coefficients are held, at any scale
        memory += 2 * image.layers * size[0] * size[1]
    limits.admit_pixels(size, memory)
    image.decodermaxblock = len(data)  # one call into libjpeg, and no copy
    image.load()
    return replace(of_image(image, "JPEG"), size=size, box=drafted[1] if drafted else None)


def open_header(data: bytes) -> tuple[JpegImageFile, int]:
    """The picture, not yet decoded, and the offset at which its pixels begin."""
    # Pillow parses all metadata on opening, and broken metadata raises almost anything.
    for version in chain([data], (_hiding(markers, data) for markers in _DISPENSABLE)):
        file = BytesIO(version)
        try:
            return jpeg_factory(file), file.tell()
        except (MemoryError, Image.DecompressionBombError, Image.DecompressionBombWarning):
            raise
        except Exception:
            continue
    raise OSError("broken header")


def _hiding(markers: bytes, data: bytes) -> bytes:
    """The file with these kinds of segment relabelled as comments."""
    hidden = bytearray(data)
    at = 2
    while at + 4 <= len(data) and data[at] == 0xFF and data[at + 1] != 0xDA:
        if data[at + 1] in markers:
            hidden[at + 1] = 0xFE
        at += 2 + _length(data, at + 2)
    return bytes(hidden)


def _length(data: bytes, at: int) -> int:
    """The length with which a segment begins, after its marker."""
    return int.from_bytes(data[at : at + 2])


def _intact_part(data: bytes) -> bytes:
    """The file up to where it was cut off, or where zeros or other bytes replace its pixels."""
    image, start = open_header(data)
    progressive = image.info.get("progressive")
    stray = (_STRAY_MARKER_PROGRESSIVE if progressive else _STRAY_MARKER).search(data, start)
    part = data[: stray.start() if stray else None]
    end = min(len(part.rstrip(_FILLER)) + _FILLER_BY_CHANCE, len(part))
    # The cut may have gone through the header of a later scan.
    for header in _STRAY_MARKER.finditer(data, max(start, end - _LONGEST_TABLE), end):
        if header.end() + max(2, _length(data, header.end())) > end - _FILLER_BY_CHANCE:
            return data[: header.start()]
    return data[:end]


def _has_all_scans(data: bytes) -> bool:
    """Whether a progressive JPEG brings every coefficient to its last bit, in whole scans."""
    image, start = open_header(data)
    first_scan = data.rindex(_START_OF_SCAN, 0, start)
    finished = 0
    for scan in re.compile(_START_OF_SCAN).finditer(data, first_scan):
        header = data[scan.end() : scan.end() + _length(data, scan.end())]
        components, (first, last, bits) = header[2], header[-3:]
        finished += 0 if bits & 0x0F else components * (last - first + 1)
    if finished < 64 * image.layers:
        return False
    side = max(image.size) // 2 + 1  # the last scan holds detail that a smaller scale leaves out
    return not _reads_on(data, _decode(data, side).image, side)


def _ends_early(data: bytes, image: Image.Image, side: int) -> bool:
    """Whether the pixels stop short of a proper end marker, which libjpeg passes over in silence.

    A gray corner is the sign, though it may be real.
    """
    corner = np.array(image.getpixel((image.width - 1, image.height - 1)))
    return bool(_is_fill(corner).all()) and _reads_on(data, image, side)


def _reads_on(data: bytes, image: Image.Image, side: int) -> bool:
    """Whether more bytes before the end marker would change the picture."""
    _, start = open_header(data)
    end = data.find(JPEG_END, start)
    extended = _decode(data[:end] + bytes(range(1, 255)) + JPEG_END, side)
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
        raise Damaged("no whole row of pixels")
    return replace(decoded, box=(0, 0, image.width, int(rows)), damaged=True)


def _is_fill(levels: np.ndarray) -> np.ndarray:
    return np.isin(levels, (127, 128))  # CMYK is stored inverted
