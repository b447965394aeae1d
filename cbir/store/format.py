"""The format of the library file: recognizing it, creating it and bringing it up to date."""

import itertools
import sqlite3
from datetime import date
from pathlib import Path

from cbir.assets import ASSETS
from cbir.errors import BadLibrary
from cbir.jobs import Progress
from cbir.store.failures import code_of, explained, is_damage

APPLICATION_ID = int.from_bytes(b"cbir")
# `migrations/2.sql` takes a file from version 1 to 2. `schema.sql` is always the newest version.
MIGRATIONS = [
    path.read_text(encoding="utf-8")
    for path in sorted(
        Path(__file__).with_name("migrations").glob("*.sql"), key=lambda p: int(p.stem)
    )
]
_KEPT = {"roots", "exclusions", "photos", "thumbnails"}  # no migration may change their rows' count
_BULK = {"thumbnails", "vectors"}  # nineteen twentieths of a file
_SMALL_BYTES = 256 << 20  # are checked in full in about a second
_STEPS_BETWEEN_CHECKS = 100_000  # of SQLite's machine: some milliseconds


def newest_version() -> int:
    return 1 + len(MIGRATIONS)


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def dated(path: Path, label: str) -> Path:
    """An unused name, such as `library.before-restore-2026-05-31.db`."""
    stem = f"{path.stem}.{label}-{date.today()}"
    stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in map(path.with_stem, stems) if not name.exists())


def is_small(path: Path) -> bool:
    return path.stat().st_size <= _SMALL_BYTES


def connect_alone(path: Path) -> sqlite3.Connection:
    """Read the file without its log, and without locks."""
    return _connect(path, "immutable=1&mode=ro")


def connect_to_read(path: Path) -> sqlite3.Connection:
    return _connect(path, "mode=ro")


def connect_untouched(path: Path) -> sqlite3.Connection:
    """Read a file that may be another program's, and leave its folder as it was."""
    # A writable connection would fold a log into its file, and a read-only one would make a log.
    logged = any(beside(path, log).exists() for log in ("-wal", "-journal"))
    return connect_to_read(path) if logged else _connect(path, "mode=rw")


def _connect(path: Path, options: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.as_uri()}?{options}", uri=True, timeout=60)


def identity(db: sqlite3.Connection) -> tuple[int, int]:
    """The application's id and the format's version."""
    query = "SELECT * FROM pragma_application_id, pragma_user_version"
    application, number = db.execute(query).fetchone()
    return application, number


def refuse_foreign(db: sqlite3.Connection, path: Path) -> None:
    application, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    ).fetchone()
    if application != APPLICATION_ID and (application or tables):
        raise BadLibrary(f"{path} is another program's database. Choose another file.")


def version(db: sqlite3.Connection, path: Path) -> int:
    """The file's format version, 0 if it is empty. Refuses what we cannot read."""
    refuse_foreign(db, path)
    if path.stat().st_size == 1:  # SQLite takes that for empty
        raise BadLibrary(f"{path} is no cbir library. Choose another file.")
    application, found = identity(db)
    if application and found > newest_version():
        raise BadLibrary(f"{path} was written by a newer cbir. Upgrade cbir to open it.")
    return found if application else 0


def upgrade(db: sqlite3.Connection, path: Path) -> None:
    """Create the tables, or migrate them, in one transaction that commits only a sound result."""
    found = version(db, path)
    if found == newest_version():  # another process was quicker
        return
    if not found:
        # An empty file needs no journal, and one left by a kill would look like someone else's.
        db.execute("PRAGMA journal_mode = MEMORY")
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA foreign_keys = OFF")  # or rebuilding a table deletes what refers to it
    db.execute("PRAGMA legacy_alter_table = ON")  # or it trips over the views of that table
    with db:
        if found:
            _migrate(db, "\n;".join(MIGRATIONS[found - 1 :]), path)
        else:
            _begin_with(db, (ASSETS / "schema.sql").read_text(encoding="utf-8"))
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {newest_version()}")


def is_sound(db: sqlite3.Connection, progress: Progress | None = None, table: str = "") -> bool:
    """Read every page, of the file or of one table, and compare every index with its table."""
    progress = progress or Progress()
    db.set_progress_handler(progress.check, _STEPS_BETWEEN_CHECKS)
    try:
        return bool(db.execute(f"PRAGMA integrity_check({table or 1})").fetchone() == ("ok",))
    except sqlite3.DatabaseError as error:
        if code_of(error) == sqlite3.SQLITE_INTERRUPT:  # the handler's exception is lost
            progress.check()
            raise KeyboardInterrupt from None
        if is_damage(error):
            return False
        raise
    finally:
        db.set_progress_handler(None, 0)


def _begin_with(db: sqlite3.Connection, script: str) -> None:
    # `executescript` would commit a transaction that was begun before it.
    db.executescript(f"BEGIN IMMEDIATE; {script}")


def _migrate(db: sqlite3.Connection, script: str, path: Path) -> None:
    def refusal(cause: object) -> BadLibrary:
        return BadLibrary(
            f"{path} could not be upgraded ({cause}), and is as it was."
            " Restore a backup, or keep the cbir that wrote it."
        )

    # To read what the script leaves alone would take a large library many times as long.
    unread = set() if is_small(path) else {table for table in _BULK if table not in script}
    before = _census(db, _KEPT - unread)
    last_ids = db.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
    db.execute("PRAGMA cache_size = -65536")  # in KB
    try:
        with explained(path):
            _begin_with(db, script)
    except sqlite3.Error as error:
        raise refusal(error) from error
    # A rebuilt table would count on from its highest row, and use deleted rows' ids again.
    db.executemany(
        "UPDATE sqlite_sequence SET seq = max(seq, :last) WHERE name = :table",
        [{"table": table, "last": last} for table, last in last_ids],
    )
    for what, found in _census(db, _KEPT - unread).items():
        if found != before[what]:
            raise refusal(f"{what} would be lost")
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    for table in tables - unread:
        if not is_sound(db, table=table):
            raise refusal("it is damaged")
        if db.execute(f"PRAGMA foreign_key_check({table})").fetchone():
            raise refusal(f"{table} would refer to rows that are gone")


def _census(db: sqlite3.Connection, tables: set[str]) -> dict[str, float]:
    """Each table's rows, and the sum of the ids by which the bulk refers to photos."""
    queries = {table: f"SELECT count(*) FROM {table}" for table in sorted(tables)}
    queries["photos' ids"] = "SELECT total(id) FROM photos"
    return {what: db.execute(query).fetchone()[0] for what, query in queries.items()}


def size(db: sqlite3.Connection) -> int:
    """The library's size in bytes, with what is still in its log."""
    pages = db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    return int(pages.fetchone()[0])


def page_size(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA page_size").fetchone()[0])
