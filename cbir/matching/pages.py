"""Telling screenshots and scans from photos. On a page, one small stroke can change the meaning."""

import numpy as np

from cbir.descriptors.planes import blurred, tiled
from cbir.measures.base import Array

PAGE_SIDE = 192  # the longer side at which the amounts below hold; all are in gray levels

_TILE = 6
_FINEST, _COARSEST = 0.7, 2  # pixels of blur; detail lies between noise and changes of tone
_GROUND_SPREAD = 5  # the ground of a page varies by no more than this
_LEAST_GROUND = 0.3  # of the picture
_FLAT = 1  # a tile with less contrast than this was drawn, not photographed
_DETAILED = 2  # a tile with more fine contrast than this shows something
_OFF_GROUND = 25  # a tile with no pixel this near the ground lies inside an object
_MOST_OBJECTS = 0.25  # of the detailed tiles


def detail(planes: Array) -> Array:
    return np.asarray(blurred(planes, _FINEST) - blurred(planes, _COARSEST))


def is_page(gray: Array) -> bool:
    """Whether a plane of about `PAGE_SIDE` shows strokes on a plain ground."""
    flat = tiled(np.maximum, gray, _TILE) - tiled(np.minimum, gray, _TILE) < _FLAT
    if flat.sum() > _LEAST_GROUND * flat.size:  # whatever else it shows, such as photos
        return True
    samples = gray[::2, ::2].astype(np.uint8).ravel()
    counts = np.convolve(np.bincount(samples, minlength=256), np.ones(_GROUND_SPREAD), "same")
    if counts.max() <= _LEAST_GROUND * samples.size:
        return False
    # Between letters the ground shows. Inside an object on a plain backdrop it does not.
    off_ground = tiled(np.minimum, np.abs(gray - counts.argmax()), _TILE) > _OFF_GROUND
    detailed = tiled(np.add, detail(gray) ** 2, _TILE) > (_DETAILED * _TILE) ** 2
    return bool((off_ground & detailed).sum() <= _MOST_OBJECTS * detailed.sum())
