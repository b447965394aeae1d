"""The normalized color histogram of Zachary and Iyengar, over 8×8×8 RGB bins."""

import numpy as np

from cbir.descriptors.base import Descriptor, WorkingImage
from cbir.measures.base import Array
from cbir.measures.histograms import normalize
from cbir.measures.rgb import BIN_COLORS, bin_of


def histogram(working: WorkingImage) -> Array:
    """512 uint16 shares of `TOTAL`."""
    image = working.image
    planes = [np.frombuffer(image.tobytes("raw", band), np.uint8) for band in "RGB"]
    return normalize(np.bincount(bin_of(np.stack(planes)), minlength=len(BIN_COLORS)))


def _describe(working: WorkingImage) -> Array:
    return working.shared(histogram)


DESCRIPTOR = Descriptor(version=1, dtype=np.uint16, describe=_describe)
