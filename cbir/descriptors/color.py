"""The normalized color histogram of Zachary and Iyengar, over 8×8×8 RGB bins."""

import numpy as np

from cbir.descriptors.base import Descriptor, WorkingImage
from cbir.measures import histogram_measures
from cbir.measures.base import Array
from cbir.measures.histograms import blend_histograms, normalize
from cbir.measures.rgb import BIN_COLORS, Quadratic, bin_of

# Most bins are empty and the others span four decades, so each level is four times the last.
_LEVELS = (1, 4, 16, 64, 256, 1024, 4096)


def histogram(working: WorkingImage) -> Array:
    """512 uint16 shares of `TOTAL`."""
    image = working.image
    planes = [np.frombuffer(image.tobytes("raw", band), np.uint8) for band in "RGB"]
    return normalize(np.bincount(bin_of(np.stack(planes)), minlength=len(BIN_COLORS)))


COLOR = Descriptor(
    name="color",
    version=1,
    dtype=np.uint16,
    describe=lambda working: working.shared(histogram),
    measures=histogram_measures("l1", _LEVELS, _LEVELS[1::2]) | {"quadratic": Quadratic},
    blend=blend_histograms,
)
