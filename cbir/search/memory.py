"""The rows kept in memory between searches.

A stretch of the entropy axis reaches memory through a `BETWEEN` query when a search first needs
it. After that, only the photos named in the library's log of changes are read again.
"""

import ctypes
import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array, Rows
from cbir.search.choice import StoredMethod
from cbir.store import vectors, window
from cbir.store.vectors import VectorSet

BLOCK_ROWS = 65_536  # a few arrays of this length fit the processor's cache
BUDGET = 1_600_000_000  # bytes: the default search and the search for copies in a million photos
_BAND = 0.5  # bits; windows are loaded in whole bands, so that a slider makes few blocks
_MERGE_RATIO = 8
_MOVED_AT_ONCE = 4096  # rows


class Outdated(Exception):
    """Another search has brought the rows past this one's snapshot of the library."""


@dataclass(frozen=True)
class Block:
    """Photos in order of entropy. A block never changes, so searches need no lock to read it."""

    ids: NDArray[np.int64]
    entropies: NDArray[np.float64]
    folders: NDArray[np.int64]
    taken: NDArray[np.int64]
    rows: Rows
    alive: NDArray[np.bool_] | None = None  # None while every row is current

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def nbytes(self) -> int:
        """Without the layouts."""
        arrays = self.ids, self.entropies, self.folders, self.taken, self.rows.vectors
        return sum(array.nbytes for array in arrays)

    def without(self, ids: Array) -> "Block":
        gone = np.isin(self.ids, ids)
        if not gone.any():
            return self
        block = replace(self, alive=~gone if self.alive is None else self.alive & ~gone)
        assert block.alive is not None
        return _merge([block]) if 2 * np.count_nonzero(block.alive) < len(block) else block


def _merge(blocks: list[Block]) -> Block:
    """One block of the living rows of several."""
    parts = [(b.ids, b.entropies, b.folders, b.taken, b.rows.vectors) for b in blocks]
    ids, entropies, folders, taken, rows = map(np.concatenate, zip(*parts, strict=True))
    alive = np.concatenate([np.ones(len(b), bool) if b.alive is None else b.alive for b in blocks])
    order = np.argsort(entropies, kind="stable")
    order = order[alive[order]]
    kept = Rows(rows[order], blocks[0].rows.grown)
    return Block(ids[order], entropies[order], folders[order], taken[order], kept)


def _load(
    db: Connection,
    vector_set: VectorSet,
    dtype: type[np.generic],
    photos: Array,
    make_room: Callable[..., None],
) -> list[Block]:
    """Blocks of these photos of the window, but for those that have no vector yet."""
    if not len(photos):
        return []
    # Vectors are read in the file's order and put down in order of entropy.
    by_id = np.argsort(photos["id"])
    ids = photos["id"][by_id]
    matrix, found = None, np.zeros(len(photos), bool)
    for read_ids, joined in vectors.read(db, vector_set, ids):
        piece = np.frombuffer(joined, dtype).reshape(len(read_ids), -1)
        if matrix is None:
            make_room(len(photos) * piece[0].nbytes + photos.nbytes)
            matrix = np.empty((len(photos), piece.shape[1]), dtype)
        places = np.searchsorted(ids, read_ids)
        if not (wanted := ids[places] == read_ids).all():
            places, piece = places[wanted], piece[wanted]
        matrix[by_id[places]], found[by_id[places]] = piece, True
    if matrix is None or not found.any():
        return []
    if not found.all():
        photos = photos[found]
        _keep_rows(matrix, np.flatnonzero(found))
    pieces = math.ceil(len(photos) / BLOCK_ROWS)
    return [
        Block(
            part["id"].copy(),
            part["entropy"].copy(),
            part["folder"].copy(),
            part["taken"].copy(),
            Rows(rows, make_room),
        )
        for part, rows in zip(
            np.array_split(photos, pieces), np.array_split(matrix, pieces), strict=True
        )
    ]


def _keep_rows(matrix: Array, rows: Array) -> None:
    """Shrink a matrix to these rows, which are in order, without holding a second copy of it."""
    for start in range(0, len(rows), _MOVED_AT_ONCE):
        part = rows[start : start + _MOVED_AT_ONCE]
        matrix[start : start + len(part)] = matrix[part]
    matrix.resize((len(rows), matrix.shape[1]), refcheck=False)


class _Held(NamedTuple):
    """Memory that can be given back."""

    used: float
    nbytes: int
    drop: Callable[[], object]


