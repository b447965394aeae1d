"""An album outlives the rows of its photos."""

import os
import shutil
import sys

import pytest

from cbir.indexing import forgetting
from tests.albums.checks import BOOK, listed
from tests.pictures import save, scene
from tests.scans import unplug
from tests.tagged import exif

pytestmark = pytest.mark.changes_photos
WITHOUT_9 = ["5.jpg", "(9.jpg)", "2.jpg"]


def test_moves_renames_and_edits_are_followed(indexed, albums, photos):
    shutil.copy(photos / "5.jpg", photos / "twin.jpg")
    indexed.index()
    (photos / "5.jpg").rename(photos / "trip" / "five.jpg")
    save(scene(2).rotate(180), photos / "2.jpg")
    indexed.index()
    assert listed(albums) == ["five.jpg", "9.jpg", "2.jpg"]


def test_an_unplugged_drive_keeps_its_photos_even_once_they_are_forgotten(indexed, albums, photos):
    away = unplug(photos)
    indexed.index()
    assert [entry.photo.offline for entry in albums.entries("Book")] == [True] * 3
    indexed.forget(offline=True)
    assert listed(albums) == [f"({name})" for name in BOOK]
    indexed.index(away)
    assert listed(albums) == BOOK


@pytest.mark.parametrize("loss", ["missing", "purged", "forgotten"])
def test_a_missing_photo_stays_marked_and_comes_back_anywhere(
    indexed, albums, photos, tmp_path, monkeypatch, loss
):
    kept = (photos / "trip" / "9.jpg").rename(tmp_path / "9.jpg")
    if loss == "purged":
        monkeypatch.setattr(forgetting, "MISSING_DAYS", -1)
    indexed.index()
    indexed.forget(missing=loss == "forgotten")
    assert indexed.status().missing == (loss == "missing")
    assert (listed(albums), albums.get("Book").missing) == (WITHOUT_9, 1)
    assert albums.entries("Book")[1].path == str(photos / "trip" / "9.jpg")
    kept.rename(photos / "back.jpg")
    indexed.index()
    assert listed(albums) == ["5.jpg", "back.jpg", "2.jpg"]


def test_a_missing_photo_can_be_moved_and_removed(indexed, albums, photos):
    indexed.exclude(photos / "trip")
    albums.move("Book", [albums.entries("Book")[1].id])
    assert listed(albums) == ["5.jpg", "2.jpg", "(9.jpg)"]
    albums.remove("Book", [photos / "trip" / "9.jpg"])
    indexed.include(photos / "trip")
    indexed.index()
    assert listed(albums) == ["5.jpg", "2.jpg"]


def test_exclude_and_include_with_a_relocation_between(indexed, albums, photos):
    indexed.exclude(photos / "trip")
    assert listed(albums) == WITHOUT_9
    moved = photos.rename(photos.with_name("moved"))
    indexed.relocate(photos, moved)
    assert albums.entries("Book")[1].path == str(moved / "trip" / "9.jpg")
    indexed.include(moved / "trip")
    indexed.index()
    assert listed(albums) == BOOK


def test_a_folder_that_is_added_again_brings_back_the_very_files(indexed, albums, photos):
    odd = os.fsdecode(b"\xff.jpg") if sys.platform == "linux" else "odd.jpg"
    for name in ("0 twin.jpg", odd):
        shutil.copy(photos / "5.jpg", photos / name)
    indexed.index()
    albums.add("Book", [photos / odd])
    indexed.remove_folder(photos)
    assert albums.get("Book").missing == 4
    indexed.index(photos)
    assert listed(albums) == [*BOOK, odd]


def test_the_keeper_stands_in_for_a_deleted_spare_and_is_then_followed(indexed, albums, photos):
    shutil.copy(photos / "5.jpg", photos / "keeper.jpg")
    indexed.index()
    albums.add("Both", [photos / "5.jpg", photos / "1.jpg", photos / "keeper.jpg"])
    (photos / "5.jpg").unlink()
    indexed.index()
    assert listed(albums, "Both") == ["keeper.jpg", "1.jpg"]
    indexed.forget(missing=True)
    save(scene(5).rotate(180), photos / "keeper.jpg")
    indexed.index()
    assert listed(albums) == ["keeper.jpg", "9.jpg", "2.jpg"]
    albums.remove("Both", [photos / "keeper.jpg"])
    assert listed(albums, "Both") == ["1.jpg"]


def test_a_stand_in_gives_way_when_the_photo_returns(indexed, albums, photos):
    shutil.copy(photos / "trip" / "9.jpg", photos / "twin.jpg")
    indexed.index()
    indexed.exclude(photos / "trip")
    assert listed(albums) == ["5.jpg", "twin.jpg", "2.jpg"]
    indexed.include(photos / "trip")
    indexed.index()
    assert listed(albums) == BOOK


@pytest.mark.parametrize(
    ("taken", "expected"),
    [("2019:03:04 05:06:07", "a.jpg"), ("2021:01:01 10:00:00", "(a.jpg)"), (None, "(a.jpg)")],
)
def test_other_bytes_in_its_place_count_only_with_its_date(library, tmp_path, taken, expected):
    path = save(scene(1), tmp_path / "card" / "a.jpg", exif=exif("2019:03:04 05:06:07"))
    library.index(path.parent)
    library.albums.add("Book", [path])
    library.remove_folder(path.parent)
    save(scene(2), path, exif=exif(taken))
    library.index(path.parent)
    assert listed(library.albums) == [expected]
