"""What a camera's maker wrote into a photo, in a form that tagging the photo leaves alone.

Most of these notes are a TIFF directory after the maker's name. A program that adds a tag moves
the note, and so rewrites the offsets in it.
"""

import struct
from typing import NamedTuple

_LONGEST_HEADING = 20  # bytes before the directory
_ENTRY_BYTES, _INLINE_BYTES = 12, 4
_FEWEST_ENTRIES = 4  # fewer could be chance
_TYPE_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8}
_NIKON_OFFSETS = (0x0011, 0x0E10)  # tags that only point to a preview and a scanner's settings


class _Entry(NamedTuple):
    tag: int
    size: int
    value: int  # or its offset, if it has more bytes than fit


def parts(note: bytes) -> list[bytes]:
    """Each tag with its value, or the whole note if it is built in another way."""
    for start in range(0, _LONGEST_HEADING, 2):
        for order in "<>":
            if found := _parts(note, start, order):
                return [note[:start], *found]
    return [note]


def _parts(note: bytes, start: int, order: str) -> list[bytes] | None:
    try:
        (count,) = struct.unpack_from(f"{order}H", note, start)
        end = start + 2 + count * _ENTRY_BYTES
        entries = [
            _Entry(tag, _TYPE_BYTES[kind] * number, value)
            for tag, kind, number, value in struct.iter_unpack(
                f"{order}HHII", note[start + 2 : end]
            )
        ]
    except (struct.error, KeyError):
        return None
    if not _FEWEST_ENTRIES <= count == len(entries):
        return None
    # Makers count their offsets from many places. The first value follows the directory and zeros.
    offsets = [entry.value for entry in entries if entry.size > _INLINE_BYTES]
    shift = len(note) - len(note[end:].lstrip(b"\0")) - min(offsets, default=0)
    found = []
    for tag, size, value in entries:
        if size > _INLINE_BYTES:
            if value + shift > len(note):
                return None
            found.append(b"%d %b" % (tag, note[value + shift : value + shift + size]))
        elif not (note.startswith(b"Nikon") and tag in _NIKON_OFFSETS):
            found.append(b"%d %b" % (tag, struct.pack(f"{order}I", value)[:size]))
    return found
