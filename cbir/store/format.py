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
_KEPT = ("roots", "exclusions", "photos", "thumbnails")  # no migration may lose a row of these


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


def upgrade(db: sqlite3.Connection, path: Path) -> None:
    """Create the tables, or migrate them, in one transaction that commits only a sound result."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version == newest_version():  # another process was quicker
        return
    if not version:
        # An empty file needs no journal, and one left by a kill would look like someone else's.
        db.execute("PRAGMA journal_mode = MEMORY")
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA foreign_keys = OFF")  # or rebuilding a table deletes what refers to it
    with db:
        if version:
            _migrate(db, MIGRATIONS[version - 1 :], path)
        else:
            _begin_with(db, [(ASSETS / "schema.sql").read_text(encoding="utf-8")])
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {newest_version()}")


def is_sound(db: sqlite3.Connection) -> bool:
    """Read every page, and compare every index with its table."""
    try:
        return bool(db.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return False
        raise


def _begin_with(db: sqlite3.Connection, scripts: list[str]) -> None:
    # `executescript` would commit a transaction that was begun before it.
    db.executescript("\n;".join(["BEGIN IMMEDIATE", *scripts]))


def _migrate(db: sqlite3.Connection, steps: list[str], path: Path) -> None:
    def refusal(cause: object) -> BadLibrary:
        return BadLibrary(
            f"{path} could not be upgraded ({cause}), and is as it was."
            " Restore a backup, or keep the cbir that wrote it."
        )

    rows = _row_counts(db)
    last_ids = db.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
    try:
        _begin_with(db, steps)
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT):
            raise refusal(error) from error
        raise
    # A rebuilt table would count on from its highest row, and use deleted rows' ids again.
    db.executemany(
        "UPDATE sqlite_sequence SET seq = max(seq, :last) WHERE name = :table",
        [{"table": table, "last": last} for table, last in last_ids],
    )
    if not is_sound(db):
        raise refusal("it is damaged")
    if orphan := db.execute("PRAGMA foreign_key_check").fetchone():
        raise refusal(f"{orphan[0]} would refer to rows that are gone")
    for table, count in _row_counts(db).items():
        if count < rows[table]:
            raise refusal(f"{table} would be lost")


def _row_counts(db: sqlite3.Connection) -> dict[str, int]:
    return {table: db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in _KEPT}


def size(db: sqlite3.Connection) -> int:
    """The library's size in bytes, with what is still in its log."""
    pages = db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    return int(pages.fetchone()[0])
