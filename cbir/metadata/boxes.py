"""Metadata in the formats that are made of boxes (ISO/IEC 14496-12): HEIF, AVIF, JPEG XL, CR3."""

from collections.abc import Iterator
from io import BytesIO
from typing import IO

from PIL.ExifTags import IFD

from cbir.images.boxes import boxes, children
from cbir.images.items import Items
from cbir.metadata import blocks, exif
from cbir.metadata.blocks import MAX_BYTES
from cbir.metadata.facts import Facts

_CANON_EXIF = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")


def heif(file: IO[bytes]) -> Iterator[Facts]:
    for kind, block in Items(file).metadata(file, MAX_BYTES):
        yield _exif_facts(block) if kind == b"Exif" else blocks.xmp_facts(block)


def jxl(file: IO[bytes]) -> Iterator[Facts]:
    for kind, size in boxes(file):
        if kind in (b"Exif", b"xml ", b"brob"):
            yield _jxl_facts(kind, blocks.read(file, size))


def cr3(file: IO[bytes]) -> Iterator[Facts]:
    """Each EXIF directory is a TIFF of its own."""
    canon = dict(children(dict(children(_content(file, b"moov")))[_CANON_EXIF]))
    main, details, gps = (BytesIO(canon.get(kind, b"")) for kind in (b"CMT1", b"CMT2", b"CMT4"))
    yield exif.facts(
        exif.Directories(
            exif.directory(main),
            exif.directory(details, IFD.Exif),
            exif.directory(gps, IFD.GPSInfo),
        )
    )
    yield blocks.xmp_facts(_content(file, _XMP))


def _content(file: IO[bytes], wanted: bytes) -> bytes:
    return next((blocks.read(file, size) for kind, size in boxes(file) if kind == wanted), b"")


def _exif_facts(block: bytes) -> Facts:
    """In a box, EXIF begins with the offset of its TIFF structure."""
    return blocks.exif_facts(block[4 + int.from_bytes(block[:4]) :])


@blocks.forgiving
def _jxl_facts(kind: bytes, block: bytes) -> Facts:
    if kind == b"brob":  # a compressed box
        import brotli

        kind, packed = block[:4], block[4:]
        block = brotli.Decompressor().process(packed, output_buffer_limit=MAX_BYTES)
    return _exif_facts(block) if kind == b"Exif" else blocks.xmp_facts(block)
