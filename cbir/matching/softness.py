"""Whether a picture's pixels hold real detail, or were only made up by enlarging it."""

import numpy as np
from PIL import Image

from cbir.descriptors.planes import plane

_FINEST, _FINE = 0.8, 0.4  # a reduction to these sizes loses the finest detail, or all that is fine
# The finest detail as a share of the fine is about 0.43 in a photo, and 0.2 in an enlargement.
_SOFT = 0.3
_SOFTER = 0.75  # times that share in the other; sharpening the other gives no less than 0.82


def is_enlarged(larger: Image.Image, smaller: Image.Image) -> bool:
    """Whether the larger lacks the smaller one's finest detail, even when reduced to its size."""
    scale = max(smaller.size) / max(larger.size)
    own = _finest_share(_scaled(larger.convert("L"), scale))
    return own < min(_SOFT, _SOFTER * _finest_share(smaller.convert("L")))


def _finest_share(gray: Image.Image) -> float:
    finest, fine = (
        np.std(plane(gray) - plane(_scaled(gray, size).resize(gray.size, Image.Resampling.LANCZOS)))
        for size in (_FINEST, _FINE)
    )
    return float(finest / (fine + 1e-3))


def _scaled(gray: Image.Image, scale: float) -> Image.Image:
    width, height = (max(round(side * scale), 1) for side in gray.size)
    return gray.resize((width, height), Image.Resampling.LANCZOS)
