"""Copying a library, and putting a copy in a library's place."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cbir.errors import BadLibrary, BadOption, NotFound
from cbir.jobs import Progress
from cbir.store import format, locks, partials, wal
from cbir.store.database import Database
from cbir.store.failures import DAMAGED, code_of, explained, is_damage, trying

_PAGES_A_STEP = 4096
_CLOSING_SECONDS = 2  # that a restore waits for the library's last user to leave


def back_up(database: Database, target: Path, progress: Progress) -> None:
    """Write a whole copy. It appears under its name only when it is complete and checked."""
    with trying("write", target):
        if target.exists():
            raise BadOption(f"{target} exists already. Choose a new name for the backup.")
        with partials.writing(target) as partial:
            with database.reading() as db:
                if not _copy(db, database.path, partial, target, progress):
                    raise BadLibrary(f"No backup was made: {database.path} {DAMAGED}")
            partial.rename(target)


def restore(backup: Path, path: Path, progress: Progress) -> Path | None:
    """Put a checked copy of a backup at `path`. Returns where the file that was there is kept."""
    with trying("open", backup):
        if not backup.exists():
            raise NotFound(f"There is no backup at {backup}. Check its name.")
    with trying("write", path):
        if path.exists() and path.samefile(backup):
            raise BadOption(f"{backup} is the library itself. Name a backup of it.")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _make_ready(path)  # now too, to refuse before a long copy
        with partials.writing(path) as partial:
            _copy_backup(backup, partial, path, progress)
            _make_ready(path)
            kept = _move_aside(path) if path.exists() else None
            partial.rename(path)
    return kept


def _copy_backup(backup: Path, partial: Path, target: Path, progress: Progress) -> None:
    with trying("open", backup):
        logged = wal.log_of(backup).exists() and not wal.is_foreign(backup)
        connect = format.connect_to_read if logged else format.connect_alone
        with _despite_damage(), closing(connect(backup)) as db:
            db.execute("BEGIN")
            if format.version(db, backup) and _copy(db, backup, partial, target, progress):
                return
    raise BadLibrary(f"{backup} is damaged, or is no cbir library. Choose another backup.")


def _copy(
    db: sqlite3.Connection, source: Path, partial: Path, target: Path, progress: Progress
) -> bool:
    """Copy the snapshot that `db` reads, and say whether the copy is sound."""
    if wal.is_cut_off(source, format.page_size(db)):
        return False
    progress.begin("Copying the library (MB)", format.size(db) // 10**6)
    page_megabytes = format.page_size(db) / 10**6

    def report(status: int, left: int, pages: int) -> None:
        progress.advance(int((pages - left) * page_megabytes) - progress.done)

    with explained(target), closing(sqlite3.connect(partial, isolation_level=None)) as copy:
        # Without shared memory, a backup can be written to a network share.
        copy.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF")
        db.backup(copy, pages=_PAGES_A_STEP, progress=report)
        progress.begin("Checking the copy")
        if not format.is_sound(copy, progress):
            return False
        wal.clear_id(copy)
    return True


def _make_ready(path: Path) -> None:
    """Fold a library's own log into it. Refuses one that is in use, or another program's file."""
    wal.set_aside_if_foreign(path)
    if not path.exists():
        return
    with _despite_damage(), closing(format.connect_untouched(path)) as db:
        format.refuse_foreign(db, path)
    try:
        with _despite_damage(), closing(sqlite3.connect(path, timeout=_CLOSING_SECONDS)) as db:
            db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.OperationalError as error:
        if code_of(error) == sqlite3.SQLITE_BUSY:
            raise BadLibrary(f"{path} is in use. Stop cbir, then restore it.") from error
        raise


@contextmanager
def _despite_damage() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise


def _move_aside(path: Path) -> Path:
    kept = format.dated(path, "before-restore")
    path.rename(kept)
    with suppress(FileNotFoundError):  # only a damaged library still has a log
        wal.log_of(path).rename(wal.log_of(kept))
    format.beside(path, "-shm").unlink(missing_ok=True)
    locks.remove_all(path)
    return kept
