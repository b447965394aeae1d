"""Where JPEG, PNG, WebP, GIF and TIFF keep their metadata. Pixels are skipped, not read."""

import re
from collections.abc import Callable, Iterator
from email.utils import parsedate
from functools import partial
from itertools import groupby
from typing import IO

from PIL.ExifTags import Base as Tag
from PIL.TiffTags import UNDEFINED

from cbir.images.chunks import MOST_CHUNKS, png_text, webp_chunks
from cbir.images.segments import APP0, APP2, APP14, APPS, COMMENT, segments
from cbir.metadata import blocks, dates, exif
from cbir.metadata.blocks import MAX_BYTES
from cbir.metadata.facts import Facts, decoded
from cbir.records import DateSource

_JPEG_EXIF = b"Exif\0"
_JPEG_XMP = b"http://ns.adobe.com/xap/1.0/\0"
# What does not fit one segment of 64 KB is a second packet, in parts.
_JPEG_MORE_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_PACKET_ID_BYTES, _PART_HEADER_BYTES = 32, 40  # the id, the packet's length and the part's offset
_JPEG_PHOTOSHOP = b"Photoshop 3.0\0"
# The segments of programs, but for the three that tell how the pixels are stored.
_OF_PROGRAMS = APPS - {APP0, APP2, APP14}
_SAVED_FOR_WEB = b"Ducky"  # Photoshop's note of the quality
_CLIPPING_PATH = re.compile(rb"8BIM(?:\x07[\xd0-\xff]|[\x08-\x0b])")  # among its resources
_ENCODERS_COMMENT = re.compile(
    rb"Created with (The )?GIMP\0?$|File written by Adobe|CREATOR: gd-jpeg|Lavc|AppleMark|LEAD Tech"
    rb"|(Intel\(R\) )?JPEG (Library|Encoder)|Optimized by JPEGmini|Compressed by jpeg-recompress"
)
_GIF_HEAD = 1 << 16  # bytes: Adobe's programs put XMP before the first frame
_LONGEST_PNG_KEYWORD = 80
# The chunks that tell how the pixels are stored. Others hold layers, signatures and the like.
_PNG_STORAGE = re.compile(
    b"IHDR|PLTE|IDAT|tRNS|gAMA|cHRM|sRGB|iCCP|cICP|sBIT|bKGD|pHYs|tIME|acTL|fcTL|fdAT|iDOT|orNT"
)
_PNG_TEXTS_OF_THE_FILE = (b"software", b"date:", b"exif:", b"icc:", b"jpeg:")  # how they begin


def jpeg(file: IO[bytes]) -> Iterator[Facts]:
    resources = []  # Photoshop spreads them over as many segments as they need
    comments, extensions, unknown = [], [], []
    for marker, size in segments(file):
        if marker == COMMENT:
            comments.append(file.read(size))
        elif marker not in _OF_PROGRAMS:
            continue
        elif (segment := file.read(size)).startswith(_JPEG_EXIF):
            yield blocks.exif_facts(segment[len(_JPEG_EXIF) + 1 :])
        elif segment.startswith(_JPEG_XMP):
            yield blocks.xmp_facts(segment.removeprefix(_JPEG_XMP))
        elif segment.startswith(_JPEG_MORE_XMP):
            extensions.append(segment.removeprefix(_JPEG_MORE_XMP))
        elif segment.startswith(_JPEG_PHOTOSHOP):
            resources.append(segment.removeprefix(_JPEG_PHOTOSHOP))
        elif not segment.startswith(_SAVED_FOR_WEB):
            unknown.append(segment)
    # Sorted by their headers, the parts of each packet come together and in order.
    for _, parts in groupby(sorted(extensions), key=lambda part: part[:_PACKET_ID_BYTES]):
        yield blocks.xmp_facts(b"".join(part[_PART_HEADER_BYTES:] for part in parts))
    if resources:
        yield blocks.iptc_facts(b"".join(resources))
    if comments:
        yield _commented(*comments)
    if unknown := unknown + list(filter(_CLIPPING_PATH.search, resources)):
        yield Facts(remarks=unknown)


