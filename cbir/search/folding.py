"""Which photos of a list are copies of one picture, told without reading any file.

To hide a different shot is worse than to show a copy twice, so every doubt leaves files apart.
"""

from collections.abc import Iterable
from datetime import datetime
from itertools import product
from sqlite3 import Connection

import numpy as np
from PIL.Image import Image

from cbir.descriptors.planes import plane
from cbir.descriptors.sketch import SKETCH
from cbir.images.picture import fitted
from cbir.matching.difference import Difference
from cbir.matching.pages import PAGE_SIDE, is_page
from cbir.matching.resizing import resized_like
from cbir.matching.versions import are_two_shots, best_first, fit_one_burst
from cbir.measures.base import Array
from cbir.methods import COPY
from cbir.records import Photo
from cbir.search.choice import stored
from cbir.search.examples import thumbnail_of
from cbir.store import comparisons, duplicates, photos, vectors

_GRIDS_APART = 2  # gray levels, as a root mean square; resizing and JPEG leave under 1
_TRIED = 3  # of the nearest grids; a gray or retouched version has the same grid
_STRETCH = 0.02  # what rounding to whole pixels does to a small picture's shape
_SHIFT = 0.1  # of a thumbnail's pixel; resizing moves a picture by under 0.03


def fold(db: Connection, ids: Iterable[int]) -> list[list[Photo]]:
    """Each picture's files, the best first. A picture takes the place of its first id."""
    listed = {photo.id: photo for photo in photos.get(db, ids)}
    files = {id: [photo] for id, photo in listed.items()}  # by the id of the best
    for best, *others in duplicates.known_copies(db, listed):
        files[best] += [files.pop(other)[0] for other in others]
    _join_plain_copies(db, files)
    places = {id: place for place, id in enumerate(listed)}
    return sorted(files.values(), key=lambda copies: min(places[photo.id] for photo in copies))


def _join_plain_copies(db: Connection, files: dict[int, list[Photo]]) -> None:
    """Each is compared with a picture's best file, as small differences could add up in a chain."""
    ids, sketches = _sketches(db, best_first(copies[0] for copies in files.values()))
    grids, shapes = sketches["grid"].astype(np.float32), sketches["shape"]
    is_best = np.zeros(len(ids), bool)
    for row, id in enumerate(ids):
        fitting = np.flatnonzero(is_best & (np.abs(shapes / shapes[row] - 1) < _STRETCH))
        apart = np.sqrt(np.mean((grids[fitting] - grids[row]) ** 2, axis=(1, 2)))
        nearest = fitting[apart.argsort()][: min(np.count_nonzero(apart <= _GRIDS_APART), _TRIED)]
        near = (files[ids[other]] for other in nearest)
        if better := next((each for each in near if _is_copy(db, each, files[id])), None):
            better += files.pop(id)
        else:
            is_best[row] = True


def _sketches(db: Connection, wanted: list[Photo]) -> tuple[list[int], Array]:
    """The ids and sketches of those that have one."""
    found = stored(db, COPY)
    vector_set = None if found.outdated else found.vector_set
    kept = {
        photo.id: vector
        for photo in wanted
        if vector_set and (vector := vectors.get(db, vector_set, photo.id))
    }
    return list(kept), np.frombuffer(b"".join(kept.values()), SKETCH)


def _is_copy(db: Connection, better: list[Photo], others: list[Photo]) -> bool:
    best, other = better[0], others[0]
    pairs = list(product(better, others))
    if other.compound or any(_differ_in_time(*pair) for pair in pairs) or _parted(db, best, other):
        return False
    first, second = thumbnail_of(db, best.id), thumbnail_of(db, other.id)
    if first != second and any(_may_be_a_burst(*pair) for pair in pairs):
        return False
    return _differ_by_noise(resized_like(first, second), second)


def _differ_in_time(*pair: Photo) -> bool:
    times = (datetime.fromisoformat(photo.captured) if photo.captured else None for photo in pair)
    return are_two_shots(*times)


def _may_be_a_burst(one: Photo, other: Photo) -> bool:
    """Shots from a tripod differ only by noise, as copies do, and may have lost their times."""
    same_kind = (one.width, one.height, one.format) == (other.width, other.height, other.format)
    return same_kind and fit_one_burst(one.size, other.size)


def _parted(db: Connection, one: Photo, other: Photo) -> bool:
    """Whether the search for duplicates, which reads whole files, or the owner has parted them."""
    clusters = [duplicates.clusters_of(db, [photo.id]) for photo in (one, other)]
    compared = comparisons.among(db, [bytes.fromhex(photo.digest) for photo in (one, other)])
    return (bool(clusters[0]) and clusters[0] == clusters[1]) or None in compared.values()


def _differ_by_noise(first: Image, second: Image) -> bool:
    # No thumbnail would show that one figure on a page has changed.
    if is_page(plane(first.convert("L"), fitted(first.size, PAGE_SIDE))):
        return False
    difference = Difference(first, second)
    return difference.is_noise(page=False, scale=1) and difference.shift() < _SHIFT
