"""The geometry of the small plots; templates draw them as SVG."""

import colorsys
from collections.abc import Sequence
from typing import NamedTuple

from cbir.measures.rgb import BIN_COLORS

_VISIBLE_SHARE = 0.001


class Bar(NamedTuple):
    color: str
    share: float
    height: float  # from 0 to 1, on one scale for all histograms


def _rainbow_order(bin: int) -> tuple[int, float]:
    """Grays from dark to light, then each hue from dark to light."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*BIN_COLORS[bin] / 255)
    return round(hue * 12) % 12 if saturation else -1, lightness


def color_bars(histograms: Sequence[Sequence[float]]) -> list[list[Bar]]:
    """Each histogram's bars, over the same bins: those that any of them visibly uses."""
    most = [max(shares) for shares in zip(*histograms, strict=True)]
    bins = [bin for bin, share in enumerate(most) if share >= _VISIBLE_SHARE]
    bins.sort(key=_rainbow_order)
    colors = ["#" + bytes(BIN_COLORS[bin].astype("uint8")).hex() for bin in bins]
    tallest = max(most)
    return [
        [
            Bar(color, shares[bin], shares[bin] / tallest)
            for bin, color in zip(bins, colors, strict=True)
        ]
        for shares in histograms
    ]
