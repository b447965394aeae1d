"""Making a backup, and `cbir restore`."""

import os
import shutil

import pytest

from cbir import Library
from cbir.errors import BadLibrary, BadOption, Cancelled, NotFound
from cbir.jobs import Progress
from cbir.store import partials
from tests import processes
from tests.test_library_file import foreign, overwritten, sql, whole_photos
from tests.test_wal import FORMAT_1, count, killed

pytestmark = pytest.mark.usefixtures("_no_workers")


def cut_off(path):
    os.truncate(path, path.stat().st_size - 100)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def backup(indexed, tmp_path):
    """Of the twelve photos, alone in its folder."""
    (tmp_path / "backups").mkdir()
    indexed.backup(tmp_path / "backups" / "copy.db")
    return tmp_path / "backups" / "copy.db"


def test_a_backup_is_whole_and_private_and_overwrites_nothing(indexed, backup, tmp_path):
    assert names(backup.parent) == ["copy.db"]
    assert os.name != "posix" or backup.stat().st_mode & 0o777 == 0o600
    assert whole_photos(backup) == 12
    with pytest.raises(BadOption, match="exists"):
        indexed.backup(backup)
    for target in (tmp_path / "mistyped" / "copy.db", tmp_path / ("n" * 300)):
        with pytest.raises(BadLibrary, match="Cannot write"):
            indexed.backup(target)


@pytest.mark.parametrize("spoil", [overwritten, cut_off])
def test_a_damaged_library_gives_no_backup(indexed, backup, spoil):
    indexed.close()
    with Library(indexed.path) as library:
        spoil(library.path)
        with pytest.raises(BadLibrary, match=r"No backup was made: .*photos\.db is damaged"):
            library.backup(backup.with_name("second.db"))
    assert names(backup.parent) == ["copy.db"]


def test_a_cancelled_backup_leaves_nothing(indexed, backup):
    class Impatient(Progress):
        def advance(self, steps=1):
            self.cancel()

    with pytest.raises(Cancelled):
        indexed.backup(backup.with_name("second.db"), Impatient())
    assert names(backup.parent) == ["copy.db"]


def test_the_next_backup_removes_what_a_kill_left_and_nothing_else(indexed, backup):
    folder = backup.parent
    processes.run_until_killed(processes.back_up, indexed.path, folder / "monday.db")
    assert list(folder.glob("monday.db*partial"))
    for name in ("tuesday.db.4711.partial", "tuesday.db.4711.partial-journal", "film.1.partial"):
        (folder / name).touch()
    with partials.writing(folder / "running.db") as running:
        indexed.backup(folder / "tuesday.db")
        assert running.exists()
    assert names(folder) == ["copy.db", "film.1.partial", "tuesday.db"]


def test_a_restore_keeps_the_library_that_it_replaces_with_its_last_commits(indexed, backup):
    indexed.close()
    backup.chmod(0o444)
    before = backup.read_bytes()
    killed(indexed.path)
    kept = Library.restore(backup, indexed.path)
    assert names(indexed.path.parent) == sorted([kept.name, "photos.db"])
    assert os.name != "posix" or indexed.path.stat().st_mode & 0o777 == 0o600
    assert (names(backup.parent), backup.read_bytes()) == (["copy.db"], before)
    assert (whole_photos(indexed.path), whole_photos(kept)) == (12, 8)
    second = Library.restore(kept, indexed.path)
    assert (count(indexed.path), count(kept), count(second)) == (8, 8, 12)


@pytest.mark.parametrize("spoil", [overwritten, cut_off, lambda path: path.write_text("x" * 999)])
def test_a_damaged_library_is_replaced_and_kept(indexed, backup, spoil):
    indexed.close()
    spoil(indexed.path)
    before = indexed.path.read_bytes()
    assert Library.restore(backup, indexed.path).read_bytes() == before
    assert whole_photos(indexed.path) == 12


def test_a_cut_off_library_is_not_made_to_look_whole_by_an_upgrade(tmp_path):
    file = tmp_path / "photos.db"
    file.write_bytes(FORMAT_1.read_bytes()[:-100])
    with pytest.raises(BadLibrary, match="damaged"):
        Library(file)
    assert file.read_bytes() == FORMAT_1.read_bytes()[:-100]


def test_a_library_of_the_first_format_is_restored_where_there_is_none(tmp_path):
    assert Library.restore(shutil.copy(FORMAT_1, tmp_path), tmp_path / "new" / "photos.db") is None
    assert count(tmp_path / "new" / "photos.db") == 8


def test_a_killed_library_is_restored_with_its_log(indexed, tmp_path):
    indexed.close()
    killed(indexed.path)
    Library.restore(indexed.path, tmp_path / "new.db")
    assert whole_photos(tmp_path / "new.db") == 8


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (overwritten, "Choose another backup"),
        (cut_off, "Choose another backup"),
        (lambda path: os.truncate(path, 40_960), "Choose another backup"),
        (lambda path: path.write_text(""), "Choose another backup"),
        (lambda path: path.write_text("Dear diary," * 100), "Choose another backup"),
        (foreign, "another program"),
        (lambda path: sql(path, "PRAGMA user_version = 99"), "newer cbir"),
        (os.remove, "no backup at"),
    ],
)
def test_a_bad_backup_replaces_nothing(indexed, backup, spoil, message):
    indexed.close()
    spoil(backup)
    with pytest.raises((BadLibrary, NotFound), match=message):
        Library.restore(backup, indexed.path)
    assert names(indexed.path.parent) == ["photos.db"]
    assert count(indexed.path) == 12


def test_only_a_library_that_is_not_in_use_is_replaced(indexed, backup, monkeypatch):
    monkeypatch.setattr("cbir.store.backups._CLOSING_SECONDS", 0)
    indexed.close()
    with Library(indexed.path), pytest.raises(BadLibrary, match="in use"):
        Library.restore(backup, indexed.path)
    with pytest.raises(BadOption, match="the library itself"):
        Library.restore(backup, backup)
    with pytest.raises(BadLibrary, match="cannot be opened"):
        Library.restore(backup, indexed.path.parent)
    foreign(indexed.path)
    with pytest.raises(BadLibrary, match="another program"):
        Library.restore(backup, indexed.path)
