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
from cbir.images.segments import APP1, APP2, APP13, COMMENT, HEADER_BYTES, segments

# Segments to do without if Pillow trips: Photoshop's, ICC and MPO; then EXIF and XMP too.
_DISPENSABLE = ({APP13, APP2}, {APP13, APP2, APP1})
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
# Bytes that hold no marker, and are unlike the zeros that libjpeg reads where it has none.
_OTHER_PIXELS = bytes(range(254, 0, -1))


def decode(data: bytes, side: int) -> Decoded:
    header, start = open_header(data)
    decoded = None
    if data.rfind(JPEG_END, start) > 0:
        with suppress(OSError):  # that marker ends something else
            decoded = _loaded(header, data, side)
    if decoded:
        # libjpeg passes over an early end marker in silence, and leaves the corner gray.
        is_whole = not (_has_gray_corner(decoded.image) and _reads_on(data, side))
    else:  # the pixels have no end marker, but may yet be complete
        pixels = _intact_part(data) + JPEG_END
        decoded = _decode(pixels, side)
        # Most cuts show at any scale, but the very last bytes hold detail of the full size.
        sides = side, max(decoded.size)
        is_whole = _has_all_scans(pixels) and not any(_reads_on(pixels, each) for each in sides)
    return attachments.noted(decoded, data) if is_whole else _good_rows(decoded)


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
            image = jpeg_factory(file)
            if image.format == "MPO":  # which rewinds its file
                JpegImageFile(file := BytesIO(version))
            return image, file.tell()
        except (MemoryError, Image.DecompressionBombError, Image.DecompressionBombWarning):
            raise
        except Exception:
            continue
    raise OSError("broken header")


def ends_cleanly(data: bytes) -> bool:
    """Whether nothing but pixels and their tables lies between its header and an end marker."""
    stray = _STRAY_MARKER_PROGRESSIVE.search(data, open_header(data)[1])
    return stray is not None and stray[0] == JPEG_END


def _hiding(markers: set[int], data: bytes) -> bytes:
    """The file with these kinds of segment relabelled as comments."""
    hidden, file = bytearray(data), BytesIO(data)
    for marker, _ in segments(file):
        if marker in markers:
            hidden[file.tell() - HEADER_BYTES + 1] = COMMENT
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
    """Whether its scans bring every coefficient to its last bit. A progressive JPEG has many."""
    image, start = open_header(data)
    if not image.info.get("progressive"):
        return True
    first_scan = data.rindex(_START_OF_SCAN, 0, start)
    finished = 0
    for scan in re.compile(_START_OF_SCAN).finditer(data, first_scan):
        header = data[scan.end() : scan.end() + _length(data, scan.end())]
        components, (first, last, bits) = header[2], header[-3:]
        finished += 0 if bits & 0x0F else components * (last - first + 1)
    return bool(finished >= 64 * image.layers)


def _has_gray_corner(image: Image.Image) -> bool:
    return bool(_is_fill(np.array(image.getpixel((image.width - 1, image.height - 1)))).all())


def _reads_on(data: bytes, side: int) -> bool:
    """Whether more bytes before the end marker would change the picture."""
    end = data.find(JPEG_END, open_header(data)[1])
    extended = data[:end].rstrip(b"\xff") + _OTHER_PIXELS + JPEG_END
    # Histograms, so that only one large picture is held at a time.
    return _decode(extended, side).image.histogram() != _decode(data, side).image.histogram()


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
