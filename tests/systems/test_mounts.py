"""Drives that really come and go. They are mounted read-only, as cbir never writes to them."""

import shutil
from contextlib import ExitStack

import pytest

from tests.duplicates.checks import spares
from tests.pictures import save, scene
from tests.privileges import mounted
from tests.scans import Before, counts, ids

pytestmark = [pytest.mark.changes_photos, pytest.mark.usefixtures("_no_workers")]


@pytest.fixture
def drive(tmp_path):
    """A file system of its own with three photos, to be mounted elsewhere."""
    with mounted(tmp_path / "device") as device:
        for seed, name in enumerate(["a.jpg", "2020/b.jpg", "2020/c.jpg"], 20):
            save(scene(seed), device / name)
        yield device


@pytest.mark.parametrize("mount_point_stays", [True, False])
@pytest.mark.parametrize(("place", "others"), [("usb", {}), ("photos/usb", {"unchanged": 12})])
def test_a_drive_goes_offline_and_returns_whole(
    library, photos, drive, tmp_path, decoded, place, others, mount_point_stays
):
    with mounted(tmp_path / place, drive, "ro") as usb:
        library.index(photos if others else usb)
        before = ids(library)
    if not mount_point_stays:
        usb.rmdir()
    assert counts(library.index()) == {"offline": 3} | others
    assert library.search(scene(20), by="color")[0].id == before[usb / "a.jpg"]
    decoded.clear()
    with mounted(usb, drive, "ro"):
        assert counts(library.index()) == {"unchanged": len(before)}
    assert (ids(library), decoded) == (before, [])


def test_a_drive_that_goes_during_a_scan_loses_nothing(library, drive, tmp_path):
    with ExitStack() as plug:
        usb = plug.enter_context(mounted(tmp_path / "usb", drive, "ro"))
        library.index(usb)
        save(scene(23), drive / "2020" / "new.jpg")
        report = library.index(progress=Before("Reading photos", plug.close))
    assert (report.offline, report.unread, report.skipped) == (3, 1, [])
    with mounted(usb, drive, "ro"):
        assert counts(library.index()) == {"added": 1, "unchanged": 3}


def test_a_copy_is_no_spare_while_its_keepers_drive_is_away(library, drive, tmp_path):
    laptop = tmp_path / "laptop"
    laptop.mkdir()
    shutil.copy2(drive / "a.jpg", laptop / "copy.jpg")
    with mounted(tmp_path / "usb", drive, "ro") as usb:
        library.index(usb, laptop)
        library.duplicates.find()
        library.duplicates.keep(usb / "a.jpg")
        assert spares(library) == ["copy.jpg"]
    assert library.duplicates.spares().spares == []


def test_a_drive_that_is_mounted_twice_has_no_spares(library, drive, tmp_path):
    with mounted(tmp_path / "usb", drive, "ro") as usb:
        library.add_folder(drive, usb, separate=True)
        library.index()
        library.duplicates.find()
        assert (library.status().photos, spares(library)) == (3, [])
