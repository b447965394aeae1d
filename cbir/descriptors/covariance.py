"""How color, texture and place vary together across a picture: a region covariance."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from cbir.descriptors.base import WorkingImage
from cbir.descriptors.pyramid import pyramid
from cbir.measures.base import Array

_VARIANCE_FLOOR = 0.05  # less variance than this is noise, which the logarithm would magnify
_MEAN_WEIGHT = 0.3


def covariance(working: WorkingImage) -> Array:
    """The logarithm of the channels' covariance matrix (its upper triangle), then their means.

    Covariance matrices lie on a cone. Their logarithms can be compared as plain vectors.
    """
    values = channels(working)
    values = values.reshape(len(values), -1)
    means = values.mean(axis=1)
    values -= means[:, None]
    variances, axes = np.linalg.eigh(values @ values.T / values.shape[1])
    logarithm = (axes * np.log(variances + _VARIANCE_FLOOR)) @ axes.T
    return np.concatenate([logarithm[_upper_triangle(len(means))], _MEAN_WEIGHT * means])


def channels(working: WorkingImage) -> Array:
    """float32 (channel, height, width) at the coarsest level. A mirror image only mirrors them."""
    finest, middle, coarsest = working.shared(pyramid)
    # JPEG keeps little color at the finest level, so only luma is read there.
    texture = _luma_texture(finest)
    for level in (middle, coarsest):
        texture = np.concatenate([_halve(texture), _luma_texture(level), _color_edges(level)])
    return np.concatenate([_color(coarsest), _place(*coarsest.shape[1:]), texture])


def _color(level: Array) -> Array:
    """Luma, its distance from mid-gray, and how far the color leans toward each of six hues."""
    luma, blue, red = level.astype(np.float32) - 128
    leanings = np.stack([blue, red, 0.7 * (blue + red)])
    hues = _compress(np.maximum(np.concatenate([leanings, -leanings]), 0))
    return np.concatenate([[luma / 24, np.abs(luma) / 24], hues])


def _luma_texture(level: Array) -> Array:
    luma = _padded(level[0])
    left, right, above, below = luma[1:-1, :-2], luma[1:-1, 2:], luma[:-2, 1:-1], luma[2:, 1:-1]
    sideways, downward = luma[:, 2:] - luma[:, :-2], below - above
    across, down = np.abs(sideways[1:-1]), np.abs(downward)
    slanted = np.minimum(across, down)
    hollow = (left + right + above + below - 4 * luma[1:-1, 1:-1]) >> 1
    dark_spot = np.maximum(hollow, 0)
    responses = [
        across - slanted,  # upright edges
        down - slanted,  # level edges
        slanted,
        dark_spot,
        dark_spot - hollow,  # bright spots
        np.abs(sideways[2:] - sideways[:-2]) >> 1,  # corners
        np.maximum(downward, 0),  # edges with the bright side below
    ]
    return _compress(responses)


def _color_edges(level: Array) -> Array:
    chroma = _padded(level[1:])
    across = np.abs(chroma[:, 1:-1, 2:] - chroma[:, 1:-1, :-2])
    down = np.abs(chroma[:, 2:, 1:-1] - chroma[:, :-2, 1:-1])
    return _compress((across + down).sum(axis=0, keepdims=True, dtype=np.int16))


@cache
def _place(height: int, width: int) -> Array:
    x, y = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
    return np.stack([4 * np.abs(x), 4 * np.abs(y), 2 * y], dtype=np.float32)


def _compress(responses: ArrayLike) -> Array:
    """√(1 + r), so that a few strong edges do not outweigh the rest of the picture."""
    values = np.array(responses, np.float32)
    values += 1
    return np.sqrt(values, out=values)


def _halve(planes: Array) -> Array:
    rows = planes[:, :-1:2] + planes[:, 1::2]
    return np.asarray((rows[:, :, :-1:2] + rows[:, :, 1::2]) * 0.25)


def _padded(planes: Array) -> Array:
    """As int16, with the outermost pixels repeated. `np.pad` takes several times as long."""
    tall = np.concatenate([planes[..., :1, :], planes, planes[..., -1:, :]], axis=-2)
    return np.concatenate([tall[..., :1], tall, tall[..., -1:]], axis=-1, dtype=np.int16)


@cache
def _upper_triangle(size: int) -> tuple[Array, ...]:
    return np.triu_indices(size)
