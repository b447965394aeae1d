"""Whether two aligned pictures show the same detail, a caption aside. Amounts are gray levels."""

from functools import cached_property

import numpy as np

from cbir.descriptors.planes import blurred, runs, slopes, tiled
from cbir.matching.overlay import Overlay
from cbir.matching.pages import PAGE_SIDE, detail, is_page
from cbir.measures.base import Array

_TILE = 6  # pixels at `PAGE_SIDE`, where the thumbnails' own JPEG noise is mostly gone
_TEXT_SIDE, _TEXT_TILE = 320, 4  # single words need all that a thumbnail has
_FEWEST_ACROSS = 4  # tiles; the outermost ones do not count

_FAINTEST = 0.5  # less detail than this is the rounding of a blank or dark picture
_FEWEST_TILES = 12  # with any detail; fewer can agree by chance
# The correlation that is needed, by the strength of the detail: about what half size at JPEG
# quality 30 leaves of it. Only a hazy or night photo has the first strength.
_CORRELATION = {1.0: 0.55, 4.0: 0.82}
_DRIFT = 0.25  # pixels; between two shots, parallax and roll move some parts by more
# A smaller share had many places to match in, so faintness is no excuse. And a zoom lens can pass
# for a crop, so it gets only the drift that its noise explains, by the correlation.
_NEARLY_WHOLE = 0.8
_DRIFT_OF_PART = {0.94: _DRIFT, 0.985: 0.18}

_STRAY_TILES = 2  # may conflict, as under a small time stamp; someone who moved covers more
_NOISE = 3  # of detail that JPEG adds or removes anywhere
_RINGING, _NEARBY = 0.2, 0.7  # JPEG spreads this share of the detail within so many tiles
_OUTLIER = 2.5  # times the unexplained detail of a typical tile
# Fine text aliases, so many tiles match loosely. A changed word stands out from even those.
_STRONG, _LOOSE_TILES, _STANDS_OUT = 4, 8, 0.17
_UNLIKE_ON_PAGE, _UNLIKE_IN_PHOTO = 0.55, 0.7  # a tile that correlates less is always unlike
_ALIKE = 0.8  # and one that correlates more never is

_DARK, _LIGHT = 40, 200  # between these, no brightening has clipped anything
_BRIGHTENED = 1.08  # times as light; two encodings of a picture differ by far less

_MOST_CAPTIONS = 0.45  # of the height; a meme has one above and one below
_NARROWEST_CAPTION = 3  # tiles; it is also about twice as wide as high, as a person is not
_THIN = 1 / 6  # of the height; so thin a strip is a caption whatever its detail
_CAPTION_CONTRAST = 1.3  # times the detail that is there without it
_CAPTION_ON_PAGE = 2.5  # the same where another line of the page's own text could pass for one
_BOLD = 10  # the least detail of a caption on a page


def agreement(overlay: Overlay) -> float | None:
    """The correlation of their detail, or None unless they are the same picture."""
    tiles = _Tiles(overlay, PAGE_SIDE, _TILE)
    if tiles.distinct < _FEWEST_TILES:
        return None
    whole = overlay.share > _NEARLY_WHOLE
    if tiles.correlation < _limit(_CORRELATION, tiles.strength if whole else np.inf):
        return None
    if tiles.drift() > (_DRIFT if whole else _limit(_DRIFT_OF_PART, tiles.correlation)):
        return None
    page = all(map(is_page, tiles.planes))
    if tiles.conflicts(page) > _STRAY_TILES:
        return None
    if page and _Tiles(overlay, _TEXT_SIDE, _TEXT_TILE).conflicts(page):
        return None
    return tiles.correlation


def _limit(limits: dict[float, float], at: float) -> float:
    """On the straight line between two known limits, and level beyond them."""
    return float(np.interp(at, list(limits), list(limits.values())))


