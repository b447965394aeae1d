"""A log is applied to the file that it was written for, and to no other."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cbir import Library
from cbir.errors import BadLibrary
from cbir.store import wal
from tests.processes import remove_four, remove_four_plainly, run_until_killed

FORMAT_1 = Path(__file__).with_name("data") / "format-1.db"


def killed(path, *backup, script=remove_four):
    run_until_killed(script, path, *backup)
    assert wal.log_of(path).stat().st_size
    clock = path.with_name("clock")  # file times move in ticks, and what follows must be later
    while not clock.exists() or clock.stat().st_mtime_ns <= wal.log_of(path).stat().st_mtime_ns:
        clock.write_text("tick")
    clock.unlink()


def count(path):
    with Library(path) as library, closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return library.status().photos


def backup_of_first_release(target):
    with (
        closing(sqlite3.connect(f"{FORMAT_1.as_uri()}?immutable=1", uri=True)) as db,
        closing(sqlite3.connect(target)) as copy,
    ):
        db.backup(copy)
    return target


@pytest.fixture(params=[shutil.copyfile, shutil.copy2, os.replace], ids=["cp", "cp -p", "mv"])
def put(request):
    return request.param


@pytest.fixture(params=["made", "restored"])
def file(request, tmp_path):
    """A library of eight photos, as the first release left it."""
    if request.param == "made":
        return Path(shutil.copy(FORMAT_1, tmp_path / "photos.db"))
    return backup_of_first_release(tmp_path / "photos.db")


each_release = pytest.mark.parametrize(
    "script", [remove_four, remove_four_plainly], ids=["new", "0.1.0"]
)


@each_release
def test_a_backup_put_over_a_killed_library_is_what_opens(file, script, put, tmp_path, caplog):
    killed(file, tmp_path / "backup.db", script=script)
    log = wal.log_of(file).read_bytes()
    put(tmp_path / "backup.db", file)
    assert count(file) == 8
    (aside,) = tmp_path.glob("photos.set-aside-*.db-wal")
    assert aside.read_bytes() == log
    assert aside.name in caplog.text


@each_release
@pytest.mark.parametrize("upgraded", [False, True])
def test_so_is_a_backup_of_either_format(file, script, upgraded, tmp_path):
    backup = backup_of_first_release(tmp_path / "old.db")
    if upgraded:
        with Library(backup) as library:
            library.backup(backup := tmp_path / "new.db")
    killed(file, script=script)
    shutil.copy(backup, file)
    assert count(file) == 8


def test_so_is_a_plain_copy_from_just_before_the_log_began(file, put, tmp_path):
    killed(file)
    assert count(file) == 4
    shutil.copy(file, tmp_path / "copy.db")
    killed(file)
    put(tmp_path / "copy.db", file)
    assert count(file) == 4


def test_so_is_a_backup_put_over_a_library_that_is_still_open(file, put, tmp_path):
    if os.name == "nt" and put is os.replace:
        pytest.skip("Windows lets an open file be overwritten, but not replaced")
    with Library(file) as library:
        library.backup(tmp_path / "backup.db")
        library.remove_folder(library.status().folders[0].path)
        put(tmp_path / "backup.db", file)
        with pytest.raises(BadLibrary, match="replaced while in use"):
            library.add_folder(tmp_path)
    assert count(file) == 8


def test_so_is_a_file_that_only_a_check_can_tell_from_the_logs_own(tmp_path):
    file, other = (Path(shutil.copy(FORMAT_1, tmp_path / name)) for name in ("a.db", "b.db"))
    with closing(sqlite3.connect(other)) as db:
        db.executescript("DELETE FROM thumbnails; VACUUM")
    with other.open("r+b") as stream:
        stream.write(file.read_bytes()[:28])  # the change counter
    killed(file, script=remove_four_plainly)
    os.replace(other, file)
    assert count(file) == 8


@each_release
@pytest.mark.parametrize("carry", [None, shutil.copyfile, shutil.copy2, os.replace])
def test_a_librarys_own_log_is_applied_wherever_both_have_gone(file, script, carry, tmp_path):
    killed(file, script=script)
    if carry:
        moved = tmp_path / "moved.db"
        carry(file, moved)
        carry(wal.log_of(file), wal.log_of(moved))
        file = moved
    assert count(file) == 4
    assert list(tmp_path.glob("*set-aside*")) == []


@each_release
@pytest.mark.parametrize("share", [0.1, 0.5, 1])
def test_and_after_a_kill_in_the_middle_of_a_checkpoint(file, script, share):
    killed(file, script=script)
    pages = sorted({frame.number: frame.page for frame in wal._frames(file)}.items())
    with file.open("r+b") as stream:
        for number, page in pages[: int(share * len(pages))]:
            stream.seek((number - 1) * len(page))
            stream.write(page)
    assert count(file) == 4


def test_and_when_another_program_wrote_it(file):
    assert count(file) == 8
    killed(file, script=remove_four_plainly)
    assert count(file) == 4


def test_a_log_whose_library_was_moved_alone_is_kept_for_it(file, tmp_path):
    killed(file)
    moved = file.rename(tmp_path / "moved.db")
    assert count(file) == 0
    (aside,) = tmp_path.glob("*set-aside*")
    aside.rename(wal.log_of(moved))
    assert count(moved) == 4
