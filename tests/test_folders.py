"""Adding, removing and relocating folders."""

import shutil

import pytest

from cbir.errors import BadOption, FolderMoved, NotFound
from cbir.paths import folder_key
from cbir.records import Move, Removal
from cbir.store import folders
from tests.pictures import save, scene
from tests.scans import After, counts, found, ids, unplug

pytestmark = [pytest.mark.changes_photos, pytest.mark.usefixtures("_no_workers")]


@pytest.mark.parametrize("new", ["elsewhere", "photos/trip"])
def test_a_root_can_be_pointed_at_its_new_place(indexed, photos, tmp_path, decoded, new):
    before = {path.relative_to(photos): id for path, id in ids(indexed).items()}
    photos.rename(tmp_path / "moving")
    (tmp_path / new).parent.mkdir(exist_ok=True)
    (tmp_path / "moving").rename(tmp_path / new)
    indexed.relocate(photos, tmp_path / new)
    assert ids(indexed) == {tmp_path / new / path: id for path, id in before.items()}
    assert (counts(indexed.index()), decoded) == ({"unchanged": 12}, [])


@pytest.mark.parametrize("elsewhere", [b"Q:/Users/me/Photos/", b"/home/me/Photos/"])
def test_the_folders_of_another_system_can_be_named(indexed, photos, elsewhere):
    with indexed._database.writing() as db:
        folders.relocate(db, folder_key(photos), elsewhere)
    (added,) = indexed.status().folders
    (trip,) = indexed.subfolders(added.path)
    assert len(indexed.browse(folder=trip.path).photos) == indexed.exclude(trip.path).removed == 4
    indexed.relocate(added.path, photos)
    assert counts(indexed.index()) == {"unchanged": 8}


def test_relocating_onto_indexed_photos_is_refused(indexed, photos, tmp_path):
    indexed.index(shutil.copytree(photos, tmp_path / "twin"))
    with pytest.raises(BadOption, match="indexed already"):
        indexed.relocate(photos, tmp_path / "twin")
    assert indexed.status().photos == 24


def test_removing_or_excluding_a_folder_leaves_its_namesakes_alone(library, tmp_path):
    names = ["2020", "2020-old", "2020/a_b", "2020/axb", "2020/100%"]
    for seed, name in enumerate(names):
        save(scene(seed), tmp_path / name / "photo.jpg")
    library.index(tmp_path / "2020", tmp_path / "2020-old")
    library.exclude(tmp_path / "2020/a_b")
    assert (counts(library.index()), len(found(library))) == ({"unchanged": 4}, 4)
    library.include(tmp_path / "2020/a_b")
    assert counts(library.index()) == {"added": 1, "unchanged": 4}
    library.add_folder(tmp_path / "2020/100%")
    library.remove_folder(tmp_path / "2020")
    assert {path.parent.name for path in found(library)} == {"2020-old", "100%"}


def test_a_missing_folder_adds_nothing(library, photos):
    for absent in (photos / "absent", photos / "0.jpg", ""):
        with pytest.raises(NotFound, match="no folder"):
            library.index(photos, absent)
    with pytest.raises(BadOption, match="must be a path"):
        library.index(photos, "a\0b")
    assert library.status().folders == []


@pytest.mark.usefixtures("_small_batches")
def test_a_folder_removed_during_its_scan_stays_removed(library, photos):
    library.index(photos, progress=After("Reading", lambda _: library.remove_folder(photos)))
    assert library.status().photos == 0


@pytest.fixture
def moved(indexed, photos, tmp_path):
    """The photos' new place on another drive: other files, with other times."""
    new = shutil.copytree(photos, tmp_path / "drive" / "pictures", copy_function=shutil.copy)
    unplug(photos)
    return new


def test_relocating_needs_the_photos_to_be_there(indexed, photos, moved, tmp_path):
    indexed.index()
    others = tmp_path / "others" / "camera"
    for seed in range(8):
        save(scene(20 + seed), others / f"{seed}.jpg")
    for wrong in (moved.parent, moved / "trip"):
        with pytest.raises(BadOption, match=r"They are in .*pictures: choose that"):
            indexed.relocate(photos, wrong)
    with pytest.raises(BadOption, match="Choose the folder that holds them"):
        indexed.relocate(photos, others)
    assert counts(indexed.index()) == {"offline": 12}
    shutil.rmtree(moved / "trip")
    indexed.relocate(photos, moved)
    assert counts(indexed.index()) == {"unchanged": 8, "missing": 4}


def test_adding_a_folder_that_has_moved_does_not_double_it(indexed, photos, moved):
    for added in (moved, moved.parent):
        assert indexed.find_move(added) == Move(str(photos), str(moved), copied=True)
        with pytest.raises(FolderMoved, match="Relocate"):
            indexed.index(added)
    assert len(indexed.status().folders) == 1
    indexed.add_folder(moved, separate=True)
    assert counts(indexed.index(moved)) == {"added": 12}


def test_an_offline_folder_that_is_copied_into_an_added_one_moves_there(
    indexed, photos, tmp_path, decoded
):
    before = {path.relative_to(photos): id for path, id in ids(indexed).items()}
    (laptop := tmp_path / "laptop").mkdir()
    indexed.index(laptop)
    copy, away = shutil.copytree(photos, laptop / "old" / "drive"), unplug(photos)
    assert counts(indexed.index()) == {"moved": 12}
    assert ids(indexed) == {copy / path: id for path, id in before.items()}
    away.rename(photos)
    assert (counts(indexed.index()), decoded) == ({"unchanged": 12, "added": 12}, [])


def test_a_backup_that_is_brought_up_to_date_takes_no_offline_photo(indexed, photos, tmp_path):
    backup = shutil.copytree(photos, tmp_path / "backup", ignore=shutil.ignore_patterns("trip"))
    indexed.index(backup)
    shutil.copytree(unplug(photos) / "trip", backup / "trip")
    assert counts(indexed.index()) == {"unchanged": 8, "added": 4, "offline": 12}


def test_a_copy_of_a_folder_that_is_online_is_no_move(indexed, photos, tmp_path):
    assert indexed.find_move(shutil.copytree(photos, tmp_path / "backup")) is None


def test_taking_a_folder_out_says_which_photos_stay(indexed, photos):
    indexed.add_folder(photos / "trip")
    assert indexed.remove_folder(photos / "trip") == Removal(removed=0, kept=4)
    assert indexed.exclude(photos / "trip") == Removal(removed=4, kept=0)
    indexed.index(photos / "trip")
    assert indexed.remove_folder(photos) == Removal(removed=8, kept=4)
