"""What the owner has chosen about duplicates. Each choice has a number, its verdict."""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from cbir.store.duplicates import Member

KEPT, GIVEN_UP = 0, 1  # the sides of a choice to keep

_ENTRIES = (
    "SELECT verdict, kind, photo, digest, path, side, companions"
    " FROM chosen_files CROSS JOIN choices USING (verdict)"
)


class Entry(NamedTuple):
    """A file, as it was when a choice named it."""

    verdict: int
    kind: str
    id: int
    digest: bytes
    key: bytes
    side: int  # in a dismissal, the files of different sides stay apart
    companions: int


def add(db: Connection, kind: str, files: Sequence[tuple[Member, int]]) -> int:
    """Store a choice about files, each with its side, unless it repeats the last one on them."""
    rows = [(file.id, file.digest, file.key, side, file.companions) for file, side in files]
    about = entries(db, {file.digest for file, _ in files})
    last = max((entry.verdict for entry in about if entry.kind == kind), default=0)
    if sorted(entry[2:] for entry in entries_of(db, last)) == sorted(rows):
        return last
    verdict = _new(db, kind)
    insert = "INSERT INTO chosen_files VALUES (?, ?, ?, ?, ?, ?)"
    db.executemany(insert, [(verdict, *row) for row in rows])
    return verdict


def add_preference(db: Connection, folder: bytes, over: bytes | None) -> int:
    """Store a choice of a folder, unless it is in force already."""
    for verdict, preference in reversed(preferences(db).items()):
        if preference == (folder, over):
            return verdict
        if preference == (over, folder):
            break
    verdict = _new(db, "prefer")
    rows = [(verdict, side, key) for side, key in [(KEPT, folder), (GIVEN_UP, over)] if key]
    db.executemany("INSERT INTO chosen_folders VALUES (?, ?, ?)", rows)
    return verdict


def exists(db: Connection, verdict: int) -> bool:
    return db.execute("SELECT 1 FROM choices WHERE verdict = ?", [verdict]).fetchone() is not None


def remove(db: Connection, verdict: int) -> None:
    db.execute("DELETE FROM choices WHERE verdict = ?", [verdict])


def verdicts(db: Connection, kind: str | None) -> list[int]:
    """Of one kind or all, newest first."""
    select = "SELECT verdict FROM choices WHERE kind = ifnull(?, kind) ORDER BY 1 DESC"
    return [verdict for (verdict,) in db.execute(select, [kind])]


def entries(db: Connection, digests: Iterable[bytes]) -> list[Entry]:
    """Those with one of these contents, in the order of their sides."""
    rows = (row for one in digests for row in db.execute(f"{_ENTRIES} WHERE digest = ?", [one]))
    return sorted(map(Entry._make, rows), key=lambda entry: (entry.side, entry.id))


def entries_of(db: Connection, verdict: int) -> list[Entry]:
    rows = db.execute(f"{_ENTRIES} WHERE verdict = ? ORDER BY side, photo", [verdict])
    return list(map(Entry._make, rows))


def preferences(db: Connection) -> dict[int, tuple[bytes, bytes | None]]:
    """By verdict, oldest first: the preferred folder, and the one it is preferred over, if any."""
    rows = db.execute(
        "SELECT kept.verdict, kept.path, other.path FROM chosen_folders AS kept"
        " LEFT JOIN chosen_folders AS other ON other.verdict = kept.verdict AND other.side = ?"
        " WHERE kept.side = ? ORDER BY kept.verdict",
        [GIVEN_UP, KEPT],
    )
    return {verdict: (folder, over) for verdict, folder, over in rows}


def _new(db: Connection, kind: str) -> int:
    return db.execute("INSERT INTO choices (kind) VALUES (?)", [kind]).lastrowid or 0
