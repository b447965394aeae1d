"""Telling what resizing and compression do to a picture from any other change.

Those two leave small errors wherever there is detail. An edit leaves a large error in one place,
or a small one that leans the same way everywhere. All amounts are in gray levels, of 255.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image

from cbir.descriptors.planes import TURNS, plane, slopes, tiled, turned, turned_image
from cbir.measures.base import Array


class _Limit(NamedTuple):
    """A limit that grows with the pair's own noise."""

    base: float
    per_noise: float

    def at(self, noise: float) -> float:
        return self.base + self.per_noise * noise


_TILE = 12  # pixels: about one letter of small type
_WEIGHTS = 16  # the sum of those with which pictures are smoothed
_TURN_SQUARE = (64, 64)  # enough to tell the eight turns apart
_COARSER = 3  # at a third of their size, pictures lose most of their JPEG noise
_THUMBNAIL_SHIFT = 1 / _COARSER  # a HEIC's own thumbnail lies up to one of its pixels off
_ROUNDING = 0.25  # two decoders of one file differ by less
_BLANK = 10  # a picture with no more contrast than this in any tile shows nothing to go by
_NOISE_OVER_DETAIL = 3  # past this, noise would hide any change to the detail
_CRISPNESS = 0.6  # the share of the finest detail by which programs' resizing differs

# No tile's error may stand out from that of the others, nor pass a fixed worst.
_TILE_ERROR = _Limit(3, 2.2)  # here the noise is the usual error of a tile with corners
_TILE_ERROR_PER_CONTRAST = 0.03  # JPEG rings around strong edges
_STRONGEST_CORNERS = 0.995  # a quantile; tiles with a third of that count as having corners
_WORST_IN_PHOTO = 36
# A 6 for an 8 in 11-pixel type leaves 33 at full size and 15 at half. Below that it is lost.
_WORST_IN_TEXT = 26
_SMALLEST_TEXT_SCALE = 0.45
_READABLE_SIDE = 1400  # a page at 120 dpi, however fine the scan was

# Retouching is measured on cells of 6 pixels, in which noise cancels, and on patches of 4 cells.
_CELL, _PATCH = 6, 4
_BRIGHTNESS = _Limit(0.9, 0.2)  # under 1%
_CONTRAST = _Limit(0.02, 0.006)  # as a share
# JPEG keeps color more coarsely than brightness, even at its best.
_SATURATION = _Limit(0.04, 0.02)  # as a share
_FAINT_COLOR = _Limit(2, 1.5)  # has no saturation to measure
_PATCH_ERROR = _Limit(5, 1.5)
_CELL_ERROR = _Limit(30, 4)

_MOVED = 0.3  # of the errors' energy; shifts explain a few hundredths of JPEG noise by chance
_LEAST_ENERGY = 0.05  # keeps rounding alone from passing for movement


def nearest_turn(first: Image.Image, second: Image.Image) -> tuple[float, int]:
    """How far apart two thumbnails are when the second is turned to fit best, and that turn."""
    one, other = (plane(image.convert("L"), _TURN_SQUARE) for image in (first, second))
    return min((float(np.square(one - turned(other, turn)).sum()), turn) for turn in TURNS)


