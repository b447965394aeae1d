"""What one version of a picture can hold that another lacks, and which of them is the better."""

from collections.abc import Iterable
from datetime import datetime
from enum import IntFlag, auto
from typing import NamedTuple, Self

from cbir.records import Photo

_BURST_SIZES = 1.1


class Advantage(IntFlag):
    """From the slightest to the weightiest, so that the larger number is the better version.

    Libraries store these numbers: after a change here, raise `strict.VERSION`.
    """

    UNPROVEN = auto()  # it may hold more: nothing shows that it was made from the other
    SMALL_PRINT = auto()  # a page, in which a changed digit could hide in the noise
    SPOT = auto()  # one place differs, so either of the two was retouched
    ORIENTATION = auto()
    APPENDIX = auto()  # bytes after the picture, such as a sound or a second picture
    TAGS = auto()  # any fact that has no name of its own here
    RATING = auto()
    CAPTION = auto()
    KEYWORDS = auto()
    POSITION = auto()
    LOSSLESS = auto()
    DATE = auto()
    CAMERA = auto()
    GAMUT = auto()
    DEPTH_MAP = auto()
    GAIN_MAP = auto()
    BITS = auto()
    SHARPNESS = auto()
    PIXELS = auto()
    SOURCE = auto()  # the other was made from it
    UNDAMAGED = auto()


NONE = Advantage(0)


class Comparison(NamedTuple):
    """Of two versions of one picture: what each holds that the other lacks."""

    first: Advantage
    second: Advantage

    def swapped(self) -> Self:
        return type(self)(self.second, self.first)


def are_two_shots(first: datetime | None, second: datetime | None) -> bool:
    """Whether two times of capture differ. Many programs drop the fraction of a second."""
    if not (first and second):
        return False
    if first.microsecond and second.microsecond:
        return first != second
    return first.replace(microsecond=0) != second.replace(microsecond=0)


def fit_one_burst(*file_sizes: int) -> bool:
    """Whether files are as near in size as shots from a tripod, which differ only by noise."""
    return max(file_sizes) < min(file_sizes) * _BURST_SIZES


def apparent_rank(photo: Photo) -> tuple[int, ...]:
    """A key that puts the better version first, by the advantages that show without its file."""
    pixels = photo.width * photo.height
    return photo.damaged, -pixels, photo.camera is None, photo.captured is None, photo.offline


def best_first(photos: Iterable[Photo]) -> list[Photo]:
    return sorted(photos, key=lambda photo: (apparent_rank(photo), photo.id))
