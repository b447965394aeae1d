"""Changes that keep a size and a time, and stamps that change while the files do not."""

import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from cbir import images
from cbir.indexing.stamp import Stamp
from tests.pictures import save, scene
from tests.scans import counts, ids

pytestmark = [pytest.mark.changes_photos, pytest.mark.usefixtures("_no_workers")]
needs_inodes = pytest.mark.skipif(os.name == "nt", reason="Windows lists no inodes or change times")


@pytest.fixture
def archive(library, tmp_path):
    """Two folders of five files, all with one size and time."""
    for seed in range(10):
        file = save(scene(seed, (40, 30)), tmp_path / "all" / "ab"[seed // 5] / f"{seed % 5}.bmp")
        os.utime(file, (1e9, 1e9))
    library.index(tmp_path / "all")
    return tmp_path / "all"


@pytest.fixture
def hashed(monkeypatch):
    paths, file_digest = [], images.file_digest
    monkeypatch.setattr(images, "file_digest", lambda path: paths.append(path) or file_digest(path))
    return paths


def rewrite_stamps(library, assignments):
    with closing(sqlite3.connect(library.path)) as db, db:
        db.execute(f"UPDATE photos SET {assignments}")


def swap(one, other):
    aside = one.rename(one.with_name("aside"))
    other.rename(one), aside.rename(other)


def edit(file, in_place=True):
    new = save(scene(30, (40, 30)), file if in_place else file.with_name("new.bmp"))
    os.utime(new.replace(file), (1e9, 1e9))


def is_true_to_disk(library):
    return all(
        photo.digest == images.digest(Path(photo.path).read_bytes()).hex()
        for photo in library.browse().photos
    )


RENUMBERED, FORMAT_1 = "inode = inode + 1e12", "changed = 0"


@pytest.mark.parametrize("stamps", ["inode = inode", RENUMBERED, FORMAT_1])
@needs_inodes
def test_a_swap_is_noticed(library, archive, stamps):
    before = ids(library)
    rewrite_stamps(library, stamps)
    swap(archive / "a/1.bmp", archive / "a/2.bmp")
    assert counts(library.index()) == {"moved": 2, "unchanged": 8}
    assert ids(library)[archive / "a/1.bmp"] == before[archive / "a/2.bmp"]


@needs_inodes
def test_a_swap_of_folders_is_noticed(library, archive):
    swap(archive / "a", archive / "b")
    assert (counts(library.index()), is_true_to_disk(library)) == ({"moved": 10}, True)


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize("names", ["2", "01234"])
@needs_inodes
def test_an_edit_is_noticed(library, archive, in_place, names):
    for name in names:
        edit(archive / "a" / f"{name}.bmp", in_place)
    assert (library.index().changed, is_true_to_disk(library)) == (len(names), True)


@pytest.mark.parametrize(
    ("stamps", "hashes"), [(RENUMBERED, 0), (FORMAT_1, 0), (f"{RENUMBERED}, {FORMAT_1}", 4)]
)
@needs_inodes
def test_other_stamps_on_every_file_cost_few_hashes(library, archive, hashed, stamps, hashes):
    rewrite_stamps(library, stamps)
    assert (counts(library.index()), len(hashed)) == ({"unchanged": 10}, hashes)
    edit(archive / "a/2.bmp")
    assert counts(library.index()) == {"unchanged": 9, "changed": 1}
    assert len(hashed) == hashes + 1


@needs_inodes
def test_a_copy_of_the_whole_folder_is_not_hashed_whole(library, archive, hashed, tmp_path):
    library.relocate(archive, shutil.copytree(archive, tmp_path / "copy"))
    assert (counts(library.index()), len(hashed)) == ({"unchanged": 10}, 4)


def test_a_photo_without_a_date_follows_its_files_time(library, archive):
    then = datetime(1999, 12, 31, 23, 59).timestamp()
    for file in (archive / "a/1.bmp", (archive / "a/2.bmp").rename(archive / "moved.bmp")):
        os.utime(file, (then, then))
    library.index()
    assert [photo.taken for photo in library.browse().photos[-2:]] == ["1999-12-31T23:59:00"] * 2


def test_a_time_too_early_to_store_stays_in_the_past():
    year_1601 = -11_644_473_600 * 10**9
    status = SimpleNamespace(st_size=1, st_mtime_ns=year_1601, st_ino=1, st_ctime_ns=1)
    earliest = 0 if os.name == "nt" else datetime(1678, 1, 1).timestamp()
    assert Stamp.of(status).local_time <= earliest
