"""Every file of a card or an old disk, so that a check passes over none in silence."""

import os

from cbir import images
from cbir.duplicates.records import CheckReport, Unmatched
from cbir.indexing import walk
from cbir.jobs import Progress
from cbir.paths import from_key
from cbir.store.folders import Scope

_VIDEOS = {
    *(".mov", ".mp4", ".m4v", ".avi", ".mts", ".m2ts", ".mpg", ".mpeg", ".mkv", ".webm", ".wmv"),
    *(".3gp", ".3g2", ".mod", ".tod", ".mxf", ".dv", ".insv", ".lrv", ".360", ".crm", ".braw"),
}


def pictures_to_check(key: bytes, report: CheckReport, progress: Progress) -> list[str]:
    """The pictures that a scan would take. Every other file goes into the report as skipped."""
    progress.begin("Listing the files")
    scanned: set[str] = set()
    for listing in walk.walk([key], Scope((key,), ())):
        scanned.update(from_key(listing.key + name) for name in listing.pictures)
        progress.advance(len(listing.pictures))

    def unreadable(error: OSError) -> None:
        reason = f"This folder cannot be read ({error.strerror})."
        report.skipped.append(Unmatched(error.filename, reason))

    pictures = []
    for folder, subfolders, names in os.walk(report.folder, onerror=unreadable):
        subfolders.sort()
        for path in (os.path.join(folder, name) for name in sorted(names)):
            if os.path.islink(path):
                reason = "This is a link to another file."
            elif path in scanned and _is_empty(path):
                reason = "The file is empty."
            elif path in scanned:
                pictures.append(path)
                continue
            elif os.path.splitext(path)[1].lower() in _VIDEOS:
                reason = "Videos are not checked."
                report.videos += 1
            elif images.is_picture_name(os.path.basename(path)):
                reason = "This picture is hidden, in a system's folder, or not on this machine."
            else:
                reason = "This is no picture."
            report.skipped.append(Unmatched(path, reason))
        progress.check()
    return pictures


def _is_empty(path: str) -> bool:
    try:
        return not os.path.getsize(path)
    except OSError:  # the check will say why it cannot be read
        return False
