"""The normalized color histogram of Zachary and Iyengar, over 8×8×8 RGB bins."""

import numpy as np

from cbir.descriptors.base import Descriptor, WorkingImage
from cbir.measures.base import Array
from cbir.measures.histograms import normalize
from cbir.measures.rgb import BIN_COLORS


def histogram(working: WorkingImage) -> Array:
    """512 uint16 shares of `TOTAL`."""
    bins = np.frombuffer(working.image.tobytes("raw", "RGBX"), "<u4") & 0xE0E0E0
    # One product moves the three highest bits of red, green and blue side by side, to the top.
    bins *= 2**24 + 2**13 + 2**2
    bins >>= 23
    return normalize(np.bincount(bins, minlength=len(BIN_COLORS)))


def _describe(working: WorkingImage) -> Array:
    return working.shared(histogram)


DESCRIPTOR = Descriptor(version=1, dtype=np.uint16, describe=_describe)
