"""The format of the library file: recognizing it, creating it and bringing it up to date."""

import sqlite3
from contextlib import closing
from pathlib import Path

from cbir.assets import ASSETS
from cbir.errors import BadLibrary

APPLICATION_ID = int.from_bytes(b"cbir")
# `migrations/2.sql` takes a file from version 1 to 2. `schema.sql` is always the newest version.
MIGRATIONS = [
    path.read_text(encoding="utf-8")
    for path in sorted(
        Path(__file__).with_name("migrations").glob("*.sql"), key=lambda p: int(p.stem)
    )
]


def newest_version() -> int:
    return 1 + len(MIGRATIONS)


def version_of(path: Path) -> int:
    """The file's format version, 0 if it is empty. Refuses, untouched, what is not ours."""
    # A writable connection would fold someone else's log into their file, and a read-only one
    # would leave a new log behind.
    logged = any(path.with_name(path.name + log).exists() for log in ("-wal", "-journal"))
    address = f"{path.as_uri()}?mode={'ro' if logged else 'rw'}"
    with closing(sqlite3.connect(address, uri=True, timeout=60)) as db:
        application, version, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    if path.stat().st_size == 1:  # SQLite takes that for empty
        raise BadLibrary(f"{path} is no cbir library. Choose another file.")
    if not (application or tables):
        return 0
    if application != APPLICATION_ID:
        raise BadLibrary(f"{path} is another program's database. Choose another file.")
    if version > newest_version():
        raise BadLibrary(f"{path} was written by a newer cbir. Upgrade cbir to open it.")
    return int(version)


def upgrade(db: sqlite3.Connection) -> None:
    """Create the tables, or migrate them, in one transaction."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version:
        steps = MIGRATIONS[version - 1 :]
    else:
        # An empty file needs no journal, and one left by a kill would look like someone else's.
        db.execute("PRAGMA journal_mode = MEMORY")
        steps = [(ASSETS / "schema.sql").read_text(encoding="utf-8")]
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA foreign_keys = OFF")  # or rebuilding a table deletes what refers to it
    db.executescript(
        f"BEGIN IMMEDIATE; {';'.join(steps)}; PRAGMA application_id = {APPLICATION_ID};"
        f"PRAGMA user_version = {newest_version()}; COMMIT;"
    )


def size(db: sqlite3.Connection) -> int:
    """The library's size in bytes, with what is still in its log."""
    pages = db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    return int(pages.fetchone()[0])
