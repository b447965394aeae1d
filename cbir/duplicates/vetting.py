"""The last look at the disk before a file is named as a spare. People delete what is named."""

import os

from cbir import images
from cbir.duplicates.records import Group, Spare, Spares
from cbir.errors import BadPicture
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
    if fault := _fault(photo):
        return f"It {fault}."
    try:
        if os.path.samefile(photo.path, keeper.path):
            return "It is the copy to keep, under another name."
    except OSError:
        return "It went away, or the copy to keep did, while they were being checked."
    return None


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
