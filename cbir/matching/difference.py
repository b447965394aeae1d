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
_NEAREST = Image.Resampling.NEAREST
_MOST_COLUMNS = 512  # enough to tell the busy rows from the plain ones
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


def matching_turn(first: Image.Image, second: Image.Image) -> int | None:
    """The turn that makes the second thumbnail like the first, if one does."""
    first, second = first.convert("L"), second.convert("L")
    squares = plane(first, _TURN_SQUARE), plane(second, _TURN_SQUARE)
    turn = min(TURNS, key=lambda turn: np.abs(squares[0] - turned(squares[1], turn)).sum())
    second = turned_image(second, turn)
    width, height = (max(side // _COARSER, 1) for side in min(first.size, second.size))
    one, other = plane(first, (width, height)), plane(second, (width, height))
    errors = np.abs(one - other) - _THUMBNAIL_SHIFT * np.abs(slopes(one + other) / 2).sum(axis=0)
    return turn if errors.max() <= _WORST_IN_PHOTO else None


def resized_like(source: Image.Image, target: Image.Image) -> Image.Image:
    """The source at the target's size, resized as the target seems to have been."""
    if source.size == target.size:
        return source
    resized = source.resize(target.size, likeliest_filter(source, target))
    # Dividing by a whole number pads an odd side, where resizing stretches it.
    factor = round(source.width / target.width)
    if factor > 1 and tuple(-(-side // factor) for side in source.size) == target.size:
        return min(resized, source.reduce(factor), key=lambda one: _coarse_error(one, target))
    return resized


def likeliest_filter(source: Image.Image, target: Image.Image) -> Image.Resampling:
    """The filter that best gives the target's busiest strip."""
    columns = target.resize((min(target.width, _MOST_COLUMNS), target.height), _NEAREST)
    busyness = np.abs(np.diff(plane(columns.convert("L")))).sum(axis=1)
    height = min(2 * _TILE, target.height)
    top = int(np.convolve(busyness, np.ones(height), "valid").argmax())
    rows = range(top, top + height)
    wanted = gray_strip(target, target.size, rows).astype(np.float32)
    return min(
        Image.Resampling,
        key=lambda filter: np.abs(gray_strip(source, target.size, rows, filter) - wanted).sum(),
    )


def gray_strip(
    image: Image.Image, size: tuple[int, int], rows: range, filter: Image.Resampling = _NEAREST
) -> Array:
    """These rows of the picture as it would be at that size, in uint8. The others cost nothing."""
    top, bottom = (row * image.height / size[1] for row in (rows.start, rows.stop))
    strip = image.resize((size[0], len(rows)), filter, (0, top, image.width, bottom))
    return np.asarray(strip.convert("L"))


def _coarse_error(first: Image.Image, second: Image.Image) -> float:
    """Without the finest detail, where hard compression would favor the softer picture."""
    one, other = (plane(image.convert("L").reduce(_COARSER)) for image in (first, second))
    return float(np.abs(one - other).sum())


class Difference:
    """Of two RGB pictures of one size."""

    def __init__(self, first: Image.Image, second: Image.Image) -> None:
        self._images = first, second
        one, other = (_smoothed(plane(image.convert("L"))) for image in self._images)
        self._mean, self._errors = (one + other) / 2, one - other
        self._detail = self._mean - _smoothed(self._mean)
        crispness = np.clip(slope(self._errors, self._detail), -_CRISPNESS, _CRISPNESS)
        self._errors -= crispness * self._detail
        self._noise = float(self._errors.std())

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
            self._noise < _NOISE_OVER_DETAIL * self._detail.std()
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


def _smoothed(pixels: Array) -> Array:
    """By [1 2 1] / 4 both ways, which quiets JPEG's noise more than it does a stroke."""
    pixels = np.pad(pixels, 1, "edge")
    for _ in range(2):
        pixels = pixels[1:] + pixels[:-1]
        pixels = pixels[:, 1:] + pixels[:, :-1]
    return pixels / 16
