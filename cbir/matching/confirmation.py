"""The second stage: which rows of a shortlist are copies, by their pixels."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cbir.descriptors.planes import turned_image
from cbir.descriptors.sketch import LENGTH, unpacked
from cbir.matching.agreement import agreement
from cbir.matching.overlay import Overlay
from cbir.matching.placement import Placement, part_placements, whole_placements
from cbir.matching.resemblance import ALIKE
from cbir.measures.base import Array, Shortlist

_BATCH = 48  # rows searched for crops at a time; a batch without two copies is the last
_PATIENCE = 3  # failed checks in a row, and one more for every four copies, that end a list
_CROWD = 24
_NEAREST = 1e-4  # only an identical file is at distance 0


def confirm(shortlist: Shortlist) -> NDArray[np.float64]:
    """Above 0 and below 1 for the same picture, and infinity for the rest."""
    query, sketches = unpacked(shortlist.query), unpacked(shortlist.vectors)
    # Files with equal pixels are checked once, however many there are.
    _, rows, twins = np.unique(sketches["checksum"], return_index=True, return_inverse=True)
    checks = _Checks(shortlist)
    # Among screenshots of one program nearly any row would seem worth a check. But their grids
    # rank a true copy first, so one failure is enough.
    mostly_plain = (query["colors"].max() / LENGTH) ** 2 > 0.4
    crowded = mostly_plain and np.count_nonzero(shortlist.distances[rows] < ALIKE) > _CROWD
    copies = checks.run(rows, whole_placements(query, sketches[rows]), 1 if crowded else _PATIENCE)
    if copies >= 2 or not crowded:
        _check_parts(checks, query, sketches, rows[np.isinf(checks.distances[rows])])
    return np.asarray(checks.distances[rows[twins]])


def _check_parts(checks: "_Checks", query: Array, sketches: Array, rows: Array) -> None:
    """Look for crops and captions among the rows with the query's colors."""
    overlaps = sketches["colors"][rows].astype(np.float32) @ query["colors"].astype(np.float32)
    rows = rows[np.argsort(-overlaps, kind="stable")]
    # The first stage's choice comes no later than second: its colors may have been changed.
    if len(rows) and (place := int(rows.argmin())):
        rows = np.insert(np.delete(rows, place), 1, rows[place])
    checks.checked.clear()
    while len(rows):
        if checks.run(rows, part_placements(query, sketches[rows[:_BATCH]]), _PATIENCE) < 2:
            break
        rows = rows[~np.isin(rows, checks.checked)]


class _Checks:
    def __init__(self, shortlist: Shortlist) -> None:
        self._shortlist = shortlist
        self.distances = np.full(len(shortlist.vectors), np.inf)
        self.checked: list[int] = []

    @cached_property
    def _query_image(self) -> Image.Image:
        return self._shortlist.query_image().convert("L")

    def run(self, rows: Array, placements: Iterable[Placement], patience: int) -> int:
        """Check placements in turn until too many fail, and count the copies."""
        copies = failures = 0
        for placement in placements:
            row = int(rows[placement.row])
            if np.isfinite(self.distances[row]):
                continue
            self.checked.append(row)
            self.distances[row] = self._distance(row, placement)
            if np.isfinite(self.distances[row]):
                copies, failures = copies + 1, 0
            elif (failures := failures + 1) >= patience + copies // 4:
                break
        return copies

    def _distance(self, row: int, placement: Placement) -> float:
        other = turned_image(self._shortlist.thumbnail(row).convert("L"), placement.turn)
        overlay = Overlay(self._query_image, other, placement.box)
        score = agreement(overlay) if overlay.fit(placement.rough) else None
        if score is None:
            return np.inf
        # Of two copies that agree as well, the one that is less cropped comes first.
        return max(1 - score * (0.8 + 0.2 * overlay.share), _NEAREST)
