"""Figures, dates, durations and the names of folders, in words for people."""

import math
import os
from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate, pairwise
from pathlib import Path

from cbir import periods
from cbir.records import Photo
from cbir.text import counted

KINDS = {"identical": "Identical file", "same": "Same picture"}
DATE_SOURCES = {
    "sidecar": "From its XMP sidecar",
    "exif": "From its EXIF data",
    "xmp": "From its XMP data",
    "iptc": "From its IPTC data",
    "takeout": "From its Google Takeout file",
    "created": "When it was scanned or created",
    "gps": "From its GPS data",
    "name": "From its name",
    "saved": "When a program last saved it",
    "file": "The file's time: it has no date of its own",
}
SWATCHES = {
    "Red": "#d23b32",
    "Orange": "#ee8a2b",
    "Yellow": "#f0cf3c",
    "Green": "#4d9142",
    "Teal": "#2ba3a0",
    "Blue": "#3f7fd0",
    "Purple": "#8350b5",
    "Pink": "#ea86b4",
    "Brown": "#83593a",
    "White": "#f5f5f5",
    "Black": "#151515",
}


def distance(value: float) -> str:
    return f"{value:z.3f}"


def percentages(shares: Sequence[float]) -> list[int]:
    """Whole ones that add up to 100, for shares that add up to 1."""
    ends = [round(100 * end) for end in accumulate(shares, initial=0.0)]
    return [end - start for start, end in pairwise(ends)]


def duration(seconds: float) -> str:
    if seconds < 55:
        return f"{max(math.ceil(seconds / 5) * 5, 5)} seconds"
    minutes = round(seconds / 60)
    return counted(minutes, "minute") if minutes < 90 else f"{minutes / 60:.1f} hours"


def day(taken: str) -> str:
    moment = datetime.fromisoformat(taken)
    return f"{moment.day} {moment:%b} {moment.year}"


def days(after: str | None, before: str | None) -> str:
    if after and before:
        return day(after) if after == before else f"{day(after)} – {day(before)}"
    return f"From {day(after)}" if after else f"Until {day(before or '')}"


def taken(photo: Photo) -> str:
    """As much of a photo's date as is known."""
    if photo.date_precision == "second":
        return f"{day(photo.taken)}, {photo.taken[11:16]}"
    return day(photo.taken) if photo.date_precision == "day" else periods.label(period(photo))


def period(photo: Photo) -> str:
    """Its month or, if that is not known, its year."""
    return photo.taken[: 4 if photo.date_precision == "year" else 7]


def last_part(path: str) -> str:
    return os.path.basename(path) or path  # a drive has no name but its path


def distinct_names(*paths: str) -> list[str]:
    """The last parts of each path, as few as tell them all apart."""
    parts = [Path(path).parts for path in paths]
    for depth in range(1, max(map(len, parts))):
        if len({one[-depth:] for one in parts}) == len(parts):
            return [os.path.join(*one[-depth:]) for one in parts]
    return list(paths)
