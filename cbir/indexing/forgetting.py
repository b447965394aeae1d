"""Dropping all that the library keeps of photos. No file is ever touched."""

import time

from cbir.paths import AnyPath
from cbir.store import album_links, files, folders, skipped, text_index, window
from cbir.store.database import Database

MISSING_DAYS = 30
_FORGOTTEN_AT_ONCE = 2000  # so that other writers get their turn


def forget(database: Database, offline: bool, missing: bool, folder: AnyPath | None) -> int:
    with database.reading() as db:
        top = b"" if folder is None else folders.resolve(db, folder)
        inside = [stored for key, stored in folders.stored(db).items() if key.startswith(top)]
        away = [stored.id for stored in inside if stored.offline]
        ids = {
            *(files.ids_in(db, away) if offline else ()),
            *(files.missing_in(db, [stored.id for stored in inside]) if missing else ()),
        }
    _forget(database, sorted(ids))
    _relink_albums(database)
    return len(ids)


def tidy(database: Database) -> None:
    """Forget what is outside the chosen folders, and what has been missing for too long."""
    with database.reading() as db:
        covers = folders.scope(db).covers
        outside = [folder.id for key, folder in folders.stored(db).items() if not covers(key)]
        expired = files.missing_before(db, time.time() - MISSING_DAYS * 86_400)
        ids = files.ids_in(db, outside) + expired
        failures = [path for path in skipped.failures(db) if not covers(path)]
    _forget(database, ids)
    _relink_albums(database)
    if failures:
        with database.writing() as db:
            skipped.remove(db, failures)


def _forget(database: Database, ids: list[int]) -> None:
    for start in range(0, len(ids), _FORGOTTEN_AT_ONCE):
        with database.writing() as db:
            files.forget(db, ids[start : start + _FORGOTTEN_AT_ONCE])
            folders.remove_empty(db)
            window.trim_log(db)
    if ids:
        with database.writing() as db:
            text_index.purge(db)


def _relink_albums(database: Database) -> None:
    """Only once a scan is over: until then, a photo that seems missing may just have moved."""
    with database.reading() as db:
        is_due = bool(album_links.due(db))
    if is_due:
        with database.writing() as db:
            album_links.relink(db)
