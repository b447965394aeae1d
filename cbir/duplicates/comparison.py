"""Whether two files hold the same picture, and which is the better one to keep."""

from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from PIL import Image, ImageChops

from cbir import images
from cbir.descriptors.planes import turned_image
from cbir.errors import BadPicture
from cbir.matching import pixels
from cbir.records import Photo
from cbir.store.duplicates import File

VERSION = 1  # raise it when `compare` changes: remembered verdicts are then dropped

# Pictures are halved until they fit. A 4K screenshot keeps half its size, and a page 150 dpi.
_MOST_PIXELS = 4_200_000
_NEARLY = 1.05  # sizes closer than this say nothing about quality
MUCH_LARGER = 1.3  # saving a picture again can add this much to its file
ONE_SITTING = 3600 * 10**9  # nanoseconds; files that were copied together differ in age by less


class Verdict(IntEnum):
    DIFFERENT = 0
    SAME = 1
    SAME_DETAIL = 2  # the same, and the larger one has no more detail than the smaller
    TURNED = 3  # the same, but turned or mirrored


class Original(NamedTuple):
    photo: Photo
    files: list[File]  # all that have its content, oldest first
    thumbnail: bytes

    @property
    def pixels(self) -> int:
        return self.photo.width * self.photo.height

    @property
    def side(self) -> int:
        return max(self.photo.width, self.photo.height)

    @property
    def has_exif(self) -> bool:
        return self.photo.captured is not None or self.photo.camera is not None


def compare(larger: Original, smaller: Original) -> Verdict:
    """Runs in a worker. Raises `OSError` or `BadPicture` if a file is not as it was indexed."""
    turn = pixels.matching_turn(
        *(images.open_thumbnail(one.thumbnail) for one in (larger, smaller))
    )
    if turn is None:
        return Verdict.DIFFERENT
    side = _side(smaller)
    first_side = _side(larger, at_least=side)
    first, second = images.decode(_read(larger), first_side), images.decode(_read(smaller), side)
    # Flattening loses the transparency, so neither can stand in for the other.
    if (first.alpha is None) != (second.alpha is None):
        return Verdict.DIFFERENT
    for one, other in zip(_views(first), _views(second), strict=True):
        difference = pixels.Difference(one, turned_image(other, turn))
        if not difference.is_noise(scale=side / larger.side):
            return Verdict.DIFFERENT
    if _may_be_two_shots(larger.photo, smaller.photo, turn) and not difference.is_rounding():
        return Verdict.DIFFERENT
    may_be_enlarged = (
        side == smaller.side < first_side / _NEARLY and larger.has_exif <= smaller.has_exif
    )
    if may_be_enlarged and pixels.is_enlargement(first.image, turned_image(second.image, turn)):
        return Verdict.SAME_DETAIL
    return Verdict.TURNED if turn else Verdict.SAME


def better(verdict: Verdict, larger: Original, smaller: Original) -> Original:
    """The one that is likelier to be the original. `vetting` steps in where the signs conflict."""
    # Some originals are as soft as an enlargement. But an enlargement is never the older file.
    if verdict is Verdict.SAME_DETAIL and larger.files[0].modified >= smaller.files[0].modified:
        return larger if smaller.photo.damaged > larger.photo.damaged else smaller

    def merits(one: Original, other: Original) -> tuple[int, ...]:
        return (
            not one.photo.damaged,
            one.pixels > other.pixels,
            one.photo.camera is not None,
            one.files[0].modified < other.files[0].modified - ONE_SITTING,
            one.photo.captured is not None,
            one.photo.format == "HEIF",  # phones write it, and its exports are larger
            verdict is not Verdict.TURNED and one.photo.size > other.photo.size * MUCH_LARGER,
            -one.files[0].modified,
        )

    return larger if merits(larger, smaller) >= merits(smaller, larger) else smaller


def _side(original: Original, at_least: int = 1) -> int:
    """The longer side at which to decode. Halves are what a JPEG decoder gives quickest."""
    side, area = original.side, original.pixels
    while area > _MOST_PIXELS and (half := (side + 1) // 2) >= at_least:
        side, area = half, area // 4
    return side


def _views(picture: images.Picture) -> Iterator[Image.Image]:
    """On white and, if it is transparent, on black, where its white parts show."""
    yield picture.image
    if picture.alpha:
        yield ImageChops.subtract(picture.image, ImageChops.invert(picture.alpha).convert("RGB"))


def _read(original: Original) -> bytes:
    for file in original.files:
        with suppress(OSError):
            if images.digest(data := images.read(file.path)).hex() == original.photo.digest:
                return data
    raise BadPicture("This file is gone or has changed. Index its folder again.")


def _may_be_two_shots(first: Photo, second: Photo, turn: int) -> bool:
    """From a tripod, two shots differ only by noise, as two copies do. Their EXIF tells."""
    if first.captured and second.captured and first.captured != second.captured:
        return True
    # A burst fits several shots into one second. They are alike in everything but their noise.
    return (
        first.camera is not None
        and not turn
        and (first.camera, first.format, first.width)
        == (second.camera, second.format, second.width)
        and max(first.size, second.size) < min(first.size, second.size) * _NEARLY**2
    )
