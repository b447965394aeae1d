"""Pages of photos. A page starts from a place in an index, so the last is as quick as the first."""

import base64
import json
from sqlite3 import Connection
from typing import Any

from cbir.errors import BadOption
from cbir.paths import keys_below
from cbir.records import Page
from cbir.store import files, photos

# Each order's column, index, and whether it runs from high to low.
ORDERS = {
    "taken": ("taken", "photos_by_taken", True),
    "name": ("search_name", "photos_by_name", False),
    "entropy": ("entropy", "photos_by_entropy", False),
}


def page(
    db: Connection,
    *,
    order: str,
    limit: int,
    cursor: str | None = None,
    name: str | None = None,
    folder: bytes | None = None,
    folder_is_small: bool = False,
) -> Page:
    """A small folder's photos are gathered and sorted; otherwise the order's index is walked."""
    column, index, descending = ORDERS[order]
    backward, start = _read_cursor(cursor)
    direction, beyond = ("DESC", "<") if descending != backward else ("ASC", ">")
    conditions: dict[str, list[Any]] = {"missing_since IS NULL": []}
    start_at: dict[str, list[Any]] = {}
    if folder and folder_is_small:
        index = "photos_by_place"
        below = "folder IN (SELECT id FROM folders WHERE path >= ? AND path < ?)"
        conditions[below] = [*keys_below(folder)]
    elif folder:
        below = "(SELECT path >= ? AND path < ? FROM folders WHERE id = folder)"
        conditions[below] = [*keys_below(folder)]
        if order == "taken":  # an old folder lies behind all newer photos, which need no walking
            first, last = _dates(db, folder)[:: -1 if direction == "DESC" else 1]
            conditions[f"? {beyond}= taken"] = [last]
            start_at = {f"taken {beyond}= ?": [first]}
    if name:
        conditions["instr(search_name, ?)"] = [files.search_name(name)]

    def fetch(extra: dict[str, list[Any]], count: int) -> list[tuple[int, Any]]:
        where = conditions | extra
        return db.execute(
            f"SELECT id, {column} FROM photos INDEXED BY {index} WHERE {' AND '.join(where)}"
            f" ORDER BY {column} {direction}, id {direction} LIMIT ?",
            [*(value for values in where.values() for value in values), count],
        ).fetchall()

    if start is None:
        rows = fetch(start_at, limit + 1)
    else:
        # Two queries, because SQLite would walk through all of a long run of equal values.
        id, value = start
        rows = fetch({f"{column} = ? AND id {beyond} ?": [value, id]}, limit + 1)
        rows += fetch({f"{column} {beyond} ?": [value]}, limit + 1 - len(rows))
    onward = _cursor(backward, rows[limit - 1]) if len(rows) > limit else None
    back = _cursor(not backward, rows[0]) if start and rows else None
    found = photos.get(db, (id for id, _ in rows[:limit]))
    return Page(found[::-1], back, onward) if backward else Page(found, onward, back)


def _dates(db: Connection, folder: bytes) -> tuple[int, int]:
    """The earliest and the latest `taken` below a folder."""
    earliest, latest = db.execute(
        "SELECT min((SELECT min(taken) FROM photos WHERE folder = folders.id)),"
        " max((SELECT max(taken) FROM photos WHERE folder = folders.id))"
        " FROM folders WHERE path >= ? AND path < ?",
        keys_below(folder),
    ).fetchone()
    return earliest, latest


def _cursor(backward: bool, row: tuple[int, Any]) -> str:
    return base64.urlsafe_b64encode(json.dumps([backward, *row]).encode()).decode()


def _read_cursor(cursor: str | None) -> tuple[bool, tuple[int, Any] | None]:
    if not cursor or cursor == "last":
        return bool(cursor), None
    try:
        match json.loads(base64.urlsafe_b64decode(cursor[:4096])):
            case [bool(backward), int(id), str(name)] if abs(id) < 2**63:
                return backward, (id, name.encode().decode())
            case [bool(backward), int(id), int(value) | float(value)] if abs(id) < 2**63:
                return backward, (id, float(value))
    except (ValueError, OverflowError, RecursionError):
        pass
    raise BadOption("That cursor is not one of ours. Start again from the first page.")
