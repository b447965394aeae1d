"""The library file under kills, full disks, other processes and other programs' files."""

import io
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
from itertools import islice
from pathlib import Path

import pytest

from cbir import Library
from cbir.cli import main
from cbir.errors import BadLibrary
from cbir.signals import STOP_SIGNALS
from tests import processes
from tests.pictures import fingerprint, save, scene
from tests.privileges import mounted
from tests.scans import posix_only

SCENE = scene(0, (64, 48))


def photos_in(folder, count):
    """No two have one size, so none is taken for a copy."""
    SCENE.save(jpeg := io.BytesIO(), "JPEG")
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.jpg").write_bytes(jpeg.getvalue() + bytes(number))
    return folder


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
        assert library.search(SCENE, by="color").compared == photos
        return photos


@posix_only
@pytest.mark.usefixtures("_no_workers")
def test_fifty_kills_lose_nothing_that_was_committed(tmp_path):
    folder, rng, kept = photos_in(tmp_path / "many", 150), random.Random(0), 0
    for kill in range(50):
        # The first kills fall while a new file is being made, the others among commits.
        path, is_new = tmp_path / f"{min(kill, 10)}.db", kill <= 10
        with processes.indexing(path, folder) as (indexer, said):
            counts = list(islice(said, 1 if is_new else rng.randint(2, 3)))
            time.sleep(rng.uniform(0, 0.02 if is_new else 0.005))
            indexer.kill()
            committed = max(0 if is_new else kept, *counts, *said)
        kept = whole_photos(path)
        assert kept >= committed
    assert kept > 0
    with Library(path) as library:
        assert library.index(folder).added == 150 - kept
    assert whole_photos(path) == 150


@pytest.mark.usefixtures("_no_workers")
def test_a_full_disk_leaves_the_file_whole(tmp_path):
    folder = photos_in(tmp_path / "many", 40)
    with mounted(tmp_path / "disk", options="size=2m") as disk:
        with processes.indexing(disk / "full.db", folder) as (_, said):
            *_, committed, error = said
        assert "its disk is full" in error
        subprocess.run(["mount", "-o", "remount,size=100m", disk], check=True)
        assert whole_photos(disk / "full.db") == committed > 0
        assert main(["index", "--db", str(disk / "full.db")]) == 0
        assert whole_photos(disk / "full.db") == 40


@posix_only
@pytest.mark.parametrize("stop", STOP_SIGNALS)
def test_a_signal_stops_indexing_cleanly(library, tmp_path, stop):
    def hear_it():  # a shell or nohup may have turned it off
        signal.signal(stop, signal.SIG_DFL)

    folder = photos_in(tmp_path / "many", 200)
    script = (
        "import cbir.cli, cbir.indexing.pipeline as p; p._BATCH_ITEMS = 1; exit(cbir.cli.main())"
    )
    command = [sys.executable, "-c", script, "index", folder, "--db", library.path]
    options = {"stderr": subprocess.PIPE, "preexec_fn": hear_it, "start_new_session": True}
    with subprocess.Popen(command, text=True, **options) as indexer:
        while not library.status().photos:
            time.sleep(0.005)
        os.killpg(indexer.pid, stop)  # as a terminal does, to the workers too
        assert indexer.wait() == 130
        assert "Traceback" not in indexer.stderr.read()
    assert 0 < whole_photos(library.path) < 200
    assert library.skipped() == []


@pytest.mark.usefixtures("_no_workers", "_small_batches")
def test_processes_and_threads_index_one_library_at_once(library, tmp_path):
    folder = photos_in(tmp_path / "many", 60)
    with (
        processes.indexing(library.path, folder) as (_, first),
        processes.indexing(library.path, folder) as (_, second),
        ThreadPoolExecutor() as threads,
    ):
        runs, seen = [threads.submit(library.index, folder) for _ in range(2)], []
        others = [threads.submit(list, said) for said in (first, second)]
        while not all(run.done() for run in runs + others):
            result = library.search(SCENE, by="color")
            assert result.compared == result.total
            seen.append(result.total)
    assert [run.result().skipped for run in runs] == [[], []]
    assert all(isinstance(said, int) for other in others for said in other.result())
    assert seen == sorted(seen)
    assert library.search(SCENE).compared == whole_photos(library.path) == 60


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
@pytest.mark.usefixtures("_no_workers")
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
        arguments = [sys.executable, "-m", "cbir", command, "--db", library.path]
        run = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert run.stderr.endswith("cbir: Cannot finish: No space left on device.\n")
    assert run.returncode == 1


@pytest.mark.usefixtures("_no_workers")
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
