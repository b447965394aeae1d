"""Metadata in the camera RAW formats that do not pose as a TIFF."""

import struct
from collections.abc import Iterator
from datetime import datetime, timedelta
from io import SEEK_END
from typing import IO

from cbir.metadata import blocks, boxes, containers
from cbir.metadata.dates import Date
from cbir.metadata.facts import Facts, camera_name, decoded

_RAF_PREVIEW = 84  # where Fujifilm notes the offset of the preview, a JPEG with all the metadata
_MRW_HEAD = 1 << 18  # bytes that hold Minolta's blocks
_CRW_ENTRY = struct.Struct("<HII")  # kind, size, offset
_CRW_PROPERTIES, _CRW_CAMERA, _CRW_NAMES, _CRW_TIME = 0x300A, 0x2807, 0x080A, 0x180E


def raw(file: IO[bytes]) -> Iterator[Facts]:
    head = file.read(_RAF_PREVIEW + 4)
    if head.startswith(b"FUJIFILM"):
        file.seek(int.from_bytes(head[_RAF_PREVIEW:]))
        yield from containers.jpeg(file)
    elif head.startswith(b"\0MRM"):
        file.seek(0)
        yield blocks.exif_facts(file.read(_MRW_HEAD).partition(b"\0TTW")[2][4:])
    elif head[4:8] == b"ftyp":
        yield from boxes.cr3(file)
    elif head[6:10] == b"HEAP":
        yield _crw_facts(file, start=int.from_bytes(head[2:6], "little"))
    else:  # Olympus and Panasonic change only TIFF's magic number
        yield from containers.tiff(file)


def _crw_facts(file: IO[bytes], start: int) -> Facts:
    """Canon's older format nests heaps, each of which ends in the offset of its table."""
    top = _crw_entries(file, start, file.seek(0, SEEK_END) - start)
    properties = _crw_entries(file, *top[_CRW_PROPERTIES])
    offset, size = _crw_entries(file, *properties[_CRW_CAMERA])[_CRW_NAMES]
    file.seek(offset)
    make, _, model = blocks.read(file, size).partition(b"\0")
    file.seek(properties[_CRW_TIME][0])
    time = datetime(1970, 1, 1) + timedelta(seconds=int.from_bytes(file.read(4), "little"))
    camera = camera_name(decoded(make), decoded(model))
    return Facts(dates=(Date(time, "second", "exif"),), captured=time, camera=camera)


def _crw_entries(file: IO[bytes], start: int, size: int) -> dict[int, tuple[int, int]]:
    file.seek(start + size - 4)
    file.seek(start + int.from_bytes(file.read(4), "little"))
    table = file.read(int.from_bytes(file.read(2), "little") * _CRW_ENTRY.size)
    return {kind: (start + at, length) for kind, length, at in _CRW_ENTRY.iter_unpack(table)}
