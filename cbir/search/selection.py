"""Which rows a search may return: the entropy window and the filters, as a mask."""

from dataclasses import dataclass, replace
from datetime import datetime, time
from sqlite3 import Connection

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cbir.errors import BadOption
from cbir.search.memory import Block
from cbir.search.options import Filters, Options, day_of
from cbir.store import albums, folders, photos, text_index

MOST_ENTROPY = 9.0  # bits, with all 512 colors in equal shares


@dataclass(frozen=True)
class Selection:
    low: float = 0.0
    high: float = MOST_ENTROPY
    folders: NDArray[np.bool_] | None = None  # by folder id; ids past its end are out
    earliest: int | None = None
    latest: int | None = None
    spanning: NDArray[np.bool_] | None = None  # by photo id: their year or month holds `earliest`
    photos: tuple[NDArray[np.bool_], ...] = ()  # by photo id; a table's last value holds beyond it

    def mask(self, block: Block) -> NDArray[np.bool_] | None:
        """The block's rows that pass, or None if all do."""
        tests = [] if block.alive is None else [block.alive]
        if block.entropies[0] < self.low or block.entropies[-1] > self.high:
            tests += [block.entropies >= self.low, block.entropies <= self.high]
        if self.folders is not None:
            tests.append(self.folders.take(block.folders, mode="clip"))
        tests += [table.take(block.ids, mode="clip") for table in self.photos]
        if self.earliest is not None:
            is_late_enough = block.taken >= self.earliest
            if self.spanning is not None:
                is_late_enough |= self.spanning.take(block.ids, mode="clip")
            tests.append(is_late_enough)
        if self.latest is not None:
            tests.append(block.taken <= self.latest)
        return np.logical_and.reduce(tests) if tests else None


def select(db: Connection, options: Options, bits: float | None) -> Selection:
    """Without `epsilon` the window is the whole axis: only that is sure to hold the answer."""
    earliest, latest = period(options)
    selection = Selection(earliest=earliest, latest=latest)
    if earliest is not None and (spanning := photos.spanning(db, earliest)):
        selection = replace(selection, spanning=id_table(list(spanning)))
    if (epsilon := options.get("epsilon")) is not None and bits is not None:
        low, high = max(bits - epsilon, 0), min(bits + epsilon, MOST_ENTROPY)
        selection = replace(selection, low=low, high=high)
    if (folder := options.get("folder")) is not None:
        inside = folders.ids_below(db, folders.resolve(db, folder))
        selection = replace(selection, folders=id_table(inside))
    tables = []
    if query := text_query(db, options):
        tables.append(id_table(text_index.matching(db, query)))
    if album := options.get("album"):
        tables.append(id_table(albums.photo_ids(db, album)))
    if album := options.get("like_album"):
        tables.append(~id_table(albums.photo_ids(db, album)))
    return replace(selection, photos=tuple(tables)) if tables else selection


def text_query(db: Connection, filters: Filters) -> str | None:
    return text_index.query(db, filters.get("text"), filters.get("place"), filters.get("when"))


def period(options: Filters) -> tuple[int | None, int | None]:
    """From the start of the day `after` to the end of the day `before`, in the form of `taken`."""
    earliest, latest = (
        photos.seconds(datetime.combine(day_of(day), at)) if day else None
        for day, at in ((options.get("after"), time.min), (options.get("before"), time.max))
    )
    if earliest is not None and latest is not None and earliest > latest:
        raise BadOption("after is later than before, which leaves no dates. Swap them.")
    return earliest, latest


def id_table(ids: ArrayLike) -> NDArray[np.bool_]:
    chosen = np.asarray(ids, np.int64)
    table = np.zeros(chosen.max(initial=0) + 2, bool)
    table[chosen] = True
    return table
