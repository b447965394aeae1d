"""The chunks of PNG and WebP files, so that no fault in their metadata costs the pixels."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import IO

from cbir.images import spaces

MOST_CHUNKS = 100_000  # in one file: enough for the largest PNG that we read, in chunks of 8 KB

_PNG_SIGNATURE_BYTES = 8
_FRAME_BYTES = 12  # around a PNG chunk's content: length and type before, checksum after
_PIXEL_CHUNK = re.compile(b"PLTE|IDAT")
_PALETTE = 3  # a color type
_TRANSPARENCY_BYTES = {0: range(2, 3), 2: range(6, 7), _PALETTE: range(257)}  # by color type
_SIDE_CHUNKS = (b"acTL", b"cICP", b"eXIf", b"iCCP", b"sRGB")
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_TEXTS = (b"XML:com.adobe.xmp", b"Raw profile type exif")  # which may state the orientation
_LARGEST_UNPACKED = 1 << 26  # bytes
_WEBP_HEADER_BYTES = 12
# Where the width lies, its bits, the bits from there to the height, and what both count from.
_WEBP_SIZES = {b"VP8 ": (26, 14, 16, 0), b"VP8L": (21, 14, 14, 1), b"VP8X": (24, 24, 24, 1)}


class Png:
    """A PNG taken apart: `pixels` is the file without its metadata."""

    def __init__(self, data: bytes) -> None:
        self.bits, color_type = data[24:26]
        self._side: dict[bytes, bytes] = {}
        self._texts: dict[bytes, bytes] = {}
        pixels = BytesIO()
        pixels.write(data[:_PNG_SIGNATURE_BYTES])
        for kind, chunk in png_chunks(data):
            if kind in (b"IHDR", b"IDAT") or (kind == b"PLTE" and color_type == _PALETTE):
                pixels.write(chunk)
            elif kind == b"tRNS" and is_sound(chunk):
                if len(chunk) - _FRAME_BYTES in _TRANSPARENCY_BYTES.get(color_type, ()):
                    pixels.write(chunk)
            elif kind in _SIDE_CHUNKS and is_sound(chunk):
                self._side.setdefault(kind, bytes(chunk[8:-4]))
            elif kind in _TEXT_CHUNKS:
                keyword, _, text = bytes(chunk[8:-4]).partition(b"\0")
                if keyword in _TEXTS and keyword not in self._texts:
                    self._texts[keyword] = png_text(kind, text)
        self.pixels = pixels.getvalue()

    def profile(self) -> spaces.Profile:
        """In the order of precedence that the standard gives."""
        if len(codes := self._side.get(b"cICP", b"")) >= 2:
            return spaces.named(codes[0], codes[1])
        icc = _unpacked(self._side.get(b"iCCP", b"").partition(b"\0")[2][1:])
        return icc or (spaces.SRGB if b"sRGB" in self._side else None)

    def metadata(self) -> dict[str, bytes | str]:
        """As Pillow would have it in `info`."""
        texts = {keyword.decode(): text.decode("latin-1") for keyword, text in self._texts.items()}
        return texts | ({"exif": self._side[b"eXIf"]} if b"eXIf" in self._side else {})

    def is_animated(self) -> bool:
        return int.from_bytes(self._side.get(b"acTL", b"")[:4]) > 1


def png_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's type, and the whole chunk. After a wrong length, the pixels are searched for."""
    view, at, searchable = memoryview(data), _PNG_SIGNATURE_BYTES, _PNG_SIGNATURE_BYTES
    while (kind := data[at + 4 : at + 8]) != b"IEND":
        if kind.isalpha():
            end = at + _FRAME_BYTES + int.from_bytes(data[at : at + 4])
            yield kind, view[at:end]
            at, searchable = end, len(data) if kind == b"IDAT" else max(searchable, at + 8)
        elif found := _PIXEL_CHUNK.search(data, searchable):
            at = found.start() - 4
        else:
            break


def is_sound(chunk: memoryview) -> bool:
    return zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:])


def webp_chunks(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Each chunk's type, and the size of its content, at which the file then stands."""
    at = _WEBP_HEADER_BYTES
    for _ in range(MOST_CHUNKS):
        file.seek(at)
        kind, size = file.read(4), int.from_bytes(file.read(4), "little")
        if not kind.rstrip().isalnum():
            break
        yield kind, size
        at += 8 + size + size % 2


def whole_webp(data: bytes) -> tuple[bytes, set[bytes]]:
    """A WebP up to the end of its last whole chunk, and the types of its chunks."""
    file, end, kinds = BytesIO(data), _WEBP_HEADER_BYTES, set()
    for kind, size in webp_chunks(file):
        if end + 8 + size <= len(data):
            kinds.add(kind)
            end += 8 + size + size % 2
    return b"RIFF" + (end - 8).to_bytes(4, "little") + data[8:end].ljust(end - 8, b"\0"), kinds


def webp_size(data: bytes) -> tuple[int, int]:
    """From the first chunk, which is of one of three kinds."""
    offset, bits, stride, least = _WEBP_SIZES[data[12:16]]
    fields = int.from_bytes(data[offset : offset + 6], "little")
    return least + fields % (1 << bits), least + (fields >> stride) % (1 << bits)


def png_text(kind: bytes, content: bytes) -> bytes:
    """A text chunk's text, from what follows its keyword."""
    if kind == b"iTXt":  # a flag, a method, a language and a translated keyword come first
        text = content[2:].split(b"\0", 2)[-1]
        return _unpacked(text) if content.startswith(b"\1") else text
    return _unpacked(content[1:]) if kind == b"zTXt" else content


def _unpacked(packed: bytes) -> bytes:
    with suppress(zlib.error):
        return zlib.decompressobj().decompress(packed, _LARGEST_UNPACKED)
    return b""
