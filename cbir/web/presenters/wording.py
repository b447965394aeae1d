"""Scores, dates and durations, in words for people."""

import math
import os
from datetime import datetime
from typing import NamedTuple

from cbir import periods
from cbir.methods.base import NamedMeasure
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


class Score(NamedTuple):
    short: str
    long: str


def score(measure: NamedMeasure, distance: float) -> Score:
    """A distance as a percentage of likeness, or in bits where a measure has no natural end."""
    if measure.bits:
        return Score(f"{abs(distance):.2f}", f"{abs(distance):.2f} bits {measure.bits}")
    # Rounded down, so that 100% is kept for what cannot be told apart.
    percent = math.floor(100 * max(1 - distance / measure.farthest, 0) + 1e-6)
    return Score(f"{percent}%", f"{percent}% alike")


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
