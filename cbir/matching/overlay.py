"""Two pictures laid over each other, and slid and stretched until they coincide."""

import numpy as np
from PIL import Image

from cbir.descriptors.planes import blurred, plane, slopes
from cbir.measures.base import Array

# Each round: the side at which the pictures are fitted, how steeply the parts that disagree are
# discounted, and the correlation needed to go on.
_ROUNDS = ((24, 1, 0.35), (48, 2, 0.5), (96, 2, 0.5))
_SMALLEST_OVERLAP = 0.08  # of either picture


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
            # The filter reaches past its box, and would draw in a border.
            inset = (end - start) / (width, height) * 0.6
            corners = np.array([start + inset, end - inset]) * image.size
            planes.append(plane(image, (width, height), (*corners.flat,)))
        return np.stack(planes)

    def fit(self, rough: bool) -> bool:
        """Align the two by Lucas and Kanade's method, coarse to fine; False if they are unlike."""
        for side, steepness, needed in _ROUNDS[0 if rough else 1 :]:
            for step in range(4):
                correlation, shifts = _misfit(self.planes(side, side), steepness)
                if not (rough or step) and correlation > 0.97 and np.abs(shifts).max() < 0.04:
                    return True  # as good as exact, like most copies that are not cropped
                self._shift(shifts / side)
                if self.share < _SMALLEST_OVERLAP:
                    return False
                if np.abs(shifts).max() < 0.3 or (step and correlation < needed):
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
    detail = blurred(planes, 0.7) - blurred(planes, 2.5)
    # At even contrast, a caption's letters count for no more than the picture around them.
    first, second = detail / np.sqrt(blurred(detail**2, 2.5) + 1)
    correlation = np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + 1)
    error = second - first
    weights = 1 / (0.2 + blurred(error**2, 2.5)) ** steepness
    across, down = slopes(first + second) / 2
    far = (np.arange(side, dtype=np.float32) + 0.5) / side
    near = 1 - far
    effects = np.stack([across * near, down * near[:, None], across * far, down * far[:, None]])
    weighted = (effects * weights).reshape(4, -1)
    curvature = weighted @ effects.reshape(4, -1).T + np.eye(4)
    shifts = np.linalg.solve(curvature, weighted @ error.ravel())
    return float(correlation), shifts.clip(-2, 2).reshape(2, 2)
