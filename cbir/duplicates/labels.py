"""Stars, tags and comments that are kept outside a photo's bytes, and have no file to themselves.

They are in Picasa's file for the folder, or in the photo's extended attributes. Where a drive has
no such attributes, a Mac puts them into a hidden AppleDouble file.
"""

import os
import re
import struct
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from unicodedata import normalize

from cbir import images
from cbir.errors import BadPicture
from cbir.metadata.facts import decoded

if sys.platform == "darwin":
    import xattr as attributes
else:
    attributes = os

Label = tuple[str, bytes]  # a name and a value

_PICASA_FILES = (".picasa.ini", "picasa.ini")
_DOUBLE_PREFIX = "._"
# What Picasa, systems and programs for syncing note unasked. All else may be the owner's.
_UNASKED = re.compile(
    r"(.*-)?backuphash$|IIDLIST_|(originhash|onlinechecksum|moddate|width|height|textactive)$"
    r"|(security|system|trusted|btrfs)\.|user\.(DOSATTRIB|SAMBA_|xdg\.(origin|referrer)|shatag)"
    r"|.*(com\.dropbox|com\.google\.drivefs|Zone\.Identifier|kMDItem(WhereFroms|DownloadedDate))"
    r"|.*com\.apple\.(quarantine|provenance|macl|lastuseddate|cscachefs|fileprovider|assetsd)"
)
_FINDER_INFO = "com.apple.FinderInfo"
_FINDER_FLAGS, _FINDER_COLOR = 9, 0b1110  # the byte and the bits that hold a color label
# An AppleDouble file has its Finder info here, and then a table of the other attributes.
_DOUBLE_MAGIC, _DOUBLE_FINDER_INFO, _DOUBLE_TABLE = b"\0\x05\x16\x07", slice(50, 82), 84
_TABLE_HEADER = struct.Struct(">4s30xH")  # "ATTR", and the number of entries
_TABLE_ENTRY = struct.Struct(">II2xB")  # a value's offset and length, and the name's length


class LabelReader:
    """Reads the files that hold labels once for each folder."""

    def __init__(self) -> None:
        self._in_folder = cache(_in_folder)

    def of(self, path: str) -> set[Label]:
        folder, name = os.path.split(path)
        return _of_the_owner(_attributes(path)).union(
            self._in_folder(folder).get(_folded(name), ())
        )


def label_files(folder: str) -> list[str]:
    """The paths of its Picasa and AppleDouble files."""
    try:
        names = os.listdir(folder)
    except OSError:  # its photos cannot be read either
        return []
    wanted = (name for name in names if name.lower().startswith((_DOUBLE_PREFIX, *_PICASA_FILES)))
    return [os.path.join(folder, name) for name in wanted]


def _in_folder(folder: str) -> dict[str, set[Label]]:
    """By the folded name of the photo."""
    found: dict[str, list[Label]] = defaultdict(list)
    for path in label_files(folder):
        name, data = os.path.basename(path), b""
        with suppress(OSError, BadPicture):
            data = images.read(path)
        if name.startswith(_DOUBLE_PREFIX):
            found[_folded(name.removeprefix(_DOUBLE_PREFIX))] += _from_apple_double(data)
        else:
            for photo, label in _from_picasa(data):
                found[_folded(photo)].append(label)
    return {photo: owners for photo, labels in found.items() if (owners := _of_the_owner(labels))}


def _of_the_owner(labels: Iterable[Label]) -> set[Label]:
    found = set()
    for name, value in labels:
        if name.endswith(_FINDER_INFO):
            value = bytes(byte & _FINDER_COLOR for byte in value[_FINDER_FLAGS:][:1]).strip(b"\0")
        if value and not _UNASKED.match(name):
            found.add((name, value))
    return found


def _from_picasa(data: bytes) -> Iterator[tuple[str, Label]]:
    """Each with the name of its photo. `configparser` would give up at the first odd line."""
    photo = ""
    for line in data.splitlines():
        text = decoded(line).strip("\ufeff \t")
        if text.startswith("["):
            photo = text[1:].removesuffix("]")
        else:
            name, _, value = text.partition("=")
            yield photo, (name.strip(), value.strip().encode())


def _attributes(path: str) -> Iterator[Label]:
    if sys.platform == "win32" or not hasattr(attributes, "listxattr"):
        return  # Windows writes its tags into the file, and Python reads no attributes on BSD
    with suppress(OSError):  # the drive has none, or is away
        for name in attributes.listxattr(path):
            with suppress(OSError):
                yield name, attributes.getxattr(path, name)


def _from_apple_double(data: bytes) -> list[Label]:
    """One that is not laid out as macOS does it counts as a label whole."""
    with suppress(struct.error):
        mark, count = _TABLE_HEADER.unpack_from(data, _DOUBLE_TABLE)
        if data.startswith(_DOUBLE_MAGIC) and mark == b"ATTR":
            found = [(_FINDER_INFO, data[_DOUBLE_FINDER_INFO])]
            at = _DOUBLE_TABLE + _TABLE_HEADER.size
            for _ in range(count):
                offset, length, name_length = _TABLE_ENTRY.unpack_from(data, at)
                at += _TABLE_ENTRY.size + name_length
                found.append((decoded(data[at - name_length : at]), data[offset : offset + length]))
                at += -at % 4
            return found
    return [("AppleDouble", data)]


def _folded(name: str) -> str:
    return normalize("NFC", name).lower()
