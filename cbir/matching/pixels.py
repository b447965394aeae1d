"""Telling what resizing and compression do to a picture from any other change.

Those two leave small errors wherever there is detail. An edit leaves a large error in one place,
or a small one that leans the same way everywhere. All amounts are in gray levels, of 255.
"""

import numpy as np
from PIL import Image

from cbir.descriptors.planes import TURNS, plane, tiled, turned, turned_image
from cbir.measures.base import Array

_TILE = 12
_BLANK = 10  # a picture with no more contrast than this in any tile shows nothing to go by
_WORST_IN_PHOTO = 36
# A 6 for an 8 in 11-pixel type leaves 33 at full size and 15 at half. Below that it is lost.
_WORST_IN_TEXT = 26
_SMALLEST_TEXT_SCALE = 0.45
_READABLE_SIDE = 1400  # a page at 120 dpi, however fine the scan was


def matching_turn(first: Image.Image, second: Image.Image) -> int | None:
    """The turn that makes the second thumbnail like the first, if one does."""
    first, second = first.convert("L"), second.convert("L")
    squares = plane(first, (64, 64)), plane(second, (64, 64))
    turn = min(TURNS, key=lambda turn: np.abs(squares[0] - turned(squares[1], turn)).sum())
    second = turned_image(second, turn)
    width, height = (max(side // 3, 1) for side in min(first.size, second.size))
    errors = plane(first, (width, height)) - plane(second, (width, height))
    return turn if np.abs(errors).max() <= _WORST_IN_PHOTO else None


class Difference:
    """Of two RGB pictures, at the size of the second."""

    def __init__(self, first: Image.Image, second: Image.Image) -> None:
        self._resized = first.size != second.size
        if self._resized:
            first = first.resize(second.size, _likeliest_filter(first, second))
        self._images = first, second
        self._gray = first.convert("L")
        one, other = _smoothed(plane(self._gray)), _smoothed(plane(second.convert("L")))
        self._mean, self._errors = (one + other) / 2, one - other
        # Programs differ in how crisply they resize.
        self._detail = self._mean - _smoothed(self._mean)
        self._errors -= np.clip(_slope(self._errors, self._detail), -0.6, 0.6) * self._detail
        self._noise = float(self._errors.std())

    def is_rounding(self) -> bool:
        """Whether the pixels are equal but for the rounding of two decoders."""
        return self._noise < 0.25

    def is_noise(self, scale: float) -> bool:
        """Whether only resizing and compression are behind it. `scale` is of the larger file."""
        if min(self._mean.shape) < 2 * _TILE:
            return False
        return (
            self._noise < 3 * self._detail.std()
            and self._is_even(scale)
            and not self._is_retouched()
            and (self._resized or not self._has_moved())
        )

    def _is_even(self, scale: float) -> bool:
        peaks = _tiled(np.maximum, np.abs(self._errors))
        contrasts = _tiled(np.maximum, self._mean) - _tiled(np.minimum, self._mean)
        if contrasts.max() <= _BLANK:
            return False
        worst: float = _WORST_IN_PHOTO
        if self._is_paper(contrasts):
            if scale < _SMALLEST_TEXT_SCALE and max(self._mean.shape) < _READABLE_SIDE:
                return False
            worst = _WORST_IN_TEXT * max(scale, 0.5)
        # Straight edges compress without loss, so the usual error is taken at corners.
        corners = _tiled(np.maximum, np.abs(np.gradient(np.gradient(self._mean, axis=0), axis=1)))
        usual = np.median(peaks[corners >= np.quantile(corners, 0.995) / 3])
        return bool((peaks <= np.minimum(3 + 0.03 * contrasts + 2.2 * usual, worst)).all())

    def _is_paper(self, contrasts: Array) -> bool:
        """Whether most of it is a plain ground, as in a screenshot or a scan."""
        commonest = np.convolve(self._gray.histogram(), np.ones(13)).max() / self._mean.size
        return bool(max(commonest, (contrasts < 1).mean()) > 0.55)

    def _is_retouched(self) -> bool:
        """Whether brightness, contrast or color has changed, overall or in one place."""
        one, other = (np.asarray(image.reduce(6), np.float32) for image in self._images)
        errors, mean = one - other, (one + other) / 2
        color = mean - mean.mean(axis=2, keepdims=True)
        patches = _tiled(np.add, errors.transpose(2, 0, 1), 4) / 4**2
        # JPEG keeps color more coarsely than brightness, even at its best.
        return bool(
            abs(self._errors.mean()) > 0.9 + 0.2 * self._noise
            or abs(_slope(errors, mean - mean.mean(axis=(0, 1)))) > 0.02 + 0.006 * self._noise
            or abs(_slope(errors, color, faint=2 + 1.5 * self._noise)) > 0.04 + 0.02 * self._noise
            or np.abs(patches).max() > 5 + 1.5 * self._noise
            or np.abs(errors).max() > 30 + 4 * self._noise
        )

    def _has_moved(self) -> bool:
        """Whether shifts of a fraction of a pixel explain the errors, as between two shots."""
        explained = sum(
            (_tiled(np.add, self._errors * slopes) ** 2 / (_tiled(np.add, slopes**2) + 1)).sum()
            for slopes in np.gradient(self._mean)
        )
        return bool(explained > 0.3 * self._errors.size * (self._noise**2 + 0.05))


def is_enlargement(larger: Image.Image, smaller: Image.Image) -> bool:
    """Whether the larger has the smaller one's finest detail, and nothing finer."""
    larger, smaller = larger.convert("L"), smaller.convert("L")
    reduced = larger.resize(smaller.size, Image.Resampling.LANCZOS)
    finer = plane(larger) - plane(reduced.resize(larger.size, Image.Resampling.LANCZOS))
    own, theirs = (pixels - _smoothed(pixels) for pixels in map(plane, (reduced, smaller)))
    # If the larger is merely soft, the smaller one's finest detail is its own JPEG noise.
    shared = np.vdot(own, theirs) / (np.linalg.norm(own) * np.linalg.norm(theirs) + 1)
    # Enlarging and reducing again always costs a little of that detail.
    return bool(
        shared > 0.88 and finer.std() < 0.55 * own.std() and own.std() < 0.96 * theirs.std()
    )


def _likeliest_filter(larger: Image.Image, smaller: Image.Image) -> Image.Resampling:
    """The filter that best gives the smaller one's busiest strip from the larger."""
    gray, wanted = larger.convert("L"), plane(smaller.convert("L"))
    rows = min(2 * _TILE, len(wanted))
    busyness = np.abs(np.diff(wanted)).sum(axis=1)
    top = int(np.convolve(busyness, np.ones(rows), "valid").argmax())
    box = 0, top * gray.height / len(wanted), gray.width, (top + rows) * gray.height / len(wanted)

    def error(filter: Image.Resampling) -> float:
        strip = plane(gray.resize((smaller.width, rows), filter, box))
        return float(np.abs(strip - wanted[top : top + rows]).sum())

    return min(Image.Resampling, key=error)


def _slope(values: Array, against: Array, faint: float = 0.5) -> float:
    """By least squares, drawn towards zero if `against` is no more than faint."""
    return float(np.vdot(values, against) / (np.vdot(against, against) + against.size * faint**2))


def _tiled(reduce: np.ufunc, planes: Array, side: int = _TILE) -> Array:
    """`tiled`, with the last rows and columns too: a page number sits there."""
    spare = [(0, 0)] * (planes.ndim - 2) + [(0, -length % side) for length in planes.shape[-2:]]
    return tiled(reduce, np.pad(planes, spare, "symmetric"), side)


def _smoothed(pixels: Array) -> Array:
    """By [1 2 1] / 4 both ways, which quiets JPEG's noise more than it does a stroke."""
    pixels = np.pad(pixels, 1, "edge")
    for _ in range(2):
        pixels = pixels[1:] + pixels[:-1]
        pixels = pixels[:, 1:] + pixels[:, :-1]
    return pixels / 16