def png(file: IO[bytes]) -> Iterator[Facts]:
    """Its text may also follow the pixels."""
    at, parsers, unknown = 8, dict(_PNG_TEXTS), []
    for _ in range(MOST_CHUNKS):
        file.seek(at)
        size, kind = int.from_bytes(file.read(4)), file.read(4)
        if kind in (b"IEND", b""):
            break
        if kind == b"eXIf":
            yield blocks.exif_facts(blocks.read(file, size))
        elif kind in (b"tEXt", b"zTXt", b"iTXt"):
            keyword = file.read(_LONGEST_PNG_KEYWORD).partition(b"\0")[0]
            if parse := parsers.pop(keyword.lower(), None):
                file.seek(at + 8 + len(keyword) + 1)
                text = png_text(kind, blocks.read(file, size - len(keyword) - 1))
                yield blocks.forgiving(parse)(text[:MAX_BYTES])
            elif not keyword.lower().startswith(_PNG_TEXTS_OF_THE_FILE):
                file.seek(at + 8)
                unknown.append(blocks.read(file, size))
        elif not _PNG_STORAGE.match(kind):
            unknown.append(blocks.read(file, size))
        at += size + 12
    if unknown:
        yield Facts(remarks=unknown)


def webp(file: IO[bytes]) -> Iterator[Facts]:
    for kind, size in webp_chunks(file):
        if kind == b"EXIF":
            yield blocks.exif_facts(blocks.read(file, size))
        elif kind == b"XMP ":
            yield blocks.xmp_facts(blocks.read(file, size))
        elif not kind.startswith((b"VP8", b"ALPH", b"ANIM", b"ANMF", b"ICCP")):
            yield Facts(remarks=[blocks.read(file, size)])


def gif(file: IO[bytes]) -> Iterator[Facts]:
    if start := file.read(_GIF_HEAD).partition(b"XMP DataXMP")[2]:
        yield blocks.xmp_facts((start + file.read(MAX_BYTES)).partition(b"\x01\xff\xfe")[0])


def tiff(file: IO[bytes]) -> Iterator[Facts]:
    found = exif.directories(file)
    yield exif.facts(found)
    if packet := exif.raw_bytes(found.main, Tag.XMLPacket):
        yield blocks.xmp_facts(packet)
    if Tag.IPTCNAA in found.main:
        found.main.tagtype[Tag.IPTCNAA] = UNDEFINED  # Photoshop declares the bytes as numbers
        yield blocks.iptc_facts(exif.raw_bytes(found.main, Tag.IPTCNAA))


def _commented(*comments: bytes) -> Facts:
    """Many programs sign their work in a comment, which says nothing of the photo."""
    return Facts(
        remarks=tuple(decoded(text) for text in comments if not _ENCODERS_COMMENT.match(text))
    )


def _dated(source: DateSource, text: bytes) -> Facts:
    """PNG's standard suggests e-mail's form of a date. Most programs write EXIF's."""
    numbers = parsedate(decoded(text))
    date = dates.from_numbers(source, *numbers[:6]) if numbers else None
    return Facts(dates=dates.ranked(date or dates.parse(decoded(text), source)))


def _from_hex(parse: Callable[[bytes], Facts], text: bytes) -> Facts:
    """ImageMagick and exiv2 keep whole blocks as hex digits, after two lines of heading."""
    return parse(bytes.fromhex(decoded(text).split("\n", 3)[3]))


_PNG_TEXTS: dict[bytes, Callable[[bytes], Facts]] = {
    b"xml:com.adobe.xmp": blocks.xmp_facts,
    b"title": lambda text: Facts(title=decoded(text)),
    b"description": lambda text: Facts(caption=decoded(text)),
    b"author": lambda text: Facts(creator=decoded(text)),
    b"copyright": lambda text: Facts(rights=decoded(text)),
    b"comment": _commented,
    b"creation time": partial(_dated, "created"),
    b"exif:datetimeoriginal": partial(_dated, "exif"),
    b"raw profile type exif": partial(_from_hex, blocks.exif_facts),
    b"raw profile type app1": partial(_from_hex, blocks.exif_facts),
    b"raw profile type xmp": partial(_from_hex, blocks.xmp_facts),
    b"raw profile type iptc": partial(_from_hex, blocks.iptc_facts),
    b"raw profile type 8bim": partial(_from_hex, blocks.iptc_facts),
}
