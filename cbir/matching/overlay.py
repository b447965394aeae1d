"""Two pictures laid over each other, and slid and stretched until they coincide."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from cbir.descriptors.planes import blurred, plane, slopes
from cbir.measures.base import Array


class _Round(NamedTuple):
    side: int  # at which the pictures are fitted
    steepness: int  # with which the parts that disagree are discounted
    needed: float  # the correlation to go on with; unrelated pictures stay below it


# In the first, a rough box is off by a pixel or two, which is as far as the method reaches.
_ROUNDS = _Round(24, 1, 0.35), _Round(48, 2, 0.5), _Round(96, 2, 0.5)
_MOST_STEPS = 4  # of a round; a true copy settles in fewer
_LONGEST_STEP = 2  # pixels; slopes say nothing about places further off
_SETTLED = 0.3  # pixels; the step after so short a one is too small to matter
_EXACT_CORRELATION, _EXACT_SHIFT = 0.97, 0.04  # as for most copies that are not cropped
_SMALLEST_OVERLAP = 0.08  # of either picture; a fit that ends below it has slid off
_INSET = 0.6  # pixels by which the resizing filter reaches past its box, and would draw in a border
_FINEST, _NEARBY = 0.7, 2.5  # pixels of blur; detail lies between noise and changes of tone
_USUAL_ERROR = 0.2  # squared, at even contrast; parts that agree better count for no more


class Overlay:
    """`box` is the other picture's left, top, right and bottom, where the query's are 0 and 1."""

    def __init__(self, query: Image.Image, other: Image.Image, box: Array) -> None:
        self._images = query, other
        self._move(box.reshape(2, 2))

    def _move(self, corners: Array) -> None:
        self._corners = corners
        shared = corners.clip(0, 1)
        # The corners of what both show, as fractions of each.
        self._parts = shared, ((shared - corners[0]) / (corners[1] - corners[0])).clip(0, 1)

    @property
    def box(self) -> Array:
        return self._corners.ravel()

    @property
    def share(self) -> float:
        """How much of the wider view the two have in common."""
        return min(float((part[1] - part[0]).clip(0).prod()) for part in self._parts)

    @property
    def resolution(self) -> Array:
        """The width and height of the common part in the picture that has fewer pixels for it."""
        pairs = zip(self._images, self._parts, strict=True)
        return np.asarray(np.minimum(*[(part[1] - part[0]) * image.size for image, part in pairs]))

    def planes(self, width: int, height: int) -> Array:
        """The common part of both, as float32 of shape (2, height, width)."""
        planes = []
        for image, (start, end) in zip(self._images, self._parts, strict=True):
            inset = (end - start) / (width, height) * _INSET
            corners = np.array([start + inset, end - inset]) * image.size
            planes.append(plane(image, (width, height), (*corners.flat,)))
        return np.stack(planes)

    def fit(self, rough: bool) -> bool:
        """Align the two by Lucas and Kanade's method, coarse to fine; False if they are unlike."""
        for side, steepness, needed in _ROUNDS[0 if rough else 1 :]:
            for step in range(_MOST_STEPS):
                correlation, shifts = _misfit(self.planes(side, side), steepness)
                longest = np.abs(shifts).max()
                exact = correlation > _EXACT_CORRELATION and longest < _EXACT_SHIFT
                if exact and not (rough or step):
                    return True
                self._shift(shifts / side)
                if self.share < _SMALLEST_OVERLAP:
                    return False
                if longest < _SETTLED or (step and correlation < needed):
                    break
            if correlation < needed:
                return False
        return True

    def _shift(self, shifts: Array) -> None:
        """Move the other picture at the corners of the common part, by fractions of that part."""
        start, end = self._parts[0]
        scale = 1 + shifts[1] - shifts[0]
        self._move(start + shifts[0] * (end - start) + (self._corners - start) * scale)


def _misfit(planes: Array, steepness: int) -> tuple[float, Array]:
    """The planes' correlation, and the pixels by which to move the second one's corners."""
    side = planes.shape[-1]
    detail = blurred(planes, _FINEST) - blurred(planes, _NEARBY)
    # At even contrast, a caption's letters count for no more than the picture around them.
    first, second = detail / np.sqrt(blurred(detail**2, _NEARBY) + 1)
    correlation = np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + 1)
    error = second - first
    weights = 1 / (_USUAL_ERROR + blurred(error**2, _NEARBY)) ** steepness
    across, down = slopes(first + second) / 2
    far = (np.arange(side, dtype=np.float32) + 0.5) / side
    near = 1 - far
    effects = np.stack([across * near, down * near[:, None], across * far, down * far[:, None]])
    weighted = (effects * weights).reshape(4, -1)
    curvature = weighted @ effects.reshape(4, -1).T + np.eye(4)
    shifts = np.linalg.solve(curvature, weighted @ error.ravel())
    return float(correlation), shifts.clip(-_LONGEST_STEP, _LONGEST_STEP).reshape(2, 2)
