"""Does a file differ from its supposed source in one place, by more than compression explains?

Compression moves no coefficient by more than half a step, so what lies beyond is the block's
excess. Another program's way of resizing leaves some wherever there is detail. A retouch leaves
it in one place. Amounts are lengths of a block's 64 coefficients: 8 is one level in each pixel.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from cbir.matching.cosines import ACROSS, BLOCK, DOWN, coefficients, whole_blocks
from cbir.measures.base import Array

# The excess that a block may have is a sum. `benchmarks.duplicates_retouches` shows what these
# limits let through, and `benchmarks.duplicates_spares` what they hold back.
_PER_STEP = 0.4  # of the mean's step; some encoders drop a coefficient that is just past half
_TIMES_USUAL = 3.75  # times what the other blocks have for as much detail
_FEW_BLOCKS = 1000  # among more, the largest is larger by chance: it grows with their logarithm
_LEAK = 0.15  # for brightness, of the color's detail: clipping a pure color changes both
_COLOR_ROUNDING = 6  # for color, which is rounded once more

# What is usual is a high quantile in each part of the picture, and then a lower one among the
# parts. So a wide retouch, such as a smoothed face, does not raise its own limit.
_PARTS, _IN_A_PART, _AMONG_PARTS = 4, 0.97, 0.7  # the parts are so many each way
_GRAIN = 10  # is added to the detail, since noise leaves some excess even in plain blocks
_FREQUENCIES = (np.hypot(DOWN, ACROSS) / BLOCK).astype(np.float32)  # resizing alters the fine most
_BAND = 8 * BLOCK  # rows at a time, so that the arrays stay in the processor's cache


class _Blocks(NamedTuple):
    """Two figures for each block of a plane, as it lies."""

    excess: Array
    detail: Array

    def stands_out(self, steps: Array, allowance: Array | float) -> bool:
        """Whether any block has more excess than it may."""
        detail = self.detail + _GRAIN
        usual = _usual(self.excess / detail) * detail
        times = _TIMES_USUAL * max(math.log(detail.size, _FEW_BLOCKS), 1)
        return bool((self.excess > _PER_STEP * steps[0] + times * usual + allowance).any())


def is_retouched(
    file: Image.Image, source: Image.Image, remade: Image.Image, steps: Sequence[Array]
) -> bool:
    """The three have one size, and `remade` is the source, saved as the file was.

    `steps` are the file's, for brightness and then for color.
    """
    if remade.tobytes() == file.tobytes():
        return False
    pictures = file, source, remade
    brightness = _measured([picture.convert("L") for picture in pictures], steps[0])
    # JPEG keeps color at half the size, so one of its blocks covers four of brightness.
    _, *colors = zip(*(one.reduce(2).convert("YCbCr").split() for one in pictures), strict=True)
    blue, red = (_measured(planes, steps[1]) for planes in colors)
    color = _Blocks(*np.hypot(blue, red))
    rows, columns = brightness.detail.shape
    leak = _LEAK * color.detail.repeat(2, axis=0).repeat(2, axis=1)[:rows, :columns]
    return brightness.stands_out(steps[0], leak) or color.stands_out(steps[1], _COLOR_ROUNDING)


def _measured(planes: Sequence[Image.Image], steps: Array) -> _Blocks:
    # All three are filled up from the source, so that they do not differ past their edges.
    pixels = np.stack([whole_blocks(np.asarray(planes[1]))] * len(planes))
    for filled, plane in zip(pixels, planes, strict=True):
        filled[: plane.height, : plane.width] = plane
    height, width = pixels[0].shape
    excess, detail = [], []
    for top in range(0, height, _BAND):
        file, source, remade = (coefficients(plane[top : top + _BAND]) for plane in pixels)
        # Where pure colors, black or white are clipped, compression errs by more than half a step.
        explained = np.maximum(steps / 2, np.abs(remade - source))
        excess.append(_lengths(np.maximum(np.abs(file - source) - explained, 0)))
        detail.append(_lengths(source * _FREQUENCIES))
    return _Blocks(*(np.concatenate(one).reshape(-1, width // BLOCK) for one in (excess, detail)))


def _usual(values: Array) -> float:
    bands = np.array_split(values, _PARTS)
    parts = [part for band in bands for part in np.array_split(band, _PARTS, axis=1) if part.size]
    return float(np.quantile([np.quantile(part, _IN_A_PART) for part in parts], _AMONG_PARTS))


def _lengths(rows: Array) -> Array:
    return np.asarray(np.sqrt(np.vecdot(rows, rows)))
