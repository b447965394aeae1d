"""The sidecars in a folder, and the stamps by which a scan sees that a photo's facts may differ."""

import os
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import xxhash

from cbir import metadata
from cbir.paths import from_key

SidecarState = tuple[int, int, int]  # size, modification time, change time
_FOLDERS_KEPT = 64  # more than the threads of a scan work on at one time


class Sources(NamedTuple):
    """What a photo's facts depend on besides its bytes."""

    sidecars: list[str]
    stamp: int  # of the photo's name and its sidecars' states


class FolderSidecars:
    def __init__(self, key: bytes) -> None:
        """List the folder. Raises `OSError`."""
        names = []
        self._states: dict[str, SidecarState] = {}
        with os.scandir(from_key(key)) as entries:
            for entry in entries:
                names.append(entry.name)
                note_sidecar(self._states, entry)
        self._by_photo = metadata.find_sidecars(names)
        self.stamp = folder_stamp(self._states)

    def of(self, photo: bytes) -> Sources:
        sidecars = self._by_photo.get(os.fsdecode(photo), [])
        return Sources(sidecars, _hash([photo, *map(self._states.get, sidecars)]))


class Listings:
    """Lists a folder once for all the threads that read its photos."""

    def __init__(self) -> None:
        self._listed = lru_cache(_FOLDERS_KEPT)(FolderSidecars)
        self._listing = threading.Lock()

    def sources(self, folder_key: bytes, photo: bytes) -> Sources:
        with self._listing:
            return self._listed(folder_key).of(photo)


def note_sidecar(states: dict[str, SidecarState], entry: os.DirEntry[str]) -> None:
    if metadata.is_sidecar_name(entry.name) and not entry.name.startswith("."):
        with suppress(OSError):  # gone, or a link that leads nowhere
            status = entry.stat()
            states[entry.name] = status.st_size, status.st_mtime_ns, status.st_ctime_ns


def folder_stamp(states: Mapping[str, SidecarState]) -> int:
    return _hash(sorted(states.items()))


def _hash(values: Iterable[object]) -> int:
    """One of SQLite's integers. Python's own hash of a text differs from run to run."""
    return xxhash.xxh3_64_intdigest(ascii(values).encode()) >> 1
