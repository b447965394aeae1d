"""The last look at the disk before a file is named as a spare. People delete what is named."""

import os
from dataclasses import dataclass
from functools import cache

from cbir import images
from cbir.duplicates.identity import is_one_file
from cbir.duplicates.labels import label_files
from cbir.duplicates.reasons import sentence
from cbir.duplicates.records import Group, Spare, Spares
from cbir.errors import BadPicture
from cbir.indexing.stamp import Stamp
from cbir.jobs import Progress
from cbir.records import Kind, Photo, Skipped


@dataclass(frozen=True)
class CheckedSpares:
    """A list of spares, with what tells later whether it is still true."""

    kind: str | None
    result: Spares
    edition: int  # of the groups
    stamps: dict[str, Stamp | None]

    def files_are_unchanged(self) -> bool:
        return all(_stamp(path) == stamp for path, stamp in self.stamps.items())


def recheck(
    groups: list[Group], kind: str | None, edition: int, progress: Progress
) -> CheckedSpares:
    result = Spares([], [])
    stamps: dict[str, Stamp | None] = {}

    @cache
    def fault(path: str, digest: str) -> str | None:
        stamps[path] = _stamp(path)  # first, so that a change while reading shows
        return fault_on_disk(path, bytes.fromhex(digest))

    progress.begin("Checking files", sum(len(group.photos) for group in groups))
    for group in groups:
        by_id = {photo.id: photo for photo in group.photos}
        for photo, standing in group.files:
            if standing.mark == "spare" and standing.keeper:
                keeper = by_id[standing.keeper]
                faults = fault(photo.path, photo.digest), fault(keeper.path, keeper.digest)
                if reason := _objection(photo, keeper, *faults):
                    result.withheld.append(Skipped(photo.path, reason))
                else:
                    relation: Kind = "identical" if photo.digest == keeper.digest else "same"
                    result.spares.append(Spare(photo.path, keeper.path, relation, photo.size))
            elif standing.reasons and standing.keeper and not standing.chosen:
                result.withheld.append(Skipped(photo.path, sentence(standing.reasons)))
            progress.advance()
    # A folder's time changes when a companion turns up in it, but not when one is edited.
    beside = {os.path.dirname(spare.path) for spare in result.spares}
    beside |= {path for folder in beside for path in label_files(folder)}
    return CheckedSpares(kind, result, edition, stamps | {path: _stamp(path) for path in beside})


def fault_on_disk(path: str, digest: bytes) -> str | None:
    """What is wrong with a file, which is read whole, as the rest of a sentence."""
    if os.path.islink(path):
        return "is a link to another file"
    try:
        if images.file_digest(path) != digest:
            return "has changed since it was indexed"
    except FileNotFoundError:
        return "is gone, or its drive is not connected"
    except (OSError, BadPicture):
        return "cannot be read"
    return None


def _objection(photo: Photo, keeper: Photo, fault: str | None, of_keeper: str | None) -> str | None:
    if of_keeper:
        return f"The copy to keep {of_keeper}."
    if fault:
        return f"It {fault}."
    try:
        if is_one_file(os.stat(photo.path), os.stat(keeper.path)):
            return "It is the copy to keep, under another name."
    except OSError:
        return "It went away, or the copy to keep did, while they were being checked."
    return None


def _stamp(path: str) -> Stamp | None:
    try:
        return Stamp.of(os.lstat(path))
    except OSError:
        return None
