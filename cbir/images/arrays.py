"""Pictures that are given as NumPy arrays."""

import numpy as np
from PIL import Image

from cbir.errors import BadPicture
from cbir.images import limits, samples

_MODES = {1: "L", 3: "RGB", 4: "RGBA"}
_DARKEST = -0.25  # times white. A filter overshoots less; values centered for a model, more.


def to_pillow(array: np.ndarray) -> Image.Image:
    """Rows by columns, in gray or with the channels last, in the order RGBA."""
    pixels = array[:, :, None] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] not in _MODES or not pixels.size:
        raise BadPicture(
            f"An array of shape {array.shape} is no picture. "
            "Give height × width, with the channels (RGB or RGBA) last if it has any."
        )
    limits.admit_pixels((pixels.shape[1], pixels.shape[0]), memory=0)
    if pixels.dtype.kind in "buif":
        white = 1 if pixels.dtype == bool else samples.white_level(pixels, 8 * pixels.itemsize)
        if np.isfinite(white) and pixels.min() >= _DARKEST * white:  # NaN fails this too
            return samples.to_image(pixels, _MODES[pixels.shape[2]], white)
    raise BadPicture(
        f"This array of {array.dtype} is no picture. Give values from 0 to 255, or from 0 to 1."
    )
