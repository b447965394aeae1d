"""The library file under kills, full disks, other processes and other programs' files."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from cbir import Library
from cbir.cli import main
from cbir.errors import BadLibrary
from cbir.signals import STOP_SIGNALS
from tests.pictures import fingerprint, save, scene
from tests.privileges import mounted

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and file modes")

# Commits photo by photo, and says how many there are after each commit.
INDEXER = """
import sys
from cbir import Library
from cbir.indexing import pipeline
from cbir.jobs import Progress

class Loud(Progress):
    def advance(self, steps=1):
        if self.stage == "Reading photos":
            print(library.status().photos, flush=True)

pipeline._BATCH_ITEMS = 1
print(0, flush=True)
with Library(sys.argv[1]) as library:
    library.index(sys.argv[2], progress=Loud())
"""
MANY = 600


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder, image = tmp_path_factory.mktemp("many"), scene(0)
    for number in range(MANY):
        # No two have one size, so none is taken for a copy.
        save(image, folder / f"{number}.jpg", comment=b"x" * (number + 1))
    return folder


def cbir(*arguments, **options):
    return subprocess.Popen([sys.executable, "-m", "cbir", *arguments], text=True, **options)


def whole_photos(path):
    """How many photos the file holds, after checking that it and each of them is whole."""
    with Library(path) as library, closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        photos, names, thumbnails, vectors = db.execute(
            "SELECT count(*), count(DISTINCT name), (SELECT count(*) FROM thumbnails),"
            " (SELECT count(*) FROM vectors) FROM photos"
        ).fetchone()
        assert photos == names == thumbnails == vectors / 4 == library.status().photos
        assert library.search(scene(0), by="color").compared == photos
        return photos


@posix_only
def test_fifty_kills_lose_nothing_that_was_committed(many, tmp_path):
    path, rng, kept = tmp_path / "killed.db", random.Random(0), 0
    for kill in range(50):
        command = [sys.executable, "-c", INDEXER, path, many]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as indexer:
            # The first kills fall while the file is being made, most others among commits.
            lines = [
                indexer.stdout.readline() for _ in range(1 if kill < 10 else rng.randint(1, 4))
            ]
            time.sleep(rng.uniform(0, 0.08 if len(lines) == 1 else 0.01))
            indexer.kill()
            committed = max(kept, *map(int, filter(None, lines + indexer.stdout.readlines())))
        kept = whole_photos(path)
        assert kept >= committed
    assert kept > 0
    with Library(path) as library:
        assert library.index(many).added == MANY - kept
    assert whole_photos(path) == MANY


def test_a_full_disk_leaves_the_file_whole(many, tmp_path):
    with mounted(tmp_path / "disk", options="size=5m") as disk:
        command = [sys.executable, "-c", INDEXER, disk / "full.db", many]
        indexer = subprocess.run(command, capture_output=True, text=True)
        assert "its disk is full" in indexer.stderr
        subprocess.run(["mount", "-o", "remount,size=100m", disk], check=True)
        assert whole_photos(disk / "full.db") == int(indexer.stdout.split()[-1]) > 0
        assert cbir("index", "--db", disk / "full.db").wait() == 0
        assert whole_photos(disk / "full.db") == MANY


@posix_only
@pytest.mark.parametrize("stop", STOP_SIGNALS)
def test_a_signal_stops_indexing_cleanly(many, library, stop):
    def hear_it():  # a shell or nohup may have turned it off
        signal.signal(stop, signal.SIG_DFL)

    options = {"stderr": subprocess.PIPE, "preexec_fn": hear_it, "start_new_session": True}
    with cbir("index", many, "--db", library.path, **options) as indexer:
        while not library.status().photos:
            time.sleep(0.01)
        os.killpg(indexer.pid, stop)  # as a terminal does, to the workers too
        assert indexer.wait() == 130
        assert "Traceback" not in indexer.stderr.read()
    assert 0 < whole_photos(library.path) < MANY
    assert library.skipped() == []


def test_processes_and_threads_index_one_library_at_once(many, library):
    others = [cbir("index", many, "--db", library.path) for _ in range(2)]
    with ThreadPoolExecutor() as threads:
        runs, seen = [threads.submit(library.index, many) for _ in range(2)], []
        while not all(run.done() for run in runs):
            result = library.search(scene(0), by="color")
            assert result.compared == result.total
            seen.append(result.total)
    assert [run.result().skipped for run in runs] == [[], []]
    assert [other.wait() for other in others] == [0, 0]
    assert seen == sorted(seen)
    assert library.search(scene(0)).compared == whole_photos(library.path) == MANY


@posix_only
def test_the_file_is_private_and_single_after_a_clean_stop(indexed):
    indexed.search(1)
    assert {path.stat().st_mode & 0o777 for path in indexed.path.parent.iterdir()} == {0o600}
    indexed.close()
    assert list(indexed.path.parent.iterdir()) == [indexed.path]


@posix_only
def test_a_file_that_arrives_readable_by_all_becomes_private(indexed):
    indexed.close()
    indexed.path.chmod(0o644)
    with Library(indexed.path):
        assert {path.stat().st_mode & 0o777 for path in indexed.path.parent.iterdir()} == {0o600}


def sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def foreign(path, journal="DELETE"):
    path.unlink()
    sql(path, f"PRAGMA journal_mode = {journal}; CREATE TABLE photos (theirs)")


def overwritten(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2 // 4096 * 4096)
        file.write(b"\xff" * 40_960)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (foreign, "another program"),
        (lambda path: foreign(path, "WAL"), "another program"),
        (lambda path: path.write_text("Dear diary," * 100), "no cbir library"),
        (lambda path: path.write_text("x"), "no cbir library"),
        (lambda path: os.truncate(path, 50_000), "damaged"),
        (lambda path: os.truncate(path, path.stat().st_size - 100), "damaged"),
        (overwritten, "damaged"),
        (lambda path: sql(path, "PRAGMA user_version = 99"), "newer cbir"),
    ],
)
def test_a_file_that_is_not_ours_to_write_is_refused_untouched(indexed, tmp_path, spoil, message):
    indexed.close()
    spoil(indexed.path)
    before = indexed.path.read_bytes()
    with pytest.raises(BadLibrary, match=message), Library(indexed.path) as library:
        library.index(save(scene(20), tmp_path / "more" / "new.jpg").parent)
    assert list(indexed.path.parent.iterdir()) == [indexed.path]
    assert indexed.path.read_bytes() == before


def test_a_folder_is_no_library_file(tmp_path):
    with pytest.raises(BadLibrary, match="cannot be opened"):
        Library(tmp_path)


def test_a_name_that_the_system_refuses_gets_a_sentence(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path / ("n" * 300), tmp_path / "file" / "photos.db"):
        with pytest.raises(BadLibrary, match="Cannot open"):
            Library(path)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["folders", "--help"])
def test_output_to_a_full_disk_gets_a_sentence(library, command):
    with open("/dev/full", "w") as full:
        run = cbir(command, "--db", library.path, stdout=full, stderr=subprocess.PIPE)
    assert run.communicate()[1].endswith("cbir: Cannot finish: No space left on device.\n")
    assert run.returncode == 1


def test_nothing_that_a_library_does_touches_a_photo_folder(library, photos, tmp_path):
    shutil.copy(photos / "1.jpg", photos / "twin.jpg")
    save(scene(2, (240, 180)), photos / "small.jpg")
    (photos / "bad.jpg").write_text("no picture")

    def state():
        return {path: fingerprint(path) for path in [photos, *photos.rglob("*")]}

    before = state()
    library.index(photos)
    for by in ("look", "color", "pattern", "copy"):
        library.search(photos / "1.jpg", by=by)
        library.search(2, by=by, region=(0, 0, 0.5, 0.5))
    library.preview(1)
    library.train()
    library.duplicates.find()
    assert len(library.duplicates.spares().spares) == 2
    library.backup(tmp_path / "backup.db")
    library.exclude(photos / "trip")
    library.forget(offline=True, missing=True)
    library.remove_folder(photos)
    assert state() == before


def test_only_indexing_says_that_its_work_is_kept(indexed, monkeypatch, capsys):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    for command, said in [("index", "run it again to continue.\n"), ("browse", "Stopped.\n")]:
        monkeypatch.setattr(Library, command, interrupt)
        assert main([command, "--db", str(indexed.path)]) == 130
        assert capsys.readouterr().err.endswith(said)


@pytest.mark.usefixtures("_no_workers")
def test_an_sqlite_that_trusts_no_schema_upgrades_indexes_and_backs_up(tmp_path, monkeypatch):
    def connect(*arguments, plain=sqlite3.connect, **options):
        db = plain(*arguments, **options)
        db.execute("PRAGMA trusted_schema = OFF")
        return db

    monkeypatch.setattr(sqlite3, "connect", connect)
    shutil.copy(Path(__file__).parent / "data" / "format-1.db", tmp_path / "old.db")
    save(scene(0), tmp_path / "photos" / "harbor.jpg")
    with Library(tmp_path / "old.db") as library:
        library.index(tmp_path / "photos")
        library.backup(tmp_path / "backup.db")
    with Library(tmp_path / "backup.db") as backup:
        assert [photo.name for photo in backup.browse(text="harbor").photos] == ["harbor.jpg"]
