"""The last look at the disk before a file is named as a spare. People delete what is named."""

import os

from cbir import images
from cbir.duplicates.comparison import MUCH_LARGER, ONE_SITTING
from cbir.duplicates.records import Group, Spare, Spares
from cbir.errors import BadPicture
from cbir.indexing.walk import is_managed
from cbir.jobs import Progress
from cbir.records import Kind, Photo, Skipped

_LINE_BREAKS = frozenset("\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029")


def spares(groups: list[Group], progress: Progress) -> Spares:
    result = Spares([], [])
    progress.begin("Checking files", sum(len(group.photos) - 1 for group in groups))
    for group in groups:
        keeper, *others = group.photos
        fault = "is damaged" if keeper.damaged else _fault(keeper)
        for photo in others:
            reason = f"The copy to keep {fault}." if fault else _objection(photo, keeper)
            if reason:
                result.withheld.append(Skipped(photo.path, reason))
            else:
                kind: Kind = "identical" if photo.digest == keeper.digest else "same"
                result.spares.append(Spare(photo.path, keeper.path, kind, photo.size))
            progress.advance()
    return result


def _objection(photo: Photo, keeper: Photo) -> str | None:
    if not _LINE_BREAKS.isdisjoint(photo.path):
        return "Its path has a line break, so in a list it would read as two files. Rename it."
    if is_managed(photo.path):
        return "It is part of another program's photo library. Delete it in that program."
    if fault := _fault(photo):
        return f"It {fault}."
    try:
        own, kept = os.stat(photo.path), os.stat(keeper.path)
    except OSError:
        return "It went away, or the copy to keep did, while they were being checked."
    if os.path.samestat(own, kept) or _is_seen_twice(own, kept):
        return "It is the copy to keep, under another name."
    if advantage := _advantage(photo, keeper, older_by=kept.st_mtime_ns - own.st_mtime_ns):
        return f"It {advantage} than the copy to keep, and may be the original. Compare them."
    return None


def _is_seen_twice(one: os.stat_result, other: os.stat_result) -> bool:
    """One file through two mounts, as in a pool of disks. A copy has a change time of its own."""
    return (
        one.st_dev != other.st_dev
        and one.st_size == other.st_size
        and abs(one.st_ctime_ns - other.st_ctime_ns) < 1000
    )


def _advantage(photo: Photo, keeper: Photo, older_by: int) -> str | None:
    """A sign that a spare is the source of its keeper, which pixels alone cannot rule out."""
    if photo.width * photo.height > keeper.width * keeper.height:
        return "has more pixels"
    if photo.digest == keeper.digest or (keeper.camera and not photo.camera):
        return None
    if older_by > ONE_SITTING:
        return "is older"
    return "is a much larger file" if photo.size > keeper.size * MUCH_LARGER else None


def _fault(photo: Photo) -> str | None:
    """What is wrong with a file, as the rest of a sentence about it."""
    if os.path.islink(photo.path):
        return "is a link to another file"
    try:
        if images.file_digest(photo.path).hex() != photo.digest:
            return "has changed since it was indexed"
    except FileNotFoundError:
        return "is gone, or its drive is not connected"
    except (OSError, BadPicture):
        return "cannot be read"
    return None
