"""Whether two aligned pictures show the same detail."""

import numpy as np

from cbir.descriptors.copy.overlay import Overlay
from cbir.descriptors.copy.planes import blurred, tiled
from cbir.measures.base import Array

_SIDE = 192
_TILE = 6


def agreement(overlay: Overlay) -> float | None:
    size = overlay.resolution
    width, height = (
        np.maximum(size * min(_SIDE / size.max(), 1), 4 * _TILE).astype(int) // _TILE * _TILE
    )
    planes = overlay.planes(int(width), int(height))
    first, second = blurred(planes, 0.7) - blurred(planes, 2)
    a, b, ab = tiled(np.add, np.stack([first**2, second**2, first * second]), _TILE) / _TILE**2
    correlation = ab / np.sqrt(a * b + 1e-6)
    detailed = np.minimum(a, b) > 1
    if detailed.sum() < 8:
        return None
    score = float(np.median(correlation[detailed]))
    return score if score > 0.85 else None
