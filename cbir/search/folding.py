"""Which photos of a list are copies of one picture, told without reading any file.

To hide a different shot is worse than to show a copy twice, so every doubt leaves files apart.
"""

from collections.abc import Iterable
from itertools import product
from sqlite3 import Connection

import numpy as np
from PIL.Image import Image

from cbir.descriptors.planes import blurred, plane, slopes
from cbir.images.picture import fitted
from cbir.matching.difference import Difference
from cbir.matching.pages import PAGE_SIDE, is_page
from cbir.matching.resizing import resized_like
from cbir.matching.versions import are_two_shots, best_first, fit_one_burst
from cbir.records import Photo
from cbir.search.candidates import sketches_of
from cbir.search.copies import time_of_capture
from cbir.search.examples import thumbnail_of
from cbir.store import comparisons, duplicates, photos

_GRIDS_APART = 2  # gray levels, as a root mean square; resizing and JPEG leave under 1
_TRIED = 3  # of the nearest grids; a gray or retouched version has the same grid
_STRETCH = 0.02  # what rounding to whole pixels does to a small picture's shape
_SHIFT = 0.1  # of a thumbnail's pixel; resizing moves a picture by under 0.03

_FINEST, _NEARBY = 1, 2  # pixels of blur: of the errors, and of the edges that cause some
_RINGING = 0.06  # by which errors grow for each gray level of slope
_RIM = 2  # pixels, which resizing filters treat each in their own way
_ROUNDING = 0.5  # gray levels
_MOST, _STANDS_OUT = 0.99, 2.2  # one plain copy in 100 has an error of so many times that quantile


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
    leaders = best_first(copies[0] for copies in files.values())
    ids, sketches = sketches_of(db, [photo.id for photo in leaders])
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


def _is_copy(db: Connection, better: list[Photo], others: list[Photo]) -> bool:
    best, other = better[0], others[0]
    pairs = list(product(better, others))
    if other.compound or any(are_two_shots(*map(time_of_capture, pair)) for pair in pairs):
        return False
    if _parted(db, best, other):
        return False
    first, second = thumbnail_of(db, best.id), thumbnail_of(db, other.id)
    if first != second and any(_may_be_a_burst(*pair) for pair in pairs):
        return False
    return _differ_by_noise(resized_like(first, second), second)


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
    is_noise = difference.is_noise(page=False, scale=1) and difference.shift() < _SHIFT
    return is_noise and not _has_a_spot(first, second)


def _has_a_spot(*pair: Image) -> bool:
    """Whether the error in one place stands out from all the rest, as under a pasted patch."""
    planes = np.stack([plane(image.convert("L")) for image in pair])
    edges = blurred(np.hypot(*slopes(planes)).min(axis=0), _NEARBY)
    errors = np.abs(blurred(planes[0] - planes[1], _FINEST)) / (1 + _RINGING * edges)
    inner = errors[_RIM:-_RIM, _RIM:-_RIM]
    return bool(inner.max() > _STANDS_OUT * (np.quantile(inner, _MOST) + _ROUNDING))
