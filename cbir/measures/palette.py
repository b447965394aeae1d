"""How much of a few wanted colors, in their wanted shares, a color histogram lacks."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array, Measure, Rows
from cbir.measures.columns import Columns
from cbir.measures.histograms import TOTAL
from cbir.measures.rgb import BIN_COLORS, bin_of

# A bin counts for a color in full up to the first distance, and not at all past the second.
_SAME_SHADE, _OTHER_COLOR = 6.0, 17.0
_ABSENT = 1e-8  # stands in for none of a color, so that the other colors still order such pictures
_SRGB_TO_WHITE_SCALED_XYZ = np.array(
    [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]]
)


def _perceived(colors: Array) -> Array:
    """CIELAB, with lightness discounted and chroma compressed as in DIN99, so shades lie close."""
    linear = (colors / 255) ** 2.2
    x, y, z = np.cbrt(linear @ _SRGB_TO_WHITE_SCALED_XYZ.T + 0.005).T
    a, b = 500 * (x - y), 200 * (y - z)
    chroma = 0.045 * np.hypot(a, b) + 1e-9
    compression = np.log1p(chroma) / chroma
    return np.stack([0.7 * 116 * y, a * compression, b * compression], axis=1)


@cache
def _perceived_bins() -> Array:
    return _perceived(BIN_COLORS)


class Palette(Measure):
    """1 − √H, from 0 to 1, where H is the harmonic mean of min(f / w, 1) over the colors.

    w is a color's wanted share and f the picture's. The scarcest color rules a harmonic mean, so
    no amount of one makes up for the lack of another. The query has a row for each color: red,
    green and blue from 0 to 255, and its share.
    """

    def __init__(self, query: Array) -> None:
        super().__init__(query)
        colors = query[:, :3].astype(np.uint8)
        apart = np.linalg.norm(_perceived(colors)[:, None] - _perceived_bins(), axis=2)
        nearness = np.clip((_OTHER_COLOR - apart) / (_OTHER_COLOR - _SAME_SHADE), 0, 1)
        # Squared and rounded, so that much of a distant shade does not pass for the color.
        nearness = np.rint(4 * nearness**2) / 4
        nearness[np.arange(len(colors)), bin_of(colors.T)] = 1
        # A bin near two of the colors is shared between them, not counted twice.
        self._weights = nearness / np.maximum(nearness.sum(axis=0), 1) / TOTAL
        self._shares = query[:, 3] / query[:, 3].sum()

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        return _lacking(self._weights @ vectors.T / self._shares[:, None])

    def bounds(self, rows: Rows) -> NDArray[np.float32]:
        """With weights rounded up to quarters, bins of one weight are summed as integers."""
        columns = rows.derived(Columns)
        found = np.zeros((len(self._shares), columns.rows), np.float32)
        for weights, of_color in zip(self._weights, found, strict=True):
            quarters = np.ceil(weights * (4 * TOTAL) - 1e-9)
            at_least = np.zeros(len(of_color), np.uint16)
            for weight in (4, 3, 2, 1):
                for near in np.flatnonzero(quarters == weight):
                    at_least += columns[near]
                of_color += at_least
        return _lacking(found / (4 * TOTAL * self._shares[:, None]).astype(np.float32))


def _lacking(ratios: Array) -> Array:
    """From f / w, with a row for each color and a column for each picture."""
    return np.asarray(1 - 1 / np.sqrt(np.mean(1 / np.clip(ratios, _ABSENT, 1), axis=0)))
