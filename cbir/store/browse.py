"""Pages of photos. A page starts from a place in an index, so the last is as quick as the first."""

import base64
import json
from dataclasses import dataclass, replace
from sqlite3 import Connection
from typing import Any, NamedTuple

from cbir import periods
from cbir.errors import BadOption
from cbir.paths import keys_below
from cbir.records import Count, Page
from cbir.store import photos
from cbir.store.lists import IN_LIST, id_list
from cbir.store.text_index import ID_BITS, ID_MASK

# Each order's column, index, and whether it runs from high to low.
ORDERS = {
    "taken": ("taken", "photos_by_taken", True),
    "name": ("sort_name", "photos_by_name", False),
    "entropy": ("entropy", "photos_by_entropy", False),
}
FEW = 5000  # photos: so many are sorted, or counted by month, in the time of a search
_ALL_TIME = 1 << (63 - ID_BITS)  # seconds either side of 1970, which hold every `taken`
# Joined so, a match's row in `photos` is read only when more than its id is asked of it.
_MATCHES = (
    f"(SELECT photo_text AS text, rowid AS key, rowid & {ID_MASK} AS id FROM photo_text)"
    " LEFT JOIN photos USING (id)"
)

Conditions = dict[str, list[Any]]  # SQL, with the values of its parameters


@dataclass(frozen=True)
class Subset:
    """Which photos to list."""

    folder: bytes | None = None
    name: str | None = None  # folded
    match: str | None = None  # a query of the full-text index
    album: int | None = None  # its id
    earliest: int = -_ALL_TIME
    latest: int = _ALL_TIME - 1
    folder_is_small: bool = False  # so that gathering its photos beats walking past the others
    exactly_from: int | None = None  # before this, only the photos in `spanning` pass
    spanning: tuple[int, ...] = ()


class _Row(NamedTuple):
    id: int
    value: Any  # in the order's column


def page(db: Connection, subset: Subset, order: str, cursor: str | None, limit: int) -> Page:
    backward, start = _read_cursor(cursor, order)
    descending = ORDERS[order][2] != backward
    subset = _with_vague_dates(db, subset)
    subset = _within_folders_dates(db, subset) if order == "taken" else subset
    rows = _rows(db, subset, order, descending, start, limit + 1)
    onward = _cursor(backward, rows[limit - 1]) if len(rows) > limit else None
    back = _cursor(not backward, rows[0]) if start and rows else None
    if start and cursor and periods.is_period(cursor):  # a jump need not have passed any photo
        back = _cursor(True, start) if _rows(db, subset, order, False, start, 1) else None
    found = photos.get(db, (row.id for row in rows[:limit]))
    return Page(found[::-1], back, onward) if backward else Page(found, onward, back)


def months(db: Connection, subset: Subset) -> list[Count]:
    """Newest first. A subset of more than `FEW` photos gets the library's months, uncounted."""
    counts = dict(db.execute("SELECT month, photos FROM month_counts WHERE photos"))
    if subset != Subset():
        subset = _within_folders_dates(db, _with_vague_dates(db, subset))
        if (ids := _ids_if_few(db, subset)) is not None:
            count = f"SELECT month, count(*) FROM present_photos WHERE id {IN_LIST} GROUP BY month"
            counts = dict(db.execute(count, [id_list(ids)]))
        else:
            spans = {month: [*map(photos.seconds, periods.span(month))] for month in counts}
            counts = {
                month: None
                for month, (first, last) in spans.items()
                if last >= (subset.exactly_from or subset.earliest) and first <= subset.latest
            }
    return [Count(month, counts[month]) for month in sorted(counts, reverse=True)]


def places(db: Connection) -> list[Count]:
    rows = db.execute("SELECT * FROM place_counts WHERE photos ORDER BY photos DESC, place")
    return [Count(*row) for row in rows]


def _rows(
    db: Connection, subset: Subset, order: str, descending: bool, start: _Row | None, count: int
) -> list[_Row]:
    """The photos that follow `start` in an order."""
    column, index, _ = ORDERS[order]
    direction, beyond = ("DESC", "<") if descending else ("ASC", ">")
    ordering = f"ORDER BY {column} {direction}, id {direction}"
    if subset.match and order == "taken":
        source, conditions = _from_matches(subset, start, descending)
        ordering, start = f"ORDER BY key {direction}", None
    elif subset.match and _ids_if_few(db, Subset(match=subset.match)) is not None:
        source, conditions = _from_matches(subset)
    else:
        source, conditions = _from_index(subset, index)
        if start and order == "taken":  # SQLite might seek to the period's end, not to `start`
            (end,) = conditions.pop(f"taken {beyond}= ?")
            if (end < start.value) if descending else (end > start.value):
                start = _Row(ID_MASK if descending else 0, end)

    def fetch(more: Conditions, count: int) -> list[_Row]:
        rows = _select(db, f"id, {column}", source, conditions | more, ordering, count)
        return [_Row(*row) for row in rows]

    if start is None:
        return fetch({}, count)
    # Two queries, because SQLite would walk through all of a long run of equal values.
    rows = fetch({f"{column} = ? AND id {beyond} ?": [start.value, start.id]}, count)
    return rows + fetch({f"{column} {beyond} ?": [start.value]}, count - len(rows))