class _Tiles:
    """The detail of both pictures, compared in small squares."""

    def __init__(self, overlay: Overlay, side: int, tile: int) -> None:
        size = overlay.resolution
        counts = np.maximum(size * min(side / size.max(), 1) // tile, _FEWEST_ACROSS).astype(int)
        self._tile = tile
        self.planes = overlay.planes(*(counts * tile).tolist())
        self._detail = detail(self.planes)
        self._strengths = np.sqrt(self._means(self._detail**2)) + 1e-3
        products = self._means(self._detail[0] * self._detail[1])
        self._correlations = products / self._strengths.prod(axis=0)
        self._weaker = weaker = self._strengths.min(axis=0)
        self.distinct = int((weaker > _FAINTEST).sum())
        # The richer half, without the faint ones; but never none.
        self._detailed = weaker >= min(max(np.median(weaker), _FAINTEST), weaker.max())

    def _means(self, planes: Array) -> Array:
        return tiled(np.add, planes, self._tile) / self._tile**2

    def _typical(self, tiles: Array) -> float:
        return float(np.median(tiles[self._detailed]))

    @property
    def strength(self) -> float:
        return self._typical(self._weaker)

    @cached_property
    def correlation(self) -> float:
        return self._typical(self._correlations)

    def drift(self) -> float:
        """By how many pixels the detailed tiles lie beside each other, typically."""
        first, second = self._detail
        gradient = slopes(first + second) / 2
        gain = self._typical(self._strengths[0] / self._strengths[1])
        errors = (first - gain * second) / gain**0.5
        shifts = self._means(gradient * errors) / (self._means(gradient**2) + 1)
        return self._typical(np.hypot(*shifts))

    def conflicts(self, page: bool) -> int:
        """How many tiles have detail in one picture that the other lacks, captions aside."""
        conflicts = self._unexplained() & self._unlike(page) & ~self._burnt_out()
        # A border bleeds into the outermost tiles.
        conflicts[[0, -1]] = conflicts[:, [0, -1]] = False
        bands = runs(conflicts.sum(axis=1) > 0)
        captions = [rows for rows in bands if self._is_caption(conflicts, rows, page)]
        if sum(rows.stop - rows.start for rows in captions) <= _MOST_CAPTIONS * len(conflicts):
            for rows in captions:
                conflicts[rows] = False
        return int(conflicts.sum())

    def _unexplained(self) -> Array:
        """The tiles that differ by more than compression would make them."""
        rest = self._strengths.max(axis=0) * np.sqrt(1 - self._correlations.clip(0, 1) ** 2)
        noise = _NOISE + _RINGING * blurred(self._weaker, _NEARBY)
        return np.asarray(rest > np.maximum(noise, _OUTLIER * self._typical(rest)))

    def _unlike(self, page: bool) -> Array:
        loose = np.sort(self._correlations[self._weaker > _STRONG])[:_LOOSE_TILES].max(initial=0)
        limit = np.clip(loose - _STANDS_OUT, _UNLIKE_ON_PAGE if page else _UNLIKE_IN_PHOTO, _ALIKE)
        return np.asarray(self._correlations < limit)

    def _burnt_out(self) -> Array:
        """The tiles that have lost detail to white, if one picture is the other brightened."""
        darker, lighter = sorted(self._means(self.planes), key=np.sum)
        middling = (lighter > _DARK) & (lighter < _LIGHT)
        brightened = lighter[middling].sum() > _BRIGHTENED * darker[middling].sum()
        return np.asarray(brightened & (lighter > _LIGHT))

    def _is_caption(self, conflicts: Array, rows: slice, page: bool) -> bool:
        """A wide strip where one picture has much more detail (letters) or much less (a bar)."""
        band = conflicts[rows]
        if band.any(axis=0).sum() < max(2 * (len(band) - 1), _NARROWEST_CAPTION):
            return False
        first, second = self._strengths[:, rows][:, band]
        if not page:
            contrast = np.median(np.maximum(first / second, second / first))
            return bool(len(band) <= _THIN * len(conflicts) or contrast > _CAPTION_CONTRAST)
        weaker, stronger = sorted(np.quantile(one, 0.75) for one in (first, second))
        own_text = np.quantile(self._weaker[self._detailed], 0.9)
        return bool(stronger > max(_CAPTION_ON_PAGE * weaker, _CAPTION_CONTRAST * own_text, _BOLD))
