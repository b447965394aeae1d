"""The entropy window, through which every photo reaches a search, and the log of changes."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cbir.store.lists import IN_LIST, id_list

ROW = np.dtype([("id", "i8"), ("entropy", "f8"), ("folder", "i8"), ("taken", "i8")])
_SELECT = "SELECT id, entropy, folder, taken FROM photos"
_IN_WINDOW = "entropy BETWEEN ? AND ? AND missing_since IS NULL"
_KEPT_CHANGES = 100_000  # past this many, reloading is as quick as catching up


def between(
    db: Connection, low: float, high: float, among: Sequence[int] | None = None
) -> NDArray[Any]:
    """The `ROW` of each photo whose entropy is in the window, lowest first."""
    if among is None:
        rows = db.execute(f"{_SELECT} WHERE {_IN_WINDOW} ORDER BY entropy", [low, high])
    else:
        rows = db.execute(
            f"{_SELECT} NOT INDEXED WHERE {_IN_WINDOW} AND id {IN_LIST} ORDER BY entropy",
            [low, high, id_list(among)],
        )
    return np.fromiter(rows, ROW)


def revision(db: Connection) -> int:
    return int(db.execute("SELECT max(revision) FROM changes").fetchone()[0] or 0)


def changed_since(db: Connection, revision: int) -> list[int] | None:
    """The photos that have changed, or None if the log no longer reaches back that far."""
    (oldest,) = db.execute("SELECT min(revision) FROM changes").fetchone()
    if oldest > revision + 1:
        return None
    rows = db.execute("SELECT DISTINCT photo FROM changes WHERE revision > ?", [revision])
    return [photo for (photo,) in rows]


def log_change(db: Connection, photo: int) -> None:
    """Triggers log changes to photos; this is for a vector that comes after its photo."""
    db.execute("INSERT INTO changes (photo) VALUES (?)", [photo])


def trim_log(db: Connection) -> None:
    db.execute("DELETE FROM changes WHERE revision <= ?", [revision(db) - _KEPT_CHANGES])
