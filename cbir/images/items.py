"""What a HEIF or AVIF file says of its primary picture (ISO/IEC 23008-12).

Such a file is a list of items: the picture, its tiles, thumbnails, maps and metadata. Each has
properties of its own, so a property counts only for the items that it is associated with.
"""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from io import BytesIO
from typing import IO

from cbir.images import spaces
from cbir.images.boxes import VERSION_BYTES, boxes, children, number
from cbir.images.picture import Decoded

_LARGEST_META = 1 << 24  # bytes
_NO_MATRIX = 0  # in ITU-T H.273: red, green and blue are stored as they are
# EXIF's numbers, for 0 to 3 quarter turns to the left followed by a mirroring about this axis.
_ORIENTATIONS = {None: (1, 8, 3, 6), 0: (4, 5, 2, 7), 1: (2, 7, 4, 5)}
_GAIN_MAPS = (b"hdrgainmap",)
_DEPTH_MAPS = (b"auxid:2", b"auxiliary:depth")


class Items:
    """A broken list reads as a shorter one: whether it costs the picture is the decoder's call."""

    def __init__(self, file: IO[bytes]) -> None:
        self.primary = 0
        self.types: dict[int, bytes] = {}
        self.tiles: list[int] = []  # of the primary picture, row by row
        self.thumbnails: list[int] = []  # of the primary picture
        self._of_others: set[int] = set()  # the metadata of maps and other pictures
        size = next((size for kind, size in boxes(file) if kind == b"meta"), 0)
        self._meta = meta = dict(children(file.read(min(size, _LARGEST_META))[VERSION_BYTES:]))
        self._end = file.tell()
        with suppress(LookupError):
            self.primary = int.from_bytes(meta[b"pitm"][VERSION_BYTES:])
            self.types.update(_types(meta[b"iinf"]))
            for kind, item, targets in _references(meta[b"iref"]):
                if kind == b"dimg" and item == self.primary:
                    self.tiles = targets
                elif kind == b"thmb" and self.primary in targets:
                    self.thumbnails.append(item)
                elif kind == b"cdsc" and self.primary not in targets:
                    self._of_others.add(item)

    @cached_property
    def _properties(self) -> dict[int, list[tuple[bytes, bytes]]]:
        by_item = defaultdict(list)
        with suppress(LookupError):
            for item, found in _associations(self._meta[b"iprp"]):
                by_item[item].append(found)
        return by_item

    def metadata(self, file: IO[bytes], most_bytes: int) -> Iterator[tuple[bytes, bytes]]:
        """The type and content of each block of EXIF or XMP that describes the primary picture."""
        wanted = {item for item, kind in self.types.items() if kind in (b"Exif", b"mime")}
        wanted -= self._of_others
        for item, in_meta, extents in _locations(self._meta[b"iloc"]) if wanted else ():
            if item in wanted and sum(length for _, length in extents) <= most_bytes:
                source = BytesIO(self._meta[b"idat"]) if in_meta else file
                yield self.types[item], b"".join(_read_at(source, *extent) for extent in extents)

    def profile(self, item: int | None = None) -> spaces.Profile:
        """An ICC profile rules over named colors, unless those are HDR, which it cannot hold."""
        named = spaces.named(*codes[:2]) if (codes := self._color_codes(item)) else None
        icc = self._find(b"colr", b"prof", item) or self._find(b"colr", b"rICC", item)
        return icc if icc and not (named and named.is_hdr) else named

    def all_named_spaces(self) -> set[spaces.ColorSpace]:
        """Those of the other items too."""
        return {spaces.named(*codes[:2]) for codes in map(self._color_codes, self.types) if codes}

    def noted(self, decoded: Decoded) -> Decoded:
        """A decoded picture, with how it is stored and which maps go with it."""
        return replace(
            decoded,
            bits=max(self._find(b"pixi")[VERSION_BYTES + 1 :], default=8),
            # No field says so, but encoders do without a color matrix only for that purpose.
            lossless=self._color_codes()[2:] == (_NO_MATRIX,),
            gain_map=b"tmap" in self.types.values() or self._has_auxiliary(_GAIN_MAPS),
            depth_map=self._has_auxiliary(_DEPTH_MAPS),
        )

    def hiding_metadata(self, data: bytes) -> bytes:
        """The file with its EXIF and XMP relabelled as items of no known type."""
        listed = self._meta.get(b"iinf", b"")
        return data.replace(listed, listed.replace(b"Exif", b"none").replace(b"mime", b"none"), 1)

    def showing_only(self, item: int, data: bytes) -> bytes:
        """The file with one of its hidden pictures as the primary one, and no other."""
        listed, width = self._meta[b"iinf"], len(self._meta[b"pitm"]) - VERSION_BYTES
        kind, id = self.types[item], item.to_bytes(width)
        others_hidden = listed.replace(b"grid", b"none").replace(kind, b"none")
        # The last flag, which hides an item, stands before its id.
        entry = re.compile(b"(?<=infe...)." + re.escape(id) + b"\0\0none", re.DOTALL)
        shown = entry.sub(lambda _: b"\0" + id + b"\0\0" + kind, others_hidden)
        primary = b"pitm" + self._meta[b"pitm"]
        head = (
            data[: self._end].replace(listed, shown, 1).replace(primary, primary[:-width] + id, 1)
        )
        return head.replace(b"iref", b"free", 1) + memoryview(data)[self._end :]

    def size(self, item: int) -> tuple[int, int]:
        width, height = struct.unpack_from(">2I", self._find(b"ispe", item=item), VERSION_BYTES)
        return width, height

    def orientation(self) -> int:
        turn, mirror = self._find(b"irot"), self._find(b"imir")
        return _ORIENTATIONS[mirror[0] & 1 if mirror else None][turn[0] & 3 if turn else 0]

    def _has_auxiliary(self, names: tuple[bytes, ...]) -> bool:
        roles = {self._find(b"auxC", item=item) for item in self.types}
        return any(name in role for name in names for role in roles)

    def _color_codes(self, item: int | None = None) -> tuple[int, ...]:
        """The primaries, the transfer curve and the matrix; or nothing."""
        codes = self._find(b"colr", b"nclx", item)
        return struct.unpack_from(">3H", codes) if len(codes) >= 6 else ()

    def _find(self, kind: bytes, start: bytes = b"", item: int | None = None) -> bytes:
        """What follows `start` in a property. The primary picture may leave it to its tiles."""
        for owner in [self.primary, *self.tiles[:1]] if item is None else [item]:
            for other, content in self._properties[owner]:
                if other == kind and content.startswith(start):
                    return content[len(start) :]
        return b""


