"""Walking photo folders. Only names and sizes are read here, never a file's bytes."""

import os
import stat
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cbir import images
from cbir.indexing.sidecars import SidecarState, note_sidecar
from cbir.indexing.stamp import Stamp, stamp_values
from cbir.paths import folder_key, from_key
from cbir.store.files import StampValues
from cbir.store.folders import Scope

# Thumbnails, bins and snapshots that systems keep among photos. Names are in lower case.
_PASSED_OVER = {
    "@eadir",
    "@__thumb",
    "@recycle",
    "@recently-snapshot",
    "#recycle",
    "#snapshot",
    "$recycle.bin",
    "recycler",
    "recycled",
    "network trash folder",
    "system volume information",
    "lost+found",
    "__macosx",
}
_PREVIEW_BUNDLES = (".lrdata", ".lrcat-data")
# In these, only the folder of originals holds the user's photos.
_PHOTO_BUNDLES = (
    ".photoslibrary",
    ".photolibrary",
    ".migratedphotolibrary",
    ".aplibrary",
    ".lrlibrary",
)
_ORIGINALS = {"originals", "masters"}

_JUNCTION = 0xA0000003  # Windows's other kind of link to a folder
# How `os.fsencode` encodes a name. A call to it for each file would slow the walk.
_NAMES = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()


class File(NamedTuple):
    folder_key: bytes
    mount: bytes
    name: bytes

    @property
    def key(self) -> bytes:
        return self.folder_key + self.name

    @property
    def path(self) -> str:
        return from_key(self.key)


@dataclass
class Listing:
    """What one folder holds."""

    key: bytes
    mount: bytes  # where the drive, share or link that leads here is attached
    inode: int = 0
    pictures: dict[bytes, StampValues] = field(default_factory=dict)
    links: set[bytes] = field(default_factory=set)  # the names that are links, of any kind
    sidecars: dict[str, SidecarState] = field(default_factory=dict)
    # Names that are there but cannot be looked at, each with the error if there was one.
    unread: dict[bytes, OSError | None] = field(default_factory=dict)
    error: OSError | None = None  # why the folder itself could not be read
    empty: bool = True


def is_managed(path: str) -> bool:
    """Whether a file belongs to another program's library, which breaks if the file is deleted."""
    return any(part.lower().endswith(_PHOTO_BUNDLES) for part in Path(path).parts)


def is_there(key: bytes) -> bool:
    """Whether a folder can be listed, and is no bare mount point."""
    try:
        with os.scandir(from_key(key)) as entries:
            return any(not _is_passed_over(entry.name) for entry in entries)
    except OSError:
        return False


def _is_passed_over(name: str) -> bool:
    return name.startswith(".") or name.lower() in _PASSED_OVER


def _is_hidden(status: os.stat_result) -> bool:
    return bool(
        getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
        or getattr(status, "st_flags", 0) & stat.UF_HIDDEN
    )


def walk(tops: Sequence[bytes], scope: Scope) -> Iterator[Listing]:
    """List each folder at or below `tops` once. Links come last, so that real names win."""
    return _Walk(tops, scope).listings()


class _Walk:
    def __init__(self, tops: Sequence[bytes], scope: Scope) -> None:
        self._scope = scope
        # Each folder to list, with its parent's mount and device.
        self._waiting: deque[tuple[bytes, bytes, int | None]] = deque(
            (top, _mount_of(top), None) for top in sorted(tops)
        )
        self._seen: set[bytes] = set()

    def listings(self) -> Iterator[Listing]:
        while self._waiting:
            key, mount, parent_device = self._waiting.popleft()
            listing = Listing(key, mount)
            try:
                real = folder_key(os.path.realpath(from_key(key)))
                if real in self._seen or not self._scope.covers(key):
                    continue
                self._seen.add(real)
                status = os.stat(from_key(key))
                device, listing.inode = status.st_dev, Stamp.of(status).inode
                if parent_device not in (None, device):
                    listing.mount = key
                self._list(listing, device)
            except OSError as error:
                listing = Listing(key, mount, error=error)
            yield listing

    def _list(self, listing: Listing, device: int) -> None:
        folder, below = from_key(listing.key), []
        in_bundle = folder.lower().endswith(_PHOTO_BUNDLES)
        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name
                if _is_passed_over(name):
                    if name.endswith(".icloud"):  # iCloud's stand-in for a file that it took away
                        listing.unread[os.fsencode(name[1:].removesuffix(".icloud"))] = None
                    continue
                listing.empty = False
                try:
                    if entry.is_symlink():
                        listing.links.add(name.encode(*_NAMES))
                    if entry.is_dir():
                        if not in_bundle or name.lower() in _ORIGINALS:
                            below.append(entry)
                    elif images.is_picture_name(name) and not in_bundle:
                        _note_picture(listing, entry)
                    else:
                        note_sidecar(listing.sidecars, entry)
                except OSError as error:
                    _note_error(listing, entry, error)
        for entry in sorted(below, key=lambda entry: entry.name, reverse=True):
            self._descend(listing, entry, device)

    def _descend(self, listing: Listing, entry: os.DirEntry[str], device: int) -> None:
        key = listing.key + os.fsencode(entry.name) + b"/"
        if entry.name.lower().endswith(_PREVIEW_BUNDLES):
            return
        try:
            status = entry.stat(follow_symlinks=False)
        except OSError as error:
            _note_error(listing, entry, error)
            return
        if _is_hidden(status):
            return
        if not (entry.is_symlink() or getattr(status, "st_reparse_tag", 0) == _JUNCTION):
            self._waiting.appendleft((key, listing.mount, device))
            return
        target = folder_key(os.path.realpath(from_key(key)))
        leads_back = any(inside.startswith(target) for inside in (*self._scope.roots, listing.key))
        if not (leads_back or target.startswith(self._scope.roots + self._scope.exclusions)):
            self._waiting.append((key, key, None))


def _note_picture(listing: Listing, entry: os.DirEntry[str]) -> None:
    status, name = entry.stat(), entry.name.encode(*_NAMES)
    if images.is_placeholder(status):
        listing.unread[name] = None
    elif stat.S_ISREG(status.st_mode) and not _is_hidden(status):
        listing.pictures[name] = stamp_values(status)


def _note_error(listing: Listing, entry: os.DirEntry[str], error: OSError) -> None:
    # A link that leads nowhere is no picture; nor is a file that went while we looked.
    if not (isinstance(error, FileNotFoundError) or os.path.islink(entry.path)):
        listing.unread[os.fsencode(entry.name)] = error


def _mount_of(key: bytes) -> bytes:
    folder = Path(from_key(key))
    return folder_key(next(filter(os.path.ismount, [folder, *folder.parents]), folder.anchor))
