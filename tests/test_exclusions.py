"""An exclusion stays with its folder, and hides no other."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from cbir.records import Exclusion
from tests.pictures import save, scene
from tests.scans import counts, posix_only, unplug
from tests.wine import ON_WINE

pytestmark = [pytest.mark.changes_photos, pytest.mark.usefixtures("_no_workers")]


@pytest.fixture
def secret(library, photos):
    folder = photos / "2021" / "Secret"
    for seed, name in enumerate(["a.jpg", "b.jpg", "deeper/c.jpg"]):
        save(scene(20 + seed), folder / name)
    library.index(photos)
    library.exclude(folder)
    return folder


def rename(old, new):
    new.parent.mkdir(exist_ok=True)
    old.rename(new)


def copy_and_delete(old, new):
    shutil.copytree(old, new, copy_function=shutil.copy)
    shutil.rmtree(old)


@pytest.mark.parametrize("move", [rename, copy_and_delete])
@pytest.mark.parametrize(
    ("old", "new", "excluded"),
    [("2021", "Old", "Old/Secret"), ("2021/Secret", "new/Private", "new/Private")],
)
def test_it_follows_its_folder(library, photos, secret, decoded, move, old, new, excluded):
    move(photos / old, photos / new)
    assert (counts(library.index()), decoded) == ({"unchanged": 12}, [])
    assert library.status().exclusions == [Exclusion(str(photos / excluded), True, str(secret))]
    library.include(photos / excluded)
    assert counts(library.index()) == {"unchanged": 12, "added": 3}


def test_it_follows_a_folder_whose_photos_have_changed(library, photos, secret):
    shutil.rmtree(secret / "deeper")
    for name in ("a.jpg", "b.jpg"):
        (secret / name).unlink()
    library.index()
    empty = secret.rename(photos / "Empty")
    library.index()
    save(scene(30), empty / "new.jpg")
    library.index()
    (empty.rename(photos / "Private") / "new.jpg").rename(photos / "Private" / "renamed.jpg")
    assert counts(library.index()) == {"unchanged": 12}
    assert library.status().excluded == [str(photos / "Private")]


def test_it_knows_a_folder_that_left_the_library_for_a_while(library, photos, secret, tmp_path):
    secret.rename(tmp_path / "outside")
    library.index()
    assert library.status().exclusions == [Exclusion(str(secret), False, None)]
    (tmp_path / "outside").rename(photos / "back")
    assert counts(library.index()) == {"unchanged": 12}


@posix_only
def test_it_follows_a_folder_that_leaves_a_link_behind(library, photos, secret):
    secret.parent.symlink_to(secret.parent.rename(photos / "Old"))
    assert counts(library.index()) == {"unchanged": 12}


def test_it_holds_through_a_relocation_with_a_rename(library, photos, secret, tmp_path):
    copy_and_delete(photos, new := tmp_path / "drive")
    (new / "2021").rename(new / "Old")
    library.relocate(photos, new)
    assert counts(library.index()) == {"unchanged": 12}
    assert library.status().excluded == [str(new / "Old" / "Secret")]


def test_it_holds_on_both_drives_when_a_copy_is_added(library, photos, secret, tmp_path):
    backup, away = shutil.copytree(photos, tmp_path / "backup"), unplug(photos)
    library.add_folder(backup, separate=True)
    assert counts(library.index()) == {"added": 12, "offline": 12}
    away.rename(photos)
    assert counts(library.index()) == {"unchanged": 24}


@pytest.mark.parametrize("name", ["backup/2021/Secret", "2021/Secret (1)", "Copy of secret"])
def test_a_copy_is_left_out_until_it_is_included(library, photos, secret, decoded, name):
    copier = shutil.copy if ON_WINE else shutil.copy2  # Wine keeps no time of creation
    copy = shutil.copytree(secret, photos / name, copy_function=copier)
    assert (counts(library.index()), decoded) == ({"unchanged": 12}, [])
    assert Exclusion(str(copy), True, str(secret)) in library.status().exclusions
    library.include(copy)
    assert counts(library.index()) == {"unchanged": 12, "added": 3}


@pytest.mark.parametrize("name", ["Algarve", "The secretary's farewell"])
def test_photos_that_are_filed_under_a_new_name_are_indexed(library, photos, secret, name):
    shutil.copytree(secret, photos / name)
    assert counts(library.index()) == {"unchanged": 12, "added": 3}


def test_they_are_indexed_while_the_excluded_folder_is_offline(library, photos, secret, tmp_path):
    shutil.copytree(secret, tmp_path / "laptop" / "Algarve")
    unplug(photos)
    assert library.index(tmp_path / "laptop").added == 3


def test_they_are_indexed_after_a_copy_of_it_was_deleted(library, photos, secret):
    copy = shutil.copytree(secret, photos / "Secret (1)", copy_function=shutil.copy)
    assert counts(library.index()) == {"unchanged": 12}
    shutil.copytree(secret, photos / "Algarve")
    shutil.rmtree(copy)
    assert counts(library.index()) == {"unchanged": 12, "added": 3}


def test_a_folder_is_no_copy_of_its_excluded_backup(library, photos):
    library.add_folder(photos)
    library.exclude(shutil.copytree(photos / "trip", photos / "backup" / "trip"))
    assert counts(library.index()) == {"added": 12}


def test_one_of_format_1_goes_by_its_name(library, photos, secret):
    with closing(sqlite3.connect(library.path)) as db, db:
        db.execute("UPDATE exclusions SET inode = NULL, marks = NULL")
    secret.parent.rename(photos / "Old")
    assert counts(library.index()) == {"unchanged": 12}


def test_a_new_folder_with_the_old_name_stays_out_and_is_listed(library, photos, secret):
    secret.rename(photos / "Private")
    save(scene(30), secret / "new.jpg")
    assert counts(library.index()) == {"unchanged": 12}
    assert library.status().excluded == [str(secret), str(photos / "Private")]


def test_a_folder_that_only_has_its_inode_or_name_is_indexed(library, photos, secret):
    shutil.rmtree(secret)
    heir = save(scene(30), photos / "Holiday" / "a.jpg").parent
    save(scene(31), photos / "2022" / "Secret" / "a.jpg")
    with closing(sqlite3.connect(library.path)) as db, db:
        db.execute("UPDATE exclusions SET inode = ?", [heir.stat().st_ino])
    assert counts(library.index()) == {"unchanged": 12, "added": 2}


@pytest.mark.parametrize("backup_stays", [True, False])
def test_a_folder_does_not_stand_in_for_its_excluded_backup(indexed, photos, backup_stays):
    indexed.exclude(shutil.copytree(photos / "trip", photos / "backup" / "trip"))
    rename(photos / "trip", photos / "2020" / "trip")
    save(scene(30), photos / "2020" / "trip" / "new.jpg")
    if not backup_stays:
        shutil.rmtree(photos / "backup")
    assert counts(indexed.index()) == {"unchanged": 8, "moved": 4, "added": 1}


def test_photos_that_are_moved_out_of_it_hide_nothing(library, photos, secret):
    for file in list(secret.rglob("*.jpg")):
        file.rename(photos / "trip" / file.name)
    shutil.rmtree(secret)
    assert counts(library.index()) == {"unchanged": 12, "added": 3}