def _from_index(subset: Subset, index: str) -> tuple[str, Conditions]:
    """A small folder's photos are gathered and sorted; otherwise the order's index is walked."""
    conditions = _tests(subset) | {
        "missing_since IS NULL": [],
        "taken >= ?": [subset.earliest],
        "taken <= ?": [subset.latest],
    }
    if subset.folder and subset.folder_is_small:
        index = "photos_by_place"
        below = "folder IN (SELECT id FROM folders WHERE path >= ? AND path < ?)"
        conditions[below] = [*keys_below(subset.folder)]
    source = f"photos INDEXED BY {index}"
    if subset.album is not None:
        source = "photos NOT INDEXED"  # so that the album's photos are fetched by id, and sorted
    if subset.match:
        matches = f"+id IN (SELECT rowid & {ID_MASK} FROM photo_text WHERE photo_text MATCH ?)"
        conditions[matches] = [subset.match]
    return source, conditions


def _from_matches(
    subset: Subset, start: _Row | None = None, descending: bool = False
) -> tuple[str, Conditions]:
    """The full-text index is in the order of the timeline, so dates are a range of its keys."""
    low, high = subset.earliest << ID_BITS, (subset.latest << ID_BITS) + ID_MASK
    if start:
        key = (start.value << ID_BITS) + start.id
        low, high = (low, min(high, key - 1)) if descending else (max(low, key + 1), high)
    return _MATCHES, _tests(subset) | {
        "text MATCH ?": [subset.match],
        "key BETWEEN ? AND ?": [low, high],
    }


def _tests(subset: Subset) -> Conditions:
    """The conditions other than words and dates. A `+` keeps SQLite from seeking by a column."""
    conditions: Conditions = {}
    if subset.folder:
        below = "(SELECT path >= ? AND path < ? FROM folders WHERE id = folder)"
        conditions[below] = [*keys_below(subset.folder)]
    if subset.name:
        conditions["instr(search_name, ?)"] = [subset.name]
    if subset.album is not None:
        conditions["id IN (SELECT photo FROM album_entries WHERE album = ?)"] = [subset.album]
    if subset.spanning:
        conditions[f"(+taken >= ? OR +id {IN_LIST})"] = [
            subset.exactly_from,
            id_list(subset.spanning),
        ]
    return conditions


def _select(
    db: Connection, columns: str, source: str, conditions: Conditions, ordering: str, count: int
) -> list[Any]:
    return db.execute(
        f"SELECT {columns} FROM {source} WHERE {' AND '.join(conditions)} {ordering} LIMIT ?",
        [*(value for values in conditions.values() for value in values), count],
    ).fetchall()


def _ids_if_few(db: Connection, subset: Subset) -> list[int] | None:
    source = _from_matches(subset) if subset.match else _from_index(subset, "photos_by_taken")
    rows = _select(db, "id", *source, "", FEW + 1)
    return [id for (id,) in rows] if len(rows) <= FEW else None


def _with_vague_dates(db: Connection, subset: Subset) -> Subset:
    """A scan dated "1985" may be from June, though it is stored as the first of January."""
    if subset.earliest == -_ALL_TIME or not (spanning := photos.spanning(db, subset.earliest)):
        return subset
    earliest = min(spanning.values())
    return replace(subset, earliest=earliest, exactly_from=subset.earliest, spanning=(*spanning,))


def _within_folders_dates(db: Connection, subset: Subset) -> Subset:
    """An old folder lies behind all newer photos, which then need no walking."""
    if not subset.folder:
        return subset
    earliest, latest = db.execute(
        "SELECT min((SELECT min(taken) FROM photos WHERE folder = folders.id)),"
        " max((SELECT max(taken) FROM photos WHERE folder = folders.id))"
        " FROM folders WHERE path >= ? AND path < ?",
        keys_below(subset.folder),
    ).fetchone()
    return replace(
        subset, earliest=max(subset.earliest, earliest or 0), latest=min(subset.latest, latest or 0)
    )


def _cursor(backward: bool, row: _Row) -> str:
    return base64.urlsafe_b64encode(json.dumps([backward, *row]).encode()).decode()


def _read_cursor(cursor: str | None, order: str) -> tuple[bool, _Row | None]:
    if not cursor or cursor == "last":
        return bool(cursor), None
    if order == "taken" and periods.is_period(cursor):
        return False, _Row(ID_MASK, photos.seconds(periods.span(cursor)[1]))
    try:
        match [order, json.loads(base64.urlsafe_b64decode(cursor[:4096]))]:
            case [_, [_, int(id), _]] if not 0 <= id <= ID_MASK:
                pass
            case ["taken", [bool(backward), int(id), int(taken)]] if abs(taken) < _ALL_TIME - 1:
                return backward, _Row(id, taken)
            case ["name", [bool(backward), int(id), str(name)]]:
                return backward, _Row(id, name.encode().decode())
            case ["entropy", [bool(backward), int(id), int(bits) | float(bits)]]:
                return backward, _Row(id, float(bits))
    except (ValueError, OverflowError, RecursionError):
        pass
    raise BadOption("That cursor is not one of ours. Start again from the first page.")
