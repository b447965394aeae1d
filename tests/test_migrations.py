"""A migration is all or nothing, checks its result, and survives a kill."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from cbir import Library
from cbir.errors import BadLibrary
from cbir.store import format, text_index
from tests import processes
from tests.pictures import save, scene
from tests.test_wal import FORMAT_1

pytestmark = pytest.mark.usefixtures("_no_workers")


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


@pytest.mark.parametrize("small_bytes", [2**30, 0], ids=["small", "large"])
def test_a_migration_that_goes_wrong_changes_nothing(file, monkeypatch, small_bytes):
    monkeypatch.setattr(format, "_SMALL_BYTES", small_bytes)
    before, released = file.read_bytes(), format.MIGRATIONS
    for step, cause in {
        "no SQL": "syntax error",
        "UPDATE photos SET name = NULL": "NOT NULL",
        rebuilding_photos(file, where="id > 1"): "photos would be lost",
        "UPDATE photos SET id = 99 WHERE id = 1": "ids would be lost",
        "DELETE FROM folders": "rows that are gone",
        "DELETE FROM thumbnails": "thumbnails would be lost",
        "PRAGMA writable_schema = ON;"
        "UPDATE sqlite_master SET sql = replace(sql, 'digest', 'name')"
        " WHERE name = 'photos_by_digest'; PRAGMA writable_schema = RESET": "damaged",
    }.items():
        monkeypatch.setattr(format, "MIGRATIONS", [*released, "CREATE TABLE stars (photo)", step])
        with pytest.raises(BadLibrary, match=cause):
            Library(file)
        assert file.read_bytes() == before


def test_a_large_library_is_upgraded_without_reading_its_bulk(tmp_path, monkeypatch):
    statements = []

    def connect(*arguments, plain=sqlite3.connect, **options):
        (db := plain(*arguments, **options)).set_trace_callback(statements.append)
        return db

    monkeypatch.setattr(sqlite3, "connect", connect)
    monkeypatch.setattr(format, "_SMALL_BYTES", 0)
    Library(shutil.copy(FORMAT_1, tmp_path)).close()
    assert "PRAGMA integrity_check(photos)" in statements
    assert not [sql for sql in statements if "thumbnails" in sql or "check(1)" in sql]


def test_ctrl_c_within_one_of_our_sql_functions_is_no_failure(tmp_path, photos, monkeypatch):
    def photo_terms(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(text_index, "photo_terms", photo_terms)
    with pytest.raises(KeyboardInterrupt):
        Library(shutil.copy(FORMAT_1, tmp_path))
    with pytest.raises(KeyboardInterrupt), Library(tmp_path / "new.db") as library:
        library.index(photos / "trip")


def test_a_killed_migration_is_done_again(file, migrate_with):
    before, step = contents(file), rebuilding_photos(file)
    processes.run_until_killed(processes.migrate, file, step)
    assert file.with_name(f"{file.name}-wal").stat().st_size
    migrate_with(step)
    Library(file).close()
    assert contents(file) == before
    assert version(file) == format.newest_version()
