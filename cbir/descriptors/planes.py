"""Turning, blurring and tiling of planes: arrays whose last two axes are height and width."""

from functools import lru_cache

import numpy as np
from PIL import Image

from cbir.measures.base import Array

Box = tuple[float, float, float, float]

# The eight ways to turn and mirror a picture. Bit 0 of a turn flips left and right, bit 1 top and
# bottom, and bit 2 then swaps the axes.
TURNS = range(8)


def plane(gray: Image.Image, size: tuple[int, int] | None = None, box: Box | None = None) -> Array:
    """A gray picture as float32; with a size, the picture or a box of it resized to that."""
    return np.asarray(
        gray.resize(size, Image.Resampling.BILINEAR, box) if size else gray, np.float32
    )


def bands(image: Image.Image) -> Array:
    """A uint8 plane for each band. Transposing `np.asarray(image)` takes twice as long."""
    joined = b"".join(image.tobytes("raw", band) for band in image.getbands())
    return np.frombuffer(joined, np.uint8).reshape(-1, image.height, image.width)


def area(boxes: Box | Array) -> Array:
    left, top, right, bottom = np.asarray(boxes, float).T
    return np.asarray((right - left) * (bottom - top))


def cut_out(image: Image.Image, box: Box | Array) -> Image.Image:
    """The part in a box of fractions, and never less than a pixel."""
    left, top, right, bottom = np.rint(np.multiply(box, image.size * 2)).astype(int).tolist()
    left, top = min(left, image.width - 1), min(top, image.height - 1)
    return image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))


def swaps_axes(turn: int) -> bool:
    return turn >= 4


def turned(planes: Array, turn: int) -> Array:
    flipped = planes[..., :: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]
    return flipped.swapaxes(-1, -2) if swaps_axes(turn) else flipped


def turned_image(image: Image.Image, turn: int) -> Image.Image:
    steps = Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.FLIP_TOP_BOTTOM
    for bit, step in enumerate([*steps, Image.Transpose.TRANSPOSE]):
        if turn >> bit & 1:
            image = image.transpose(step)
    return image


def blurred(planes: Array, sigma: float) -> Array:
    """A Gaussian blur as two matrix products, which is the quickest for small planes."""
    height, width = planes.shape[-2:]
    return np.asarray(_gaussian(height, sigma) @ planes @ _gaussian(width, sigma).T)


@lru_cache(maxsize=64)
def _gaussian(length: int, sigma: float) -> Array:
    steps = np.arange(length, dtype=np.float32)
    offsets = np.abs(steps[:, None] - steps) / np.float32(sigma)
    # Cut off, because the far tails would be subnormal numbers, which are slow.
    weights = np.exp(-0.5 * np.minimum(offsets, 4) ** 2) * (offsets < 4)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def slopes(planes: Array) -> Array:
    """Central differences across and down, along a new first axis; zero at the edges."""
    both = np.zeros((2, *planes.shape), np.float32)
    np.subtract(planes[..., 2:], planes[..., :-2], out=both[0, ..., 1:-1])
    np.subtract(planes[..., 2:, :], planes[..., :-2, :], out=both[1, ..., 1:-1, :])
    return both / 2


def tiled(reduce: np.ufunc, planes: Array, side: int) -> Array:
    """One value for each whole square of `side` pixels; what is left at the edges is dropped."""
    *leading, height, width = planes.shape
    rows, columns = height // side, width // side
    whole = planes[..., : rows * side, : columns * side]
    strips = reduce.reduce(whole.reshape(*leading, rows, side, columns * side), axis=-2)
    return np.asarray(reduce.reduceat(strips, np.arange(columns) * side, axis=-1))


def runs(flags: Array) -> list[slice]:
    """The stretches of a line of booleans that are true."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
