"""What depends on a file, and would be orphaned or broken if the file were deleted."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from enum import IntFlag, auto
from functools import cache
from sqlite3 import Connection

from cbir import images, metadata
from cbir.duplicates.labels import LabelReader
from cbir.images.formats import RAW_EXTENSIONS
from cbir.indexing import walk
from cbir.jobs import Progress
from cbir.paths import from_key
from cbir.store import duplicates, folders
from cbir.store.duplicates import Member


class Companion(IntFlag):
    """Libraries store these numbers, so a new one goes last."""

    VIDEO = auto()  # of a Live Photo
    SIDECAR = auto()  # XMP, AAE, Takeout's JSON, a voice memo: any other file named after it
    RAW_TWIN = auto()
    LINK = auto()
    PROGRAM = auto()  # another photo program, in whose library it lies
    ALBUM = auto()  # one of ours
    LABELS = auto()  # a star or a tag outside the file, which another of its group lacks


_SIDECAR_FOLDERS = {".comments", ".metadata", "nksc_param"}  # of gThumb, Geeqie and Nikon
_LIVE_VIDEOS = {".mov", ".mp4", ".m4v", ".mp"}
# Apple names a photo's edited version IMG_E1234, and the record of its edits IMG_O1234.
# Downloads from iCloud name its video IMG_1234_HEVC.
_APPLE_VARIANT = re.compile(r"(?<=^img_)[eo](?=\d)|_hevc$")
# A library that lost its bundle ending in a copy is known by its name, or by what it holds.
_LIBRARY_NAME = re.compile(r"(?:iphoto|aperture|photos|photo booth)[ -]library\b|.*\.cocatalog$")
_LIBRARY_FILES = {
    *("albumdata.xml", "aperture.aplib", "library.data", "library.iphoto", "library6.iphoto")
}
_ORIGINALS, _DATABASES = {"masters", "originals"}, {"database", "data.noindex"}


class CompanionFinder:
    """Looks at the disk as it is now. Making one walks all the library's folders, for links."""

    def __init__(self, db: Connection, progress: Progress) -> None:
        scope = folders.scope(db)
        self._in_albums = duplicates.in_albums(db)
        self._in_folder = cache(_in_folder)
        self._is_library = cache(self._is_in_library)
        self._labels = LabelReader()
        self._linked = set()
        progress.begin("Looking for links")
        for listing in walk.walk(scope.roots, scope):
            self._linked |= {
                os.path.realpath(from_key(listing.key + name)) for name in listing.links
            }
            progress.advance(len(listing.pictures))

    def noted(self, cluster: Sequence[Member]) -> list[Member]:
        """The files of one picture, each with the companions that it has now."""
        labels = [self._labels.of(file.path) for file in cluster]
        shared = set.intersection(*labels) if labels else set()
        return [
            file._replace(companions=self._of(file) | (0 if own == shared else Companion.LABELS))
            for file, own in zip(cluster, labels, strict=True)
        ]

    def _of(self, file: Member) -> Companion:
        folder, name = os.path.split(path := file.path)
        found = self._in_folder(folder).get(name, Companion(0))
        if self._linked and os.path.realpath(path) in self._linked:
            found |= Companion.LINK
        if file.id in self._in_albums:
            found |= Companion.ALBUM
        return found | Companion.PROGRAM if self._is_library(folder) else found

    def _is_in_library(self, folder: str) -> bool:
        parent, name = os.path.split(folder)
        if not name:
            return False
        names = {name.lower() for name in _names(folder)}
        return bool(
            walk.is_managed(folder)
            or _LIBRARY_NAME.match(name.lower())
            or names & _LIBRARY_FILES
            or (names & _ORIGINALS and names & _DATABASES)
            or self._is_library(parent)
        )


def _in_folder(folder: str) -> dict[str, Companion]:
    """The companions of each picture in a folder that has any."""
    names = _names(folder)
    for subfolder in [name for name in names if name.lower() in _SIDECAR_FOLDERS]:
        names += _names(os.path.join(folder, subfolder))
    found: dict[str, Companion] = defaultdict(lambda: Companion(0))
    for name in metadata.find_sidecars(names):
        found[name] |= Companion.SIDECAR
    # IMG_1.MOV is named after IMG_1, and IMG_1.JPG.pp3 after IMG_1.JPG. PXL_1.MP is a video
    # that has lent its whole name to PXL_1.MP.jpg.
    named_after = defaultdict(list)
    for name in names:
        named_after[_stem(name)].append(name)
        if _extension(name) == ".mp":
            named_after[name.lower()].append(name)
    for name in filter(images.is_picture_name, names):
        for other in named_after[_stem(name)] + named_after.get(name.lower(), []):
            if companion := other != name and _companion(name, other):
                found[name] |= companion
    return dict(found)


def _companion(picture: str, other: str) -> Companion | None:
    if not images.is_picture_name(other):
        return Companion.VIDEO if _extension(other) in _LIVE_VIDEOS else Companion.SIDECAR
    one_is_raw = (_extension(picture) in RAW_EXTENSIONS) != (_extension(other) in RAW_EXTENSIONS)
    return Companion.RAW_TWIN if one_is_raw else None


def _stem(name: str) -> str:
    return _APPLE_VARIANT.sub("", os.path.splitext(name)[0].lower())


def _extension(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:  # its files cannot be read either, and so are not exported
        return []
