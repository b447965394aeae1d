"""From samples of any depth to Pillow's 8 bits. Its own conversion clips, which whitens a scan."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

_STRIP_PIXELS = 1 << 20
_BRIGHTEST_HIGHLIGHT = 16  # times white: floats beyond it are taken to count to 255 or more
_FULL_RANGE_FROM = 1 << 24  # no sensor gives more, so such integers fill their type


def strips(size: tuple[int, int]) -> Iterator[slice]:
    """A picture's rows, so few at a time that arithmetic on them needs little memory."""
    width, height = size
    rows = max(1, _STRIP_PIXELS // width)
    return (slice(top, min(top + rows, height)) for top in range(0, height, rows))


def white_level(samples: np.ndarray, bits: int) -> float:
    if samples.dtype.kind == "u" and bits <= 16:
        return float(2**bits - 1)
    # Floats, and signed or 32-bit integers, state no range.
    brightest = float(np.fmax.reduce(samples, axis=None))
    if samples.dtype.kind == "f" and not brightest >= _BRIGHTEST_HIGHLIGHT:
        return 1
    if samples.dtype.kind != "f" and brightest > _FULL_RANGE_FROM:
        return float(np.iinfo(samples.dtype).max)
    return next((white for white in (255, 65535) if brightest <= white), brightest)


def to_image(samples: np.ndarray, mode: str, white: float, gamma: float = 1) -> Image.Image:
    """An image from an array (rows, columns, channels). `gamma` encodes all but the opacity."""
    height, width, _ = samples.shape
    exponents = np.array([1 if band in "Aa" else 1 / gamma for band in mode], np.float32)
    image = Image.new(mode, (width, height))
    for rows in strips(image.size):
        strip = samples[rows]
        if strip.dtype == np.uint16 and white == 65535 and gamma == 1 and mode != "L":
            strip = (strip >> 8).astype(np.uint8)  # as Pillow reads the same pixels in a PNG
        elif strip.dtype != np.uint8 or white != 255 or gamma != 1:
            levels = np.nan_to_num(strip * np.float32(1 / white)).clip(0, 1)
            strip = (255 * (levels if gamma == 1 else levels**exponents)).round().astype(np.uint8)
        image.paste(Image.frombytes(mode, (width, len(strip)), strip.tobytes()), (0, rows.start))
    return image
