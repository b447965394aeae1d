"""Drives that are unplugged, and folders that are emptied or cannot be read."""

import errno
import os
import shutil
from pathlib import Path

import pytest

from cbir.errors import NotFound
from tests.pictures import save, scene
from tests.scans import Before, counts, found, ids, posix_only, unplug

pytestmark = [pytest.mark.changes_photos, pytest.mark.usefixtures("_no_workers")]


@pytest.mark.parametrize("leftovers", [None, [], [".DS_Store"]])
def test_an_unplugged_drive_is_no_deletion(indexed, photos, tmp_path, decoded, leftovers):
    before = ids(indexed)
    photos.rename(tmp_path / "away")
    if leftovers is not None:
        photos.mkdir()
        for name in leftovers:
            (photos / name).touch()
    assert counts(indexed.index(photos)) == {"offline": 12}
    assert len(found(indexed)) == indexed.status().folders[0].offline == 12
    assert indexed.photo(1).offline
    assert indexed.preview(1) == indexed.thumbnail(1)
    shutil.rmtree(photos, ignore_errors=True)
    (tmp_path / "away").rename(photos)
    assert counts(indexed.index()) == {"unchanged": 12}
    assert (ids(indexed), indexed.status().offline, decoded) == (before, 0, [])


@pytest.mark.parametrize("noticed", [True, False])
def test_a_copy_of_an_offline_photo_does_not_take_its_place(indexed, photos, tmp_path, noticed):
    shutil.copytree(photos / "trip", tmp_path / "laptop" / "trip")
    unplug(photos)
    if noticed:
        indexed.index()
    assert counts(indexed.index(tmp_path / "laptop")) == {"added": 4}
    assert counts(indexed.index()) == {"unchanged": 4, "offline": 12}


def test_an_unreadable_folder_is_offline_and_is_listed(indexed, photos, monkeypatch):
    scandir = os.scandir

    def refuse(path):  # file modes would not stop root, who runs the tests in CI
        if Path(path).name == "trip":
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as locked:
        locked.setattr(os, "scandir", refuse)
        assert counts(indexed.index()) == {"unchanged": 8, "offline": 4, "skipped": 1}
    assert "Permission denied" in indexed.skipped()[0].reason
    assert counts(indexed.index()) == {"unchanged": 12}


def test_offline_and_missing_photos_can_be_forgotten(indexed, photos, tmp_path):
    (photos / "0.jpg").unlink()
    indexed.index()
    assert (indexed.forget(offline=True), indexed.forget(missing=True)) == (0, 1)
    photos.rename(tmp_path / "away")
    indexed.index()
    assert (indexed.forget(missing=True), indexed.forget(offline=True)) == (0, 11)
    assert (found(indexed), indexed.status().photos, sum(indexed.entropies())) == ([], 0, 0)


@posix_only
def test_a_link_to_an_unplugged_drive_is_no_deletion(library, photos, tmp_path):
    (photos / "usb").symlink_to(save(scene(20), tmp_path / "usb" / "a.jpg").parent)
    library.index(photos)
    (tmp_path / "usb").rename(tmp_path / "away")
    assert counts(library.index()) == {"unchanged": 12, "offline": 1}


def test_forgetting_can_be_limited_to_one_folder(indexed, photos, tmp_path):
    other = save(scene(20), tmp_path / "other" / "a.jpg").parent
    indexed.index(other)
    for name in ("0.jpg", "trip/8.jpg"):
        (photos / name).unlink()
    indexed.index()
    unplug(photos), unplug(other)
    indexed.index()
    assert indexed.forget(missing=True, folder=photos / "trip") == 1
    assert indexed.forget(offline=True, folder=other) == 1
    assert (indexed.status().offline, indexed.status().missing) == (10, 1)
    with pytest.raises(NotFound):
        indexed.forget(offline=True, folder=tmp_path / "unknown")


def test_an_added_folder_says_why_it_is_offline(indexed, photos):
    def state():
        indexed.index()
        return indexed.status().folders[0].state

    away = unplug(photos)
    assert state() == "absent"
    photos.mkdir()
    assert (state(), indexed.skipped()) == ("empty", [])
    photos.rmdir()
    photos.touch()
    assert state() == "unreadable"
    photos.unlink()
    away.rename(photos)
    assert state() == "online"


@pytest.mark.parametrize("error", [errno.ENOENT, errno.EIO])
def test_a_drive_unplugged_during_its_scan_is_offline_with_photos_unread(
    indexed, photos, tmp_path, monkeypatch, error
):
    for seed in range(20, 23):
        save(scene(seed), photos / "new" / f"{seed}.jpg")

    def fail_on_photos(path, stat=os.stat, **options):
        if str(path).endswith(".jpg"):
            raise OSError(error, os.strerror(error))
        return stat(path, **options)

    with monkeypatch.context() as failing:

        def pull_the_plug():
            photos.rename(tmp_path / "away")
            failing.setattr(os, "stat", fail_on_photos)

        report = indexed.index(progress=Before("Reading photos", pull_the_plug))
    (folder,) = indexed.status().folders
    assert (report.offline, report.unread, report.skipped) == (12, 3, [])
    assert (folder.state, folder.unread, indexed.index().unread) == ("absent", 3, 3)
    (tmp_path / "away").rename(photos)
    assert counts(indexed.index()) == {"added": 3, "unchanged": 12}


def test_files_that_move_or_go_during_a_scan_are_not_left_unread(library, photos):
    def rearrange():
        (photos / "trip").rename(photos / "journey")
        (photos / "0.jpg").unlink()

    assert counts(library.index(photos, progress=Before("Reading photos", rearrange))) == {
        "added": 11
    }
