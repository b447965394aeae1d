"""Metadata in the formats that are made of boxes (ISO/IEC 14496-12): HEIF, AVIF, JPEG XL, CR3."""

from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from typing import IO

from PIL.ExifTags import IFD

from cbir.images.boxes import VERSION_BYTES, boxes, children, number
from cbir.metadata import blocks, exif
from cbir.metadata.blocks import MAX_BYTES
from cbir.metadata.facts import Facts

_CANON_EXIF = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_MOST_ITEMS = 16  # of metadata: there is one or two for the photo, and for each of its maps


def heif(file: IO[bytes]) -> Iterator[Facts]:
    """The `meta` box lists items, says which picture each describes, and where its bytes lie."""
    meta = dict(children(_content(file, b"meta")[VERSION_BYTES:]))
    primary = int.from_bytes(meta[b"pitm"][VERSION_BYTES:])
    of_others = _describing_others(meta.get(b"iref", b""), primary)
    kinds = dict(islice(_metadata_items(meta[b"iinf"], of_others), _MOST_ITEMS))
    for item, in_meta, extents in _locations(meta[b"iloc"]) if kinds else ():
        if item in kinds and sum(length for _, length in extents) <= MAX_BYTES:
            source = BytesIO(meta[b"idat"]) if in_meta else file
            block = b"".join(_read_at(source, *extent) for extent in extents)
            yield _exif_facts(block) if kinds.pop(item) == b"Exif" else blocks.xmp_facts(block)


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


def _read_at(file: IO[bytes], offset: int, length: int) -> bytes:
    file.seek(offset)
    return file.read(length)


def _metadata_items(iinf: bytes, left_out: set[int]) -> Iterator[tuple[int, bytes]]:
    entries = BytesIO(iinf[VERSION_BYTES + (4 if iinf[0] else 2) :])
    for _ in boxes(entries):
        item = number(entries, 4 if entries.read(VERSION_BYTES)[0] > 2 else 2)
        kind = entries.read(6)[2:]
        if kind in (b"Exif", b"mime") and item not in left_out:
            yield item, kind


def _describing_others(iref: bytes, primary: int) -> set[int]:
    """The items that describe only other pictures than the primary one."""
    width = 4 if iref[:1] == b"\1" else 2
    references = BytesIO(iref[VERSION_BYTES:])
    items = set()
    for kind, size in boxes(references):
        if kind == b"cdsc":
            item, count = number(references, width), number(references, 2)
            if primary not in (number(references, width) for _ in range(min(count, size))):
                items.add(item)
    return items


def _locations(iloc: bytes) -> Iterator[tuple[int, bool, list[tuple[int, int]]]]:
    """Each item, whether it lies inside the `meta` box, and its parts' offsets and lengths."""
    file = BytesIO(iloc)
    version = file.read(VERSION_BYTES)[0]
    offset_size, length_size, base_size, index_size = (int(n, 16) for n in file.read(2).hex())
    width = 4 if version > 1 else 2
    file.read(width)  # the number of items
    while file.tell() < len(iloc) and length_size:
        item, method = number(file, width), number(file, 2 if version else 0)
        file.read(2)  # which other file holds it
        base = number(file, base_size)
        extents = []
        for _ in range(number(file, 2)):
            file.read(index_size if version else 0)
            extents.append((base + number(file, offset_size), number(file, length_size)))
        yield item, method == 1, extents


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
