"""Whether two aligned pictures show the same detail, a caption aside. Amounts are gray levels."""

from functools import cached_property

import numpy as np

from cbir.descriptors.planes import blurred, slopes, tiled
from cbir.matching.overlay import Overlay
from cbir.matching.pages import PAGE_SIDE, is_page
from cbir.measures.base import Array

_SIDE, _TILE = PAGE_SIDE, 6
_TEXT_SIDE, _TEXT_TILE = 320, 4  # single words need all that a thumbnail has
_FAINTEST = 0.5  # less detail than this is the rounding of a blank or dark picture
_FEWEST_TILES = 12
_CORRELATION = 0.82  # about what half size at JPEG quality 30 leaves of a hazy photo
_DRIFT = 0.25  # pixels; between two shots, parallax and roll move some parts by more
_STRAY_TILES = 2


def agreement(overlay: Overlay) -> float | None:
    """The correlation of their detail, or None unless they are the same picture."""
    tiles = _Tiles(overlay, _SIDE, _TILE)
    if tiles.distinct < _FEWEST_TILES:
        return None
    if tiles.correlation < _CORRELATION or tiles.drift() > _DRIFT:
        return None
    page = all(map(is_page, tiles.planes))
    if tiles.conflicts(page) > _STRAY_TILES:
        return None
    if page and _Tiles(overlay, _TEXT_SIDE, _TEXT_TILE).conflicts(page):
        return None
    return tiles.correlation


class _Tiles:
    """The detail of both pictures, compared in small squares."""

    def __init__(self, overlay: Overlay, side: int, tile: int) -> None:
        size = overlay.resolution
        counts = np.maximum(size * min(side / size.max(), 1) // tile, 4).astype(int)
        self._tile = tile
        self.planes = overlay.planes(*(counts * tile).tolist())
        self._detail = blurred(self.planes, 0.7) - blurred(self.planes, 2)
        self._strengths = np.sqrt(self._means(self._detail**2)) + 1e-3
        products = self._means(self._detail[0] * self._detail[1])
        self.correlations = products / self._strengths.prod(axis=0)
        weaker = self._strengths.min(axis=0)
        self.distinct = int((weaker > _FAINTEST).sum())
        # The richer half, without the faint ones; but never none.
        self.detailed = weaker >= min(max(np.median(weaker), _FAINTEST), weaker.max())

    def _means(self, planes: Array) -> Array:
        return tiled(np.add, planes, self._tile) / self._tile**2

    @cached_property
    def correlation(self) -> float:
        return float(np.median(self.correlations[self.detailed]))

    def drift(self) -> float:
        """By how many pixels the detailed tiles lie beside each other, typically."""
        first, second = self._detail
        gradient = slopes(first + second) / 2
        gain = np.median((self._strengths[0] / self._strengths[1])[self.detailed])
        errors = (first - gain * second) / np.sqrt(gain)
        shifts = self._means(gradient * errors) / (self._means(gradient**2) + 1)
        return float(np.median(np.hypot(*shifts)[self.detailed]))

    def conflicts(self, page: bool) -> int:
        """How many tiles have detail in one picture that the other lacks, captions aside."""
        unexplained = self._strengths.max(axis=0) * np.sqrt(1 - self.correlations.clip(0, 1) ** 2)
        # JPEG rings around strong detail, so the tiles beside it are allowed more.
        ringing = 0.2 * blurred(self._strengths.min(axis=0), 0.7)
        allowed = np.maximum(3 + ringing, 2.5 * np.median(unexplained[self.detailed]))
        # Fine text aliases, so many tiles match loosely. A changed word stands out from them.
        loose = np.sort(self.correlations[self._strengths.min(axis=0) > 4])[:8].max(initial=0)
        worst = np.clip(loose - 0.17, 0.55 if page else 0.7, 0.8)
        conflicts = (unexplained > allowed) & (self.correlations < worst) & ~self._burnt_out()
        # A border bleeds into the outermost tiles.
        conflicts[[0, -1]] = conflicts[:, [0, -1]] = False
        captions = [rows for rows in _bands(conflicts) if self._is_caption(conflicts, rows, page)]
        if sum(rows.stop - rows.start for rows in captions) <= 0.45 * len(conflicts):
            for rows in captions:
                conflicts[rows] = False
        return int(conflicts.sum())

    def _burnt_out(self) -> Array:
        """The tiles that have lost detail to white, if one picture is the other brightened."""
        lights = self._means(self.planes)
        lighter = int(lights[1].sum() > lights[0].sum())
        middling = (lights[lighter] > 40) & (lights[lighter] < 200)
        brightened = lights[lighter, middling].sum() > 1.08 * lights[1 - lighter, middling].sum()
        return np.asarray(brightened & (lights[lighter] > 200))

    def _is_caption(self, conflicts: Array, rows: slice, page: bool) -> bool:
        """A wide strip where one picture has much more detail (letters) or much less (a bar)."""
        band = conflicts[rows]
        columns = np.flatnonzero(band.any(axis=0))
        first, second = self._strengths[:, rows][:, band]
        if len(columns) < max(2 * len(band) - 2, 3):
            return False
        if not page:
            thin = len(band) <= len(conflicts) / 6
            return bool(thin or np.median(np.abs(np.log(first / second))) > np.log(1.3))
        # On a page, another line of its own text must not pass for one.
        weaker, stronger = sorted(np.quantile(one, 0.75) for one in (first, second))
        own = np.quantile(self._strengths.min(axis=0)[self.detailed], 0.9)
        return bool(stronger > max(2.5 * weaker, 1.3 * own, 10))


def _bands(conflicts: Array) -> list[slice]:
    """The runs of rows that have conflicts."""
    edges = np.flatnonzero(np.diff(conflicts.any(axis=1), prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
