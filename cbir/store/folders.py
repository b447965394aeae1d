"""The folders that the user added or left out, and those in which photos were found."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from sqlite3 import Connection, DatabaseError
from typing import NamedTuple

from cbir.errors import NotFound
from cbir.paths import AnyPath, absolute, exists_as_spelled, folder_key, from_key, keys_below
from cbir.records import AddedFolder, Folder, FolderState
from cbir.store.format import connect_untouched
from cbir.text import printable

_BELOW = "path >= ? AND path < ?"


@dataclass(frozen=True)
class Scope:
    """Which folders belong in the library."""

    roots: tuple[bytes, ...]
    exclusions: tuple[bytes, ...]

    def covers(self, key: bytes) -> bool:
        """The nearest choice above a path decides."""
        if not key.startswith(self.exclusions):
            return key.startswith(self.roots)
        choices = [choice for choice in self.roots + self.exclusions if key.startswith(choice)]
        return max(choices, key=len) in self.roots

    def by_root(self, counts: Mapping[bytes, int]) -> Counter[bytes]:
        """Add up counts by folder into counts by the nearest added folder."""
        totals: Counter[bytes] = Counter()
        for key in filter(self.covers, counts):
            totals[max(filter(key.startswith, self.roots), key=len)] += counts[key]
        return totals


class RootState(NamedTuple):
    state: FolderState
    unread: int


class StoredFolder(NamedTuple):
    id: int
    mount: bytes | None
    offline: bool
    photos: int
    sidecars: int | None  # their stamp; None until checked against the photos


def scope(db: Connection) -> Scope:
    return Scope(
        tuple(path for (path,) in db.execute("SELECT path FROM roots")),
        tuple(path for (path,) in db.execute("SELECT path FROM exclusions")),
    )


def roots_in(library: Path) -> list[str]:
    """The added folders of a library, if there is one, without creating or upgrading it."""
    with suppress(DatabaseError), closing(connect_untouched(library)) as db:
        return [from_key(root) for root in scope(db).roots]
    return []


def resolve(db: Connection, folder: AnyPath) -> bytes:
    """The key of a folder that the library knows, even an offline one or one behind a link."""
    as_given = folder_key(os.path.abspath(os.path.expanduser(folder)))
    if _is_known(db, as_given):
        return as_given
    if b"\0" not in as_given:
        key = folder_key(absolute(folder))
        if _is_known(db, key) or (key.startswith(scope(db).roots) and exists_as_spelled(key)):
            return key
    # A library from another system names its folders in a way that this one cannot resolve.
    if _is_known(db, foreign := folder_key(os.fspath(folder).replace("\\", "/"))):
        return foreign
    raise NotFound(f"{printable(folder)} is no folder of this library. Check its name, or add it.")


def _is_known(db: Connection, key: bytes) -> bool:
    return any(
        db.execute(f"SELECT 1 FROM {table} WHERE {_BELOW}", keys_below(key)).fetchone()
        for table in ("folders", "roots", "exclusions")
    )


def add_root(db: Connection, key: bytes, separate: bool = False) -> None:
    db.execute("INSERT OR IGNORE INTO roots (path, separate) VALUES (?, ?)", [key, separate])
    _set_words(db, key)


def separate_roots(db: Connection) -> tuple[bytes, ...]:
    return tuple(path for (path,) in db.execute("SELECT path FROM roots WHERE separate"))


def remove_root(db: Connection, key: bytes) -> None:
    db.execute("DELETE FROM roots WHERE path = ?", [key])
    for inner in scope(db).roots:
        if inner.startswith(key):
            _set_words(db, inner)


def root_states(db: Connection) -> dict[bytes, RootState]:
    rows = db.execute("SELECT path, state, unread FROM roots")
    return {path: RootState(state, unread) for path, state, unread in rows}


def set_root_states(db: Connection, states: Mapping[bytes, RootState]) -> None:
    db.executemany(
        "UPDATE roots SET state = ?, unread = ? WHERE path = ?",
        [(*state, key) for key, state in states.items()],
    )


def count_as_read(db: Connection, keys: Iterable[bytes]) -> None:
    """Take files off the count of unread ones, given the folder of each."""
    counts = scope(db).by_root(Counter(keys))
    db.executemany(
        "UPDATE roots SET unread = max(unread - ?, 0) WHERE path = ?",
        [(count, key) for key, count in counts.items()],
    )


def added(db: Connection) -> list[AddedFolder]:
    return [
        AddedFolder(**asdict(totals(db, key)), state=state, unread=unread)
        for key, (state, unread) in root_states(db).items()
    ]


def relocate(db: Connection, old: bytes, new: bytes) -> None:
    """Replace the start of every path at or below `old`."""
    owners_work = ("album_entries", "chosen_files", "chosen_folders")
    for table in ("roots", "exclusions", "skipped", "folders", *owners_work):
        paths = db.execute(f"SELECT path FROM {table} WHERE {_BELOW}", keys_below(old)).fetchall()
        # Moving a folder into itself, the deepest paths must make way first; out of it, last.
        paths.sort(key=lambda row: len(row[0]), reverse=len(new) > len(old))
        db.executemany(
            f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?",
            [(new + path.removeprefix(old), path) for (path,) in paths],
        )
    db.execute(f"UPDATE folders SET mount = NULL, offline = 0 WHERE {_BELOW}", keys_below(new))
    db.execute(f"UPDATE roots SET state = 'online' WHERE {_BELOW}", keys_below(new))
    _set_words(db, new)


def stored(db: Connection) -> dict[bytes, StoredFolder]:
    rows = db.execute("SELECT path, id, mount, offline, photos, sidecars FROM folders")
    return {path: StoredFolder(*rest) for path, *rest in rows}


def ensure(db: Connection, key: bytes, mount: bytes | None) -> int:
    """The id of a folder, which is added if it is new."""
    row = db.execute("SELECT id FROM folders WHERE path = ?", [key]).fetchone()
    if row:
        return int(row[0])
    insert = f"INSERT INTO folders (path, mount, words) VALUES (:path, :mount, {_words(':path')})"
    return db.execute(insert, {"path": key, "mount": mount}).lastrowid or 0


def _set_words(db: Connection, key: bytes) -> None:
    db.execute(f"UPDATE folders SET words = {_words('path')} WHERE {_BELOW}", keys_below(key))


def _words(path: str) -> str:
    """SQL for the words of a folder's path, from the outermost added folder down."""
    roots = "(SELECT path AS root FROM roots)"
    return f"folder_words({path}, (SELECT min(root) FROM {roots} WHERE instr({path}, root) = 1))"


