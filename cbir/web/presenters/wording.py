"""Numbers, dates and the names of methods, in words for people."""

import math
import os
from datetime import datetime
from typing import NamedTuple

from cbir.text import counted


class Method(NamedTuple):
    label: str
    hint: str


METHODS = {
    "look": Method("Looks alike", "Photos with similar colors, textures and layout"),
    "subject": Method("Same subject", "Photos of the same kind of thing"),
    "color": Method("Same colors", "Photos with the same mix of colors"),
    "pattern": Method("Same texture", "Photos with the same visual patterns"),
    "copy": Method("Copies", "The same picture, even if resized, cropped or edited"),
}
HISTOGRAM_METHODS = ("color", "pattern")  # those with a choice of these measures:
MEASURES = {
    "l1": "L1 distance",
    "l2": "L2 (Euclidean) distance",
    "cosine": "Cosine angle",
    "quadratic": "Quadratic form",
    "entropy": "Entropy difference",
    "kld": "Kullback–Leibler divergence",
    "mre": "Maximum relative entropy",
    "nc": "Normalized correlation",
    "mi": "Mutual information",
    "nmi": "Normalized mutual information",
    "mid": "Mutual information distance",
}
KINDS = {"identical": "Identical file", "same": "Same picture"}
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

IN_BITS = {"entropy": "apart", "kld": "apart", "mre": "apart", "mid": "apart", "mi": "shared"}
_FARTHEST = {"l1": 2.0, "l2": math.sqrt(2), "cosine": math.pi / 2}  # for the others, 1


class Score(NamedTuple):
    short: str
    long: str


def score(measure: str, distance: float) -> Score:
    """A distance as a percentage of likeness, or in bits where a measure has no natural end."""
    if measure in IN_BITS:
        return Score(f"{abs(distance):.2f}", f"{abs(distance):.2f} bits {IN_BITS[measure]}")
    # Rounded down, so that 100% is kept for what cannot be told apart.
    percent = math.floor(100 * max(1 - distance / _FARTHEST.get(measure, 1), 0) + 1e-6)
    return Score(f"{percent}%", f"{percent}% alike")


def duration(seconds: float) -> str:
    if seconds < 55:
        return f"{max(math.ceil(seconds / 5) * 5, 5)} seconds"
    minutes = round(seconds / 60)
    return counted(minutes, "minute") if minutes < 90 else f"{minutes / 60:.1f} hours"


def day(taken: str) -> str:
    moment = datetime.fromisoformat(taken)
    return f"{moment.day} {moment:%b} {moment.year}"


def month(taken: str) -> str:
    moment = datetime.fromisoformat(taken)
    return f"{moment:%B} {moment.year}"


def last_part(path: str) -> str:
    return os.path.basename(path) or path  # a drive has no name but its path
