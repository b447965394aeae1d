"""The second stage: which candidates are copies of the query, by their pixels."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image

from cbir.descriptors.base import WorkingImage
from cbir.descriptors.planes import area, cut_out, turned_image
from cbir.descriptors.screens import SHOWN_AREA
from cbir.descriptors.sketch import LENGTH, sketch, unpacked
from cbir.matching.agreement import agreement
from cbir.matching.overlay import Overlay
from cbir.matching.parts import LARGE_PARTS, Sweep
from cbir.matching.placement import WHOLE, Placement, part_placements, whole_placements
from cbir.matching.resemblance import ALIKE
from cbir.measures.base import Array

_BATCH = 24  # rows searched for parts at a time
_COPIES_TO_GO_ON = 2  # a batch with fewer is the last
_PATIENCE = 3  # failed checks in a row that end a list of placements
_COPIES_PER_PATIENCE = 4  # so many copies earn one failure more
_MOSTLY_PLAIN = 0.4  # the share of one color from which a picture is a page, or has a backdrop
_CROWD = 24  # look-alikes; a burst has fewer, and the screenshots of one program have more
_SAME_COLORS = 0.8  # a cosine that a photo keeps when a screenshot shows it small or cut square
_MOST_SCREENSHOTS = 6  # that are checked for the query
# A screenshot's thumbnail has so few pixels for its photo that the next shot shows no drift there.
_AGREEMENT_ON_SCREEN = 0.968
_MOSTLY_PHOTO = 0.7  # of a query; with less it is a crop of the screenshot
_CROP_PENALTY = 0.2  # of two copies that agree as well, the less cropped one is nearer
_TONE_SIDE = 48  # at which brightness is compared: a caption still shows, and JPEG's noise does not
_NEAREST = 1e-4  # only an identical file is at distance 0


class Candidates(NamedTuple):
    """Photos of the library, the likeliest first."""

    ids: Array
    sketches: Array

    def at(self, rows: Array) -> "Candidates":
        return Candidates(self.ids[rows], self.sketches.take(rows))

    def colors_like(self, query: Array) -> Array:
        """The cosine of each one's colors with those of a sketch."""
        return np.asarray(self.sketches["colors"].astype(np.float32) @ query["colors"] / LENGTH**2)

    def by_color(self, query: Array) -> "Candidates":
        """The first stays first or second, since its colors may have been changed."""
        colors = self.colors_like(query)
        colors[0] = max(colors[0], np.nextafter(colors.max(), -1))
        return self.at(np.argsort(-colors, kind="stable"))

    def in_turn_with(self, others: "Candidates") -> "Candidates":
        both = Candidates(*map(np.concatenate, zip(self, others, strict=True)))
        places = np.concatenate([np.arange(len(self.ids)), np.arange(len(others.ids))])
        return both.at(places.argsort(kind="stable"))


class Copy(NamedTuple):
    distance: float  # above 0 and below 1
    turn: int  # that makes it like the query
    box: Array  # its left, top, right and bottom, where the query's are 0, 0, 1 and 1
    difference: float  # of their brightness, on average, in gray levels
    on_screen: bool = False  # whether it is a screenshot that shows the picture among other things


SAME_PIXELS = Copy(_NEAREST, 0, WHOLE, 0)