def matching_turn(first: Image.Image, second: Image.Image) -> int | None:
    """The turn that makes the second thumbnail like the first, if one does."""
    _, turn = nearest_turn(first, second)
    first, second = first.convert("L"), turned_image(second.convert("L"), turn)
    width, height = (max(side // _COARSER, 1) for side in min(first.size, second.size))
    one, other = plane(first, (width, height)), plane(second, (width, height))
    errors = np.abs(one - other) - _THUMBNAIL_SHIFT * np.abs(slopes(one + other) / 2).sum(axis=0)
    return turn if errors.max() <= _WORST_IN_PHOTO else None


class Difference:
    """Of two RGB pictures of one size."""

    def __init__(self, first: Image.Image, second: Image.Image) -> None:
        self._images = first, second
        # Whole numbers are quicker, and stay exact: 16 times 255, for two pictures, fits.
        one, other = (_weighted(np.asarray(image.convert("L"), np.int16)) for image in self._images)
        self._mean = np.divide(one + other, 2 * _WEIGHTS, dtype=np.float32)
        self._errors = np.divide(one - other, _WEIGHTS, dtype=np.float32)
        detail = self._mean - _weighted(self._mean) / _WEIGHTS
        self._errors -= np.clip(slope(self._errors, detail), -_CRISPNESS, _CRISPNESS) * detail
        self._noise, self._detail = _deviation(self._errors), _deviation(detail)

    def is_rounding(self) -> bool:
        """Whether the pixels are equal but for the rounding of two decoders."""
        return self._noise < _ROUNDING

    def is_noise(self, page: bool, scale: float) -> bool:
        """Whether compression alone can be behind it. `scale` is of the larger file."""
        if min(self._mean.shape) < 2 * _TILE:
            return False
        if page and scale < _SMALLEST_TEXT_SCALE and max(self._mean.shape) < _READABLE_SIDE:
            return False
        return (
            self._noise < _NOISE_OVER_DETAIL * self._detail
            and self._is_even(_WORST_IN_TEXT * max(scale, 0.5) if page else _WORST_IN_PHOTO)
            and not self._is_retouched()
        )

    def has_moved(self) -> bool:
        """Whether shifts of a fraction of a pixel explain the errors, as between two shots."""
        explained = sum(
            (_tiled(np.add, self._errors * slopes) ** 2 / (_tiled(np.add, slopes**2) + 1)).sum()
            for slopes in np.gradient(self._mean)
        )
        return bool(explained > _MOVED * self._errors.size * (self._noise**2 + _LEAST_ENERGY))

    def shift(self) -> float:
        """By how many pixels the whole of one lies beside the other, if by less than about one."""
        down, across = (slope(self._errors, slopes) for slopes in np.gradient(self._mean))
        return float(np.hypot(down, across))

    def _is_even(self, worst: float) -> bool:
        peaks = _tiled(np.maximum, np.abs(self._errors))
        contrasts = _tiled(np.maximum, self._mean) - _tiled(np.minimum, self._mean)
        if contrasts.max() <= _BLANK:
            return False
        # Straight edges compress without loss, so the usual error is taken at corners.
        corners = _tiled(np.maximum, np.abs(np.gradient(np.gradient(self._mean, axis=0), axis=1)))
        usual = float(np.median(peaks[corners >= np.quantile(corners, _STRONGEST_CORNERS) / 3]))
        allowed = _TILE_ERROR.at(usual) + _TILE_ERROR_PER_CONTRAST * contrasts
        return bool((peaks <= np.minimum(allowed, worst)).all())

    def _is_retouched(self) -> bool:
        """Whether brightness, contrast or color has changed, overall or in one place."""
        one, other = (np.asarray(image.reduce(_CELL), np.float32) for image in self._images)
        errors, mean, noise = one - other, (one + other) / 2, self._noise
        color = mean - mean.mean(axis=2, keepdims=True)
        patches = _tiled(np.add, errors.transpose(2, 0, 1), _PATCH) / _PATCH**2
        return bool(
            abs(self._errors.mean()) > _BRIGHTNESS.at(noise)
            or abs(slope(errors, mean - mean.mean(axis=(0, 1)))) > _CONTRAST.at(noise)
            or abs(slope(errors, color, _FAINT_COLOR.at(noise))) > _SATURATION.at(noise)
            or np.abs(patches).max() > _PATCH_ERROR.at(noise)
            or np.abs(errors).max() > _CELL_ERROR.at(noise)
        )


def slope(values: Array, against: Array, faint: float = 0.5) -> float:
    """By least squares, drawn towards zero if `against` is no more than faint."""
    return float(np.vdot(values, against) / (np.vdot(against, against) + against.size * faint**2))


def _tiled(reduce: np.ufunc, planes: Array, side: int = _TILE) -> Array:
    """`tiled`, with the last rows and columns too: a page number sits there."""
    rest = [(0, 0)] * (planes.ndim - 2) + [(0, -length % side) for length in planes.shape[-2:]]
    return tiled(reduce, np.pad(planes, rest, "symmetric"), side)


def _deviation(values: Array) -> float:
    """As `std`, without its two copies of the values."""
    return float(np.sqrt(max(np.vdot(values, values) / values.size - values.mean() ** 2, 0)))


def _weighted(pixels: Array) -> Array:
    """Sums by [1 2 1] both ways, which quiet JPEG's noise more than they do a stroke."""
    pixels = np.pad(pixels, 1, "edge")
    for _ in range(2):
        pixels = pixels[1:] + pixels[:-1]
        pixels = pixels[:, 1:] + pixels[:, :-1]
    return pixels
