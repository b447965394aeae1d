"""The second stage: which candidates are copies of the query, by their pixels."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image

from cbir.descriptors.planes import turned_image
from cbir.descriptors.sketch import LENGTH
from cbir.matching.agreement import agreement
from cbir.matching.overlay import Overlay
from cbir.matching.parts import Sweep
from cbir.matching.placement import WHOLE, Placement, part_placements, whole_placements
from cbir.matching.resemblance import ALIKE
from cbir.measures.base import Array

_BATCH = 40  # rows searched for parts at a time
_COPIES_TO_GO_ON = 2  # a batch with fewer is the last
_PATIENCE = 3  # failed checks in a row that end a list of placements
_COPIES_PER_PATIENCE = 4  # so many copies earn one failure more
_MOSTLY_PLAIN = 0.4  # the share of one color from which a query may be a screenshot
_CROWD = 24  # look-alikes; a burst has fewer, and the screenshots of one program have more
_CROP_PENALTY = 0.2  # of two copies that agree as well, the less cropped one is nearer
_TONE_SIDE = 48  # at which brightness is compared: a caption still shows, and JPEG's noise does not
_NEAREST = 1e-4  # only an identical file is at distance 0


class Candidates(NamedTuple):
    """Photos of the library, the likeliest first."""

    ids: Array
    sketches: Array


class Copy(NamedTuple):
    distance: float  # above 0 and below 1
    turn: int  # that makes it like the query
    box: Array  # its left, top, right and bottom, where the query's are 0, 0, 1 and 1
    difference: float  # of their brightness, on average, in gray levels


SAME_PIXELS = Copy(_NEAREST, 0, WHOLE, 0)


class Confirmation:
    """The copies of one picture that have been found so far, in `copies` by their ids."""

    def __init__(
        self,
        sketch: Array,
        picture: Callable[[], Image.Image],
        thumbnail: Callable[[int], Image.Image],
    ) -> None:
        self._sketch, self._picture, self._thumbnail = sketch, picture, thumbnail
        self.copies: dict[int, Copy] = {}
        self.crowded = False  # whether it is a screenshot among many like it
        self._settled: list[int] = []  # the checksums of the rows that need no further check

    def check_shortlist(self, rows: Candidates, distances: Array, sweeps: Sequence[Sweep]) -> None:
        """Check the first stage's rows as wholes, and those with the query's colors for parts."""
        waiting = self._waiting(rows)
        # Among screenshots of one program nearly any row would seem worth a check. But their grids
        # rank a true copy first, so one failure is enough.
        plain = (self._sketch["colors"].max() / LENGTH) ** 2 > _MOSTLY_PLAIN
        self.crowded = bool(plain and np.count_nonzero(distances[waiting] < ALIKE) > _CROWD)
        placements = whole_placements(self._sketch, rows.sketches[waiting])
        found = self._check(rows, waiting, placements, 1 if self.crowded else _PATIENCE)
        if len(waiting) and (found >= _COPIES_TO_GO_ON or not self.crowded):
            colors = rows.sketches["colors"].astype(np.float32) @ self._sketch["colors"]
            # The first stage's choice comes no later than second: its colors may have been changed.
            colors[0] = max(colors[0], colors.max() - 1)
            self.check_parts(rows, sweeps, -colors)

    def check_parts(
        self, rows: Candidates, sweeps: Sequence[Sweep], ranks: Array | None = None
    ) -> None:
        """Look for crops and captions, a batch at a time for as long as there are copies."""
        while len(waiting := self._waiting(rows)):
            order = waiting if ranks is None else waiting[np.argsort(ranks[waiting], kind="stable")]
            placements = part_placements(self._sketch, rows.sketches[order[:_BATCH]], sweeps)
            if self._check(rows, order, placements, _PATIENCE) < _COPIES_TO_GO_ON:
                break

    def _waiting(self, rows: Candidates) -> Array:
        """The rows that are not settled. Of those with equal pixels, the first stands for all."""
        checksums, firsts = np.unique(rows.sketches["checksum"], return_index=True)
        return np.sort(firsts[~np.isin(checksums, self._settled)])

    def _check(
        self, rows: Candidates, among: Array, placements: Iterable[Placement], patience: int
    ) -> int:
        """Check placements in turn until too many fail, and count the copies."""
        checksums = rows.sketches["checksum"]
        found = failures = 0
        for placement in placements:
            row = among[placement.row]
            if (id := int(rows.ids[row])) in self.copies:
                continue
            copy = self._copy(id, placement)
            if copy or placement.rough:  # one that is no copy as a whole may still be a part
                self._settled.append(int(checksums[row]))
            if copy:
                copy = SAME_PIXELS if checksums[row] == self._sketch["checksum"] else copy
                self.copies |= dict.fromkeys(rows.ids[checksums == checksums[row]].tolist(), copy)
                found, failures = found + 1, 0
            elif (failures := failures + 1) >= patience + found // _COPIES_PER_PATIENCE:
                break
        return found

    @cached_property
    def _gray(self) -> Image.Image:
        return self._picture().convert("L")

    def _copy(self, id: int, placement: Placement) -> Copy | None:
        other = turned_image(self._thumbnail(id).convert("L"), placement.turn)
        overlay = Overlay(self._gray, other, placement.box)
        score = agreement(overlay) if overlay.fit(placement.rough) else None
        if score is None:
            return None
        distance = 1 - score * (1 - _CROP_PENALTY * (1 - overlay.share))
        difference = float(np.abs(np.subtract(*overlay.planes(_TONE_SIDE, _TONE_SIDE))).mean())
        return Copy(max(distance, _NEAREST), placement.turn, overlay.box, difference)
