"""Where JPEG, PNG, WebP, GIF and TIFF keep their metadata. Pixels are skipped, not read."""

from collections.abc import Iterator
from email.utils import parsedate
from typing import IO

from PIL.ExifTags import Base as Tag
from PIL.TiffTags import UNDEFINED

from cbir.images.chunks import png_text
from cbir.metadata import blocks, dates, exif
from cbir.metadata.blocks import MAX_BLOCKS, MAX_BYTES
from cbir.metadata.facts import Facts, decoded

_JPEG_EXIF = b"Exif\0"
_JPEG_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_JPEG_PHOTOSHOP = b"Photoshop 3.0\0"
_APP1, _APP13, _START_OF_SCAN = 0xE1, 0xED, b"\xff\xda"
_GIF_HEAD = 1 << 16  # bytes: Adobe's programs put XMP before the first frame
# ImageMagick and exiv2 keep these in a PNG's text, as hex digits after two lines of heading.
_PNG_PROFILES = {
    "raw profile type exif": blocks.exif_facts,
    "raw profile type app1": blocks.exif_facts,
    "raw profile type xmp": blocks.xmp_facts,
    "raw profile type iptc": blocks.iptc_facts,
    "raw profile type 8bim": blocks.iptc_facts,
}


def jpeg(file: IO[bytes]) -> Iterator[Facts]:
    file.seek(2, 1)
    resources = []  # Photoshop spreads them over as many segments as they need
    for _ in range(MAX_BLOCKS):
        header = file.read(4)
        if len(header) < 4 or header.startswith(_START_OF_SCAN):
            break
        size = max(int.from_bytes(header[2:]) - 2, 0)
        if header[0] != 0xFF or header[1] in (0, 0xFF):  # a stray byte between two segments
            file.seek(-3, 1)
        elif header[1] not in (_APP1, _APP13):
            file.seek(size, 1)
        elif (segment := file.read(size)).startswith(_JPEG_EXIF):
            yield blocks.exif_facts(segment[len(_JPEG_EXIF) + 1 :])
        elif segment.startswith(_JPEG_XMP):
            yield blocks.xmp_facts(segment.removeprefix(_JPEG_XMP))
        elif segment.startswith(_JPEG_PHOTOSHOP):
            resources.append(segment.removeprefix(_JPEG_PHOTOSHOP))
    if resources:
        yield blocks.iptc_facts(b"".join(resources))


def png(file: IO[bytes]) -> Iterator[Facts]:
    """Its text may also follow the pixels."""
    at = 8
    for _ in range(MAX_BLOCKS):
        file.seek(at)
        size, kind = int.from_bytes(file.read(4)), file.read(4)
        if kind in (b"IEND", b""):
            break
        if kind == b"eXIf":
            yield blocks.exif_facts(blocks.read(file, size))
        elif kind in (b"tEXt", b"zTXt", b"iTXt"):
            yield _png_text_facts(blocks.read(file, size), kind)
        at += size + 12


def webp(file: IO[bytes]) -> Iterator[Facts]:
    at = 12
    for _ in range(MAX_BLOCKS):
        file.seek(at)
        kind, size = file.read(4), int.from_bytes(file.read(4), "little")
        if not kind:
            break
        if kind == b"EXIF":
            yield blocks.exif_facts(blocks.read(file, size))
        elif kind == b"XMP ":
            yield blocks.xmp_facts(blocks.read(file, size))
        at += size + size % 2 + 8


def gif(file: IO[bytes]) -> Iterator[Facts]:
    if packet := file.read(_GIF_HEAD).partition(b"XMP DataXMP")[2]:
        yield blocks.xmp_facts(packet.partition(b"\x01\xff\xfe")[0])


def tiff(file: IO[bytes]) -> Iterator[Facts]:
    found = exif.directories(file)
    yield exif.facts(found)
    if packet := exif.raw_bytes(found.main, Tag.XMLPacket):
        yield blocks.xmp_facts(packet)
    if Tag.IPTCNAA in found.main:
        found.main.tagtype[Tag.IPTCNAA] = UNDEFINED  # Photoshop declares the bytes as numbers
        yield blocks.iptc_facts(exif.raw_bytes(found.main, Tag.IPTCNAA))


@blocks.forgiving
def _png_text_facts(chunk: bytes, kind: bytes) -> Facts:
    name, _, content = chunk.partition(b"\0")
    text = png_text(kind, content)[:MAX_BYTES]
    match keyword := decoded(name).lower():
        case "xml:com.adobe.xmp":
            return blocks.xmp_facts(text)
        case "title":
            return Facts(title=decoded(text))
        case "description":
            return Facts(caption=decoded(text))
        case "exif:datetimeoriginal":
            return Facts(dates=dates.ranked(dates.parse(decoded(text), "exif")))
        case "creation time" | "create-date":  # the standard suggests e-mail's form of a date
            numbers = parsedate(decoded(text))
            date = numbers and dates.from_numbers("created", *numbers[:6])
            return Facts(dates=dates.ranked(date or dates.parse(decoded(text), "created")))
    if keyword in _PNG_PROFILES:
        return _PNG_PROFILES[keyword](bytes.fromhex(decoded(text).split("\n", 3)[3]))
    return Facts()
