"""The Gaussian pyramid that `pattern` and `look` both read."""

from PIL import Image

from cbir.descriptors.base import WorkingImage
from cbir.descriptors.planes import bands
from cbir.measures.base import Array

LEVELS = 3
# The longer side of the finest level, whatever the picture's size, so that a resized copy has the
# same patterns.
SIDE = 160
_SHORTEST_SIDE = 32  # a thinner picture is stretched, to leave whole blocks at the coarsest level


def pyramid(working: WorkingImage) -> list[Array]:
    """The levels, finest first, each as uint8 planes Y, Cb, Cr of shape (3, height, width)."""
    levels = [_at_working_size(working.image).convert("YCbCr")]
    while len(levels) < LEVELS:
        half = (levels[-1].width // 2, levels[-1].height // 2)
        # Pillow's bilinear filter at half size is the binomial kernel [1 3 3 1] / 8.
        levels.append(levels[-1].resize(half, Image.Resampling.BILINEAR))
    return list(map(bands, levels))


def _at_working_size(image: Image.Image) -> Image.Image:
    longer = max(image.size)
    if longer == 2 * SIDE and min(image.size) >= 2 * _SHORTEST_SIDE:
        return image.reduce(2)  # nearly every photo, at a fifth of the cost of `resize`
    width, height = (max(round(side * SIDE / longer), _SHORTEST_SIDE) for side in image.size)
    return image.resize((width, height), Image.Resampling.HAMMING)