class Confirmation:
    """The copies of one picture that have been found so far, in `copies` by their ids."""

    def __init__(
        self,
        sketch: Array,
        picture: Callable[[], Image.Image],
        thumbnail: Callable[[int], Image.Image],
        on_screen: bool = False,
    ) -> None:
        """`on_screen` says that the thumbnails are photos that were cut out of screenshots."""
        self._sketch, self._picture, self._thumbnail = sketch, picture, thumbnail
        self._on_screen = on_screen
        self.copies: dict[int, Copy] = {}
        self._crowded = False  # whether it is a page among so many like it that parts are hopeless
        self._confirmed: list[int] = []  # the checksums of the copies

    def check_wholes(self, rows: Candidates, distances: Array) -> None:
        """Look for edits of the whole picture among the first stage's rows."""
        waiting = self._waiting(rows)
        # Among screenshots of one program nearly any row would seem worth a check. But their grids
        # rank a true copy first, so one failure is enough.
        crowded = _is_plain(self._sketch) and np.count_nonzero(distances[waiting] < ALIKE) > _CROWD
        placements = whole_placements(self._sketch, rows.sketches.take(waiting))
        found = self._check(rows, waiting, placements, 1 if crowded else _PATIENCE)
        self._crowded = bool(crowded) and found < _COPIES_TO_GO_ON

    def check_parts(self, rows: Candidates, sweeps: Sequence[Sweep]) -> None:
        """Look for crops and captions, a batch at a time for as long as there are copies."""
        while not self._crowded and len(batch := self._waiting(rows)[:_BATCH]):
            placements = part_placements(self._sketch, rows.sketches[batch], sweeps)
            if self._check(rows, batch, placements, _PATIENCE) < _COPIES_TO_GO_ON:
                break

    def check_screenshots(self, rows: Candidates) -> None:
        """Look for screenshots that show the query. Their sketches say where they have a photo."""
        rows = rows.at(np.flatnonzero(_is_screenshot(rows.sketches)))
        colors = rows.colors_like(self._sketch)
        likeliest = np.argsort(-colors, kind="stable")[:_MOST_SCREENSHOTS]
        photos = {
            int(id): cut_out(self._thumbnail(int(id)), each["inside"])
            for id, each in zip(*rows.at(likeliest[colors[likeliest] > _SAME_COLORS]), strict=True)
        }
        if photos:
            sketches = np.stack([sketch(WorkingImage(photo)) for photo in photos.values()])
            inner = Confirmation(self._sketch, self._picture, photos.__getitem__, on_screen=True)
            inner.check_parts(Candidates(np.array([*photos]), unpacked(sketches)), [LARGE_PARTS])
            self.copies |= inner.copies

    def _waiting(self, rows: Candidates) -> Array:
        """The rows that are not confirmed. Of those with equal pixels, the first stands for all."""
        checksums, firsts = np.unique(rows.sketches["checksum"], return_index=True)
        return np.sort(firsts[~np.isin(checksums, self._confirmed)])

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
            if copy := self._copy(id, rows.sketches[row], placement):
                self._confirmed.append(int(checksums[row]))
                copy = SAME_PIXELS if checksums[row] == self._sketch["checksum"] else copy
                self.copies |= dict.fromkeys(rows.ids[checksums == checksums[row]].tolist(), copy)
                found, failures = found + 1, 0
            elif (failures := failures + 1) >= patience + found // _COPIES_PER_PATIENCE:
                break
        return found

    @cached_property
    def _gray(self) -> Image.Image:
        return self._picture().convert("L")

    def _copy(self, id: int, sketch: Array, placement: Placement) -> Copy | None:
        other = turned_image(self._thumbnail(id).convert("L"), placement.turn)
        overlay = Overlay(self._gray, other, placement.box)
        score = agreement(overlay) if overlay.fit(placement.rough) else None
        on_screen = self._on_screen or _is_in_its_photo(sketch, overlay.box)
        if score is None or (on_screen and score < _AGREEMENT_ON_SCREEN):
            return None
        distance = 1 - score * (1 - _CROP_PENALTY * (1 - overlay.share))
        difference = float(np.abs(np.subtract(*overlay.planes(_TONE_SIDE, _TONE_SIDE))).mean())
        return Copy(max(distance, _NEAREST), placement.turn, overlay.box, difference, on_screen)


def _is_plain(sketches: Array) -> Array:
    return np.asarray((sketches["colors"].max(axis=-1) / LENGTH) ** 2 > _MOSTLY_PLAIN)


def _is_screenshot(sketches: Array) -> Array:
    """An object on a backdrop has a small inside too, but its colors are mostly the backdrop's."""
    return np.asarray((area(sketches["inside"]) < SHOWN_AREA) & ~_is_plain(sketches))


def _is_in_its_photo(sketch: Array, box: Array) -> bool:
    """Whether a copy that lies at this box is a screenshot, and the query the photo in it."""
    inside = sketch["inside"]
    center = (0.5 - box[:2]) / (box[2:] - box[:2])
    within = ((inside[:2] < center) & (center < inside[2:])).all()
    return bool(_is_screenshot(sketch) and within and area(box) * area(inside) > _MOSTLY_PHOTO)