class _Cache:
    """The blocks of one set of vectors, for one stretch of the entropy axis."""

    def __init__(
        self, vector_set: VectorSet, dtype: type[np.generic], make_room: Callable[..., None]
    ) -> None:
        self.vector_set, self._dtype, self._make_room = vector_set, dtype, make_room
        self._used = time.perf_counter()
        self._blocks: list[Block] = []
        self._loaded: tuple[float, float] | None = None
        self._revision = self._highest_id = 0
        self._lock = threading.Lock()

    def blocks(self, db: Connection, low: float, high: float) -> list[Block]:
        revision = window.revision(db)
        with self._lock:
            if revision < self._revision:
                raise Outdated
            if revision > self._revision:
                self._catch_up(db)
                self._revision = revision
            self._used = time.perf_counter()
            self._widen(db, math.floor(low / _BAND) * _BAND, math.ceil(high / _BAND) * _BAND)
            return [b for b in self._blocks if b.entropies[0] <= high and b.entropies[-1] >= low]

    def held(self, drop: Callable[[], object]) -> Iterator[_Held]:
        """Each layout, and then the vectors, which are needed for as long as any layout is."""
        blocks, used = self._blocks, self._used
        for block in blocks:
            for derive, layout in block.rows.layouts.copy().items():
                used = max(used, layout.used)
                yield _Held(
                    layout.used, layout.nbytes, partial(block.rows.layouts.pop, derive, None)
                )
        yield _Held(used, sum(block.nbytes for block in blocks), drop)

    def _widen(self, db: Connection, low: float, high: float) -> None:
        stretches = [(low, high)]
        if self._loaded:
            start, end = self._loaded
            below, above = math.nextafter(start, -math.inf), math.nextafter(end, math.inf)
            stretches = [(low, below), (above, high)]
            low, high = min(low, start), max(high, end)
        fresh = [self._read(db, *stretch) for stretch in stretches if stretch[0] <= stretch[1]]
        self._blocks = [block for blocks in fresh for block in blocks] + self._blocks
        self._loaded = low, high

    def _catch_up(self, db: Connection) -> None:
        changed = window.changed_since(db, self._revision) if self._loaded else None
        if changed is None or self._loaded is None:
            self._blocks, self._loaded = [], None
            return
        blocks = self._blocks
        if held := [id for id in changed if id <= self._highest_id]:
            blocks = [block.without(np.array(held)) for block in blocks]
        blocks = [block for block in blocks if len(block)]
        for block in self._read(db, *self._loaded, among=changed):
            # Small blocks merge into ones of a like size, so few are searched and few are copied.
            while blocks and len(blocks[-1]) <= min(
                _MERGE_RATIO * len(block), BLOCK_ROWS - len(block)
            ):
                block = _merge([blocks.pop(), block])
            blocks.append(block)
        self._blocks = blocks

    def _read(
        self, db: Connection, low: float, high: float, among: list[int] | None = None
    ) -> list[Block]:
        photos = window.between(db, low, high, among)
        self._highest_id = int(photos["id"].max(initial=self._highest_id))
        return _load(db, self.vector_set, self._dtype, photos, self._make_room)


class Memory:
    """Vectors and their layouts, within `BUDGET`. Only what one search needs can exceed that.

    A model's vectors come on top, or words and pictures would keep pushing each other's out.
    """

    def __init__(self) -> None:
        self._caches: dict[str, _Cache] = {}
        self._model_caches: dict[str, _Cache] = {}
        self._search_began = 0.0
        self._lock = threading.Lock()

    def blocks(self, db: Connection, stored: StoredMethod, low: float, high: float) -> list[Block]:
        """Blocks that hold every described photo of a window, as `db` sees it, and some more."""
        method, vector_set = stored
        if vector_set is None:
            return []
        with self._lock:
            self._search_began = time.perf_counter()
            caches = self._model_caches if method.model else self._caches
            cache = caches.get(method.name)
            if cache is None or cache.vector_set.id != vector_set.id:
                make_room = (lambda *_: None) if method.model else self._make_room
                cache = caches[method.name] = _Cache(vector_set, method.descriptor.dtype, make_room)
        return cache.blocks(db, low, high)

    @property
    def nbytes(self) -> int:
        with self._lock:
            return sum(held.nbytes for held in self._held())

    def _held(self) -> list[_Held]:
        return [
            held
            for name, cache in self._caches.items()
            for held in cache.held(partial(self._caches.pop, name))
        ]

    def _make_room(self, needed: int = 0) -> None:
        """Drop what has gone unused for longest. A search that still holds it is not disturbed."""
        with self._lock:
            everything = sorted(self._held(), key=lambda held: held.used)
            excess = needed + sum(held.nbytes for held in everything) - BUDGET
            for held in everything:
                if excess <= 0 or held.used >= self._search_began:
                    break
                held.drop()
                excess -= held.nbytes
                _release_freed_memory()


def _release_freed_memory() -> None:
    """glibc keeps freed pieces of a layout's size, which would add half again to the budget."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
