"""Which versions of a picture show the most of it, and in color. Their thumbnails tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from PIL import Image

from cbir.descriptors.planes import area, cut_out, turned_image
from cbir.matching.confirmation import Copy
from cbir.measures.base import Array
from cbir.records import Photo

_SAME_VIEW = 0.03  # of the area; two alignments of one view differ by less
_PLAIN = 6  # gray levels by which a border or a caption's strip varies, for the ringing of JPEG
_SEAM = 2  # pixels of a thumbnail over which the edge of a border is blurred
_LEAST_PLAIN = 0.4  # of a frame; the letters of a caption or a page take the rest
_STEP = 0.3  # by which that share falls at its edge; less than all, for a white sky in a white one
_COLOR_SIDE = 24  # at this size, JPEG's noise leaves no color of its own
_FAINTEST_COLOR = 0.25  # levels; rounding gives a gray picture as much
_CLEAR_COLOR = 0.7  # levels; a sepia tone has less
_FADED = 1 / 3  # of the most colorful version; an original has more, even beside a vivid edit
_FINER = 1.2  # times the pixels, for which a version with a frame is worth having


@dataclass(eq=False)
class View:
    """A version, as it lies over the query."""

    photo: Photo
    copy: Copy
    thumbnail: Image.Image

    @cached_property
    def _image(self) -> Image.Image:
        return turned_image(self.thumbnail, self.copy.turn)

    @property
    def area(self) -> float:
        return float(area(self.copy.box))

    @property
    def density(self) -> float:
        """The pixels that it has for the query's area."""
        return self.photo.width * self.photo.height / self.area

    def _own(self, box: Array) -> Array:
        """Another version's box, as far as this one shows it, in fractions of this one."""
        start, end = self.copy.box.reshape(2, 2)
        return np.asarray((box.reshape(2, 2) - start) / (end - start)).clip(0, 1).ravel()

    def _beyond(self, other: "View") -> float:
        """The area of what it shows and the other does not, unless that is only a frame."""
        common = self._own(other.copy.box)
        share = 1 - float(area(common))
        if share < _SAME_VIEW:
            return 0
        gray = np.asarray(self._image.convert("L"))
        outside = np.ones(gray.shape, bool)
        left, top, right, bottom = np.rint(common * (self._image.size * 2)).astype(int)
        outside[top:bottom, left:right] = False
        plain = np.abs(gray - np.bincount(gray[outside], minlength=1).argmax()) <= _PLAIN
        # Across the other's edge, a plain sky goes on. A border or a strip does not.
        step = _share(plain, _rim(outside)) - _share(plain, _rim(~outside))
        is_frame = _share(plain, outside) > _LEAST_PLAIN and step > _STEP
        return 0 if is_frame else share * self.area

    def shows_more(self, other: "View") -> bool:
        return self._beyond(other) - other._beyond(self) > _SAME_VIEW * min(self.area, other.area)

    def color(self, box: Array) -> float:
        """In a box, the color that does not follow from the brightness, as a sepia tone would."""
        part = cut_out(self._image, self._own(box))
        small = part.resize((_COLOR_SIDE, _COLOR_SIDE), Image.Resampling.BOX).convert("YCbCr")
        pixels = np.asarray(small, float).reshape(-1, 3)
        curve = np.vander(pixels[:, 0] / 255, 4)
        return float((pixels[:, 1:] - curve @ np.linalg.lstsq(curve, pixels[:, 1:])[0]).std())


def fullest(views: Sequence[View]) -> list[View]:
    """Those that show the most; of them, those in color; and of them, those with nothing added."""
    widest = reduce(lambda best, view: view if view.shows_more(best) else best, views)
    views = [view for view in views if not widest.shows_more(view)]

    tightest = min(views, key=lambda view: view.area)
    colors = [view.color(tightest.copy.box) for view in views]
    enough = min(_FADED * max(colors), _CLEAR_COLOR) if max(colors) > _FAINTEST_COLOR else 0
    views = [view for view, color in zip(views, colors, strict=True) if color >= enough]

    least = min(view.area for view in views)
    bare = [view for view in views if view.area < least * (1 + _SAME_VIEW)]
    finest = max(view.density for view in bare)
    return [view for view in views if view in bare or view.density > _FINER * finest]


def _share(flags: Array, mask: Array) -> float:
    return float(flags[mask].sum() / max(mask.sum(), 1))


def _rim(mask: Array) -> Array:
    """The part of a mask that is beside its edge, but clear of the blur there."""
    seam = _widened(~mask)
    return np.asarray(_widened(seam) & ~seam)


def _widened(mask: Array) -> Array:
    """A mask, grown by the width of a seam."""
    padded = np.pad(mask, _SEAM)
    far = 2 * _SEAM
    rows = padded[far:] | padded[:-far] | padded[_SEAM:-_SEAM]
    return np.asarray(rows[:, far:] | rows[:, :-far] | rows[:, _SEAM:-_SEAM])
