"""A migration is all or nothing, checks its result, and survives a kill."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from cbir import Library
from cbir.errors import BadLibrary
from cbir.store import format
from tests.pictures import save, scene

pytestmark = pytest.mark.usefixtures("_no_workers")

# Dies with the migration's pages in the log, just before it would commit them.
KILLED = """
import os, sys
from cbir import Library
from cbir.store import format

format.MIGRATIONS.append("PRAGMA cache_size = 1;" + sys.argv[2])
format.is_sound = lambda db: os._exit(9)
Library(sys.argv[1])
"""


@pytest.fixture
def file(indexed, photos):
    """A closed library of eight photos, whose highest ids were used and removed."""
    indexed.exclude(photos / "trip")
    indexed.close()
    return indexed.path


def contents(file):
    with closing(sqlite3.connect(file)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: set(db.execute(f"SELECT * FROM {name}")) for (name,) in tables}


def version(file):
    with closing(sqlite3.connect(file)) as db:
        return format.version(db, file)


def rebuilding_photos(file, where="1"):
    """SQLite's own recipe for changing a table."""
    with closing(sqlite3.connect(file)) as db:
        (table,) = db.execute("SELECT sql FROM sqlite_master WHERE name = 'photos'").fetchone()
        others = db.execute(
            "SELECT type, name, sql FROM sqlite_master"
            " WHERE type IN ('index', 'trigger') AND sql NOT NULL"
        ).fetchall()
    return ";\n".join(
        [
            *(f"DROP {kind} IF EXISTS {name}" for kind, name, _ in others),
            table.replace("photos", "rebuilt", 1),
            f"INSERT INTO rebuilt SELECT * FROM photos WHERE {where}",
            "DROP TABLE photos",
            "ALTER TABLE rebuilt RENAME TO photos",
            *(sql for _, _, sql in others),
        ]
    )


@pytest.fixture
def migrate_with(monkeypatch):
    return lambda *steps: monkeypatch.setattr(format, "MIGRATIONS", [*format.MIGRATIONS, *steps])


def test_rebuilding_photos_keeps_every_row_and_uses_no_id_again(file, migrate_with, photos):
    before = contents(file)
    migrate_with(rebuilding_photos(file), "-- A step may end in a comment.")
    with Library(file) as library:
        assert contents(file) == before
        library.index(save(scene(20), photos / "new.jpg").parent)
        assert library.search(scene(20)).matches[0].id == 13
    assert version(file) == format.newest_version()


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (lambda file: "no SQL", "syntax error"),
        (lambda file: "UPDATE photos SET name = NULL", "NOT NULL"),
        (lambda file: rebuilding_photos(file, where="id > 1"), "rows that are gone"),
        (lambda file: "DELETE FROM thumbnails", "thumbnails would be lost"),
    ],
)
def test_a_migration_that_goes_wrong_changes_nothing(file, migrate_with, step, cause):
    migrate_with("CREATE TABLE stars (photo)", step(file))
    before = file.read_bytes()
    with pytest.raises(BadLibrary, match=cause):
        Library(file)
    assert file.read_bytes() == before


def test_a_killed_migration_is_done_again(file, migrate_with):
    before, step = contents(file), rebuilding_photos(file)
    assert subprocess.run([sys.executable, "-c", KILLED, file, step]).returncode == 9
    assert file.with_name(f"{file.name}-wal").stat().st_size
    migrate_with(step)
    Library(file).close()
    assert contents(file) == before
    assert version(file) == format.newest_version()
