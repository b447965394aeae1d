"""Pairs of contents that have been compared, so that no search reads their files again."""

from collections.abc import Collection, Iterable
from sqlite3 import Connection

from cbir.matching.versions import Advantage, Comparison
from cbir.store import settings

# By both orders of the two digests; None for two different pictures.
Known = dict[tuple[bytes, bytes], Comparison | None]

_SELECT = "SELECT second, first_holds, second_holds FROM comparisons WHERE first = ?"


def among(db: Connection, digests: Collection[bytes]) -> Known:
    known: Known = {}
    for first in digests:
        # Rows are filed under the smaller digest. A cluster's best content may have thousands.
        if len(digests) == 2:
            rows = db.execute(f"{_SELECT} AND second = ?", [first, max(digests)])
        else:
            rows = db.execute(_SELECT, [first])
        for second, *holds in rows:
            if second in digests:
                found = None if None in holds else Comparison(*map(Advantage, holds))
                known[first, second], known[second, first] = found, found and found.swapped()
    return known


def add(db: Connection, pairs: Iterable[tuple[bytes, bytes, Comparison | None]]) -> None:
    for first, second, found in pairs:
        if first > second:
            first, second, found = second, first, found and found.swapped()
        holds = [*map(int, found)] if found else [None, None]
        db.execute(
            "INSERT OR REPLACE INTO comparisons VALUES (?, ?, ?, ?)", [first, second, *holds]
        )


def prune(db: Connection, version: int) -> None:
    """Forget those of contents that have left, and all that another version made."""
    if settings.get(db, "comparisons_version") != version:
        db.execute("DELETE FROM comparisons")
        settings.put(db, "comparisons_version", version)
    db.execute(
        "DELETE FROM comparisons WHERE NOT EXISTS (SELECT 1 FROM photos WHERE digest = first)"
        " OR NOT EXISTS (SELECT 1 FROM photos WHERE digest = second)"
    )