def _types(iinf: bytes) -> Iterator[tuple[int, bytes]]:
    for _, entry in children(iinf[VERSION_BYTES + (4 if iinf[0] else 2) :]):
        file = BytesIO(entry[VERSION_BYTES:])
        yield number(file, 4 if entry[0] > 2 else 2), file.read(6)[2:]


def _associations(iprp: bytes) -> Iterator[tuple[int, tuple[bytes, bytes]]]:
    """Each item with each of its properties, as the property's type and content."""
    parts = children(iprp)
    listed = children(dict(parts)[b"ipco"])
    for ipma in (content for kind, content in parts if kind == b"ipma"):
        item_bytes, index_bytes = 4 if ipma[0] else 2, 1 + (ipma[3] & 1)
        file = BytesIO(ipma[VERSION_BYTES + 4 :])
        while item := number(file, item_bytes):
            for _ in range(number(file, 1)):
                # The highest bit marks a property as essential, and the list counts from 1.
                if index := number(file, index_bytes) % (1 << 8 * index_bytes - 1):
                    yield item, listed[index - 1]


def _references(iref: bytes) -> Iterator[tuple[bytes, int, list[int]]]:
    """Each reference's type, the item that it leads from, and those that it leads to."""
    item_bytes = 4 if iref[0] else 2
    for kind, reference in children(iref[VERSION_BYTES:]):
        file = BytesIO(reference)
        item, count = number(file, item_bytes), min(number(file, 2), len(reference))
        yield kind, item, [number(file, item_bytes) for _ in range(count)]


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


def _read_at(file: IO[bytes], offset: int, length: int) -> bytes:
    file.seek(offset)
    return file.read(length)
