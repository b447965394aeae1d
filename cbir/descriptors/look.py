"""What a picture looks like: its colors, patterns and their covariance, as one direction."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cbir.descriptors import color, pattern
from cbir.descriptors.base import Descriptor, WorkingImage
from cbir.descriptors.covariance import covariance
from cbir.measures.base import Array
from cbir.measures.dense import quantize
from cbir.measures.histograms import TOTAL

SHIPPED_PROJECTION = Path(__file__).with_name("data") / "projection.npz"

DIMENSIONS = 256
STABLE_DIMENSIONS = 64  # the leading ones, which resizing, mirroring and turning hardly change


def features(working: WorkingImage) -> list[Array]:
    """The covariance, then the achromatic, chromatic and RGB histograms under square roots."""
    achromatic, chromatic = np.split(pattern.histograms(working), 2)
    histograms = (achromatic, chromatic, working.shared(color.histogram))
    return [covariance(working), *(np.sqrt(shares / np.float32(TOTAL)) for shares in histograms)]


def direction(working: WorkingImage) -> NDArray[np.int8]:
    center, projection = _projection()
    return quantize((np.concatenate(features(working)) - center) @ projection)


@cache
def _projection() -> tuple[Array, Array]:
    with np.load(SHIPPED_PROJECTION) as stored:
        return stored["center"], stored["projection"].astype(np.float32)


DESCRIPTOR = Descriptor(version=1, dtype=np.int8, describe=direction)