def set_states(db: Connection, states: Iterable[StoredFolder]) -> None:
    db.executemany(
        "UPDATE folders SET mount = ?, offline = ?, sidecars = ? WHERE id = ?",
        [(state.mount, state.offline, state.sidecars, state.id) for state in states],
    )


def remove_empty(db: Connection) -> None:
    db.execute("DELETE FROM folders WHERE photos = 0 AND missing = 0")


def ids_below(db: Connection, key: bytes) -> list[int]:
    return [id for (id,) in db.execute(f"SELECT id FROM folders WHERE {_BELOW}", keys_below(key))]


def totals(db: Connection, key: bytes | None = None) -> Folder:
    """The counts in and below a folder, or in the whole library."""
    where, bounds = (_BELOW, keys_below(key)) if key else ("1", ())
    counts = db.execute(
        f"SELECT total(photos), total(photos * offline), total(missing) FROM folders WHERE {where}",
        bounds,
    ).fetchone()
    return Folder(from_key(key) if key else "", *map(int, counts))


def children(db: Connection, key: bytes) -> list[Folder]:
    """The folders directly in one that hold photos at some depth, by name."""
    rows = db.execute(f"SELECT path FROM folders WHERE {_BELOW} AND photos", keys_below(key))
    keys = {path[: path.index(b"/", len(key)) + 1] for (path,) in rows if path != key}
    return [totals(db, child) for child in sorted(keys, key=lambda child: child[:-1].lower())]
