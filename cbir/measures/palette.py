"""How much of a few wanted colors, in their wanted shares, a color histogram lacks."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array, Measure, Rows
from cbir.measures.columns import by_bin
from cbir.measures.histograms import TOTAL
from cbir.measures.rgb import BIN_COLORS, bin_of

# A bin counts for a color in full up to the first distance, and not at all past the second.
_SAME_SHADE, _OTHER_COLOR = 6.0, 17.0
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
    """1 − Σ √(w · min(w, f)), from 0 to 1, where w is a wanted share and f the picture's.

    Under the root, some of each color beats a lot of one. The query has a row for each color: red,
    green and blue from 0 to 255, and its share.
    """

    def __init__(self, query: Array) -> None:
        super().__init__(query)
        colors = query[:, :3].astype(np.uint8)
        apart = np.linalg.norm(_perceived(colors)[:, None] - _perceived_bins(), axis=2)
        nearness = np.clip((_OTHER_COLOR - apart) / (_OTHER_COLOR - _SAME_SHADE), 0, 1)
        nearness[np.arange(len(colors)), bin_of(colors.T)] = 1
        # A bin near two of the colors is shared between them, not counted twice.
        self._weights = nearness / np.maximum(nearness.sum(axis=0), 1) / TOTAL
        self._shares = query[:, 3] / query[:, 3].sum()

    def distances(self, vectors: Array) -> NDArray[np.float64]:
        found = np.sqrt(self._shares * np.minimum(vectors @ self._weights.T, self._shares))
        return np.asarray(np.maximum(1 - found.sum(axis=1), 0))

    def bounds(self, rows: Rows) -> NDArray[np.float32]:
        """With weights rounded up to quarters, bins of one weight are summed as integers."""
        columns = rows.derived(by_bin)
        lacking = np.ones(columns.shape[1], np.float32)
        for weights, share in zip(self._weights, self._shares.tolist(), strict=True):
            quarters = np.ceil(weights * (4 * TOTAL) - 1e-9)
            at_least, found = np.zeros(len(lacking), np.uint16), np.zeros_like(lacking)
            for weight in (4, 3, 2, 1):
                for near in np.flatnonzero(quarters == weight):
                    at_least += columns[near]
                found += at_least
            lacking -= np.sqrt(share * np.minimum(found / (4 * TOTAL), share))
        return lacking
