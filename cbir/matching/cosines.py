"""The cosine coefficients in which JPEG stores each block of 8×8 pixels."""

import numpy as np

from cbir.measures.base import Array

BLOCK = 8
# The frequency of each of a block's 64 coefficients. The first is its mean, times eight.
DOWN, ACROSS = np.divmod(np.arange(BLOCK**2), BLOCK)

_WAVES = np.cos(np.pi / BLOCK * np.outer(range(BLOCK), np.arange(BLOCK) + 0.5))
_WAVES /= np.linalg.norm(_WAVES, axis=1, keepdims=True)
_TRANSFORM = np.kron(_WAVES, _WAVES).T.astype(np.float32)


def coefficients(pixels: Array) -> Array:
    """From whole blocks of uint8 to float32, with a row of 64 for each block in reading order."""
    lines = np.ascontiguousarray(pixels).view(np.uint64)  # a block's line moves as one number
    blocks = lines.reshape(-1, BLOCK, lines.shape[1]).swapaxes(1, 2).copy().view(np.uint8)
    return np.asarray(blocks.reshape(-1, BLOCK**2).astype(np.float32) @ _TRANSFORM)


def whole_blocks(pixels: Array, side: int = BLOCK) -> Array:
    """With the last row and column repeated to fill their blocks, as JPEG does."""
    return np.pad(pixels, [(0, -length % side) for length in pixels.shape], "edge")
