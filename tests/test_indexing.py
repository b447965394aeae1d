"""Folders as people really keep them."""

import errno
import os
import shutil
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import pytest

from cbir import images
from cbir.errors import BadOption, Cancelled, NotFound
from cbir.indexing.describe import describe_file
from cbir.jobs import Progress
from cbir.workers import Workers
from tests.pictures import save, scene

pytestmark = pytest.mark.changes_photos
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and pipes")


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files that are decoded from here on."""
    names, call = [], Workers.call

    def spy(self, function, *arguments):
        if function is describe_file:
            names.append(Path(arguments[0]).name)
        return call(self, function, *arguments)

    monkeypatch.setattr(Workers, "call", spy)
    return names


def counts(report):
    return {name: n for name, n in (asdict(report) | {"skipped": len(report.skipped)}).items() if n}


def ids(library):
    return {Path(photo.path): photo.id for photo in library.browse().photos}


def found(library, **options):
    return [Path(match.path) for match in library.search(scene(0), by="color", **options).matches]


def test_a_rescan_reads_only_new_and_changed_files(indexed, photos, decoded):
    before, thumbnail = ids(indexed), indexed.thumbnail(ids(indexed)[photos / "1.jpg"])
    save(scene(20), photos / "new.JPG")
    save(scene(21), photos / "1.jpg")
    os.utime(photos / "2.jpg", (1, 1))
    assert counts(indexed.index()) == {"added": 1, "changed": 1, "unchanged": 11}
    assert sorted(decoded) == ["1.jpg", "new.JPG"]
    assert indexed.search(scene(21)).matches[0].id == before[photos / "1.jpg"]
    assert indexed.thumbnail(before[photos / "1.jpg"]) != thumbnail
    assert counts(indexed.index()) == {"unchanged": 13}


def test_moved_files_and_folders_keep_their_ids(indexed, photos, tmp_path, decoded):
    before = ids(indexed)
    (tmp_path / "other").mkdir()
    (photos / "0.jpg").rename(photos / "renamed.png")
    shutil.copytree(photos / "trip", tmp_path / "other" / "trip")
    shutil.rmtree(photos / "trip")
    assert counts(indexed.index(tmp_path / "other")) == {"moved": 4}
    assert counts(indexed.index()) == {"moved": 1, "unchanged": 11}
    assert ids(indexed)[photos / "renamed.png"] == before[photos / "0.jpg"]
    assert ids(indexed)[tmp_path / "other/trip/8.jpg"] == before[photos / "trip/8.jpg"]
    assert len(found(indexed, folder=tmp_path / "other")) == 4
    assert decoded == []


def test_files_that_swap_names_swap_nothing_else(indexed, photos, decoded):
    before = ids(indexed)
    for old, new in (("0", "spare"), ("1", "0"), ("spare", "1")):
        (photos / f"{old}.jpg").rename(photos / f"{new}.jpg")
    assert counts(indexed.index()) == {"moved": 2, "unchanged": 10}
    assert ids(indexed)[photos / "1.jpg"] == before[photos / "0.jpg"]
    assert decoded == []


def test_a_copy_is_a_new_photo_and_the_original_keeps_its_id(indexed, photos, decoded):
    before = ids(indexed)
    shutil.copy(photos / "3.jpg", photos / "0 copy.jpg")
    os.utime(photos / "3.jpg", (1, 1))
    assert counts(indexed.index()) == {"added": 1, "unchanged": 12}
    assert before.items() < ids(indexed).items()
    assert indexed.search(before[photos / "3.jpg"], by="pattern").matches[0].distance == 0
    assert decoded == []


def test_emptying_one_root_into_another_is_a_move(indexed, photos, tmp_path):
    photos.rename(tmp_path / "other")
    photos.mkdir()
    indexed.add_folder(tmp_path / "other")
    assert counts(indexed.index()) == {"moved": 12}
    assert (indexed.status().photos, indexed.status().offline) == (12, 0)


def test_deleted_photos_leave_and_are_revived_for_thirty_days(
    indexed, photos, decoded, monkeypatch
):
    before, contents = ids(indexed), (photos / "0.jpg").read_bytes()
    (photos / "0.jpg").unlink()
    shutil.rmtree(photos / "trip")
    assert counts(indexed.index()) == {"missing": 5, "unchanged": 7}
    assert len(found(indexed)) == indexed.status().photos == 7
    for days, missing in ((29, 5), (31, 0)):
        with monkeypatch.context() as later:
            later.setattr(time, "time", lambda now=time.time(), days=days: now + days * 86_400)  # noqa: B008
            assert counts(indexed.index()) == {"unchanged": 7 if missing else 8}
        assert indexed.status().missing == missing
        (photos / "back.jpg").write_bytes(contents)
        indexed.index()
    assert ids(indexed)[photos / "back.jpg"] == before[photos / "0.jpg"]
    assert decoded == []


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


@pytest.mark.skipif(sys.platform != "linux", reason="mounts a tmpfs")
@pytest.mark.parametrize("mount_point_stays", [True, False])
def test_a_drive_mounted_inside_a_root_goes_offline(library, photos, mount_point_stays):
    (photos / "usb").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "none", photos / "usb"]).returncode:
        pytest.skip("not allowed to mount a file system")
    try:
        save(scene(20), photos / "usb" / "a.jpg")
        save(scene(21), photos / "usb" / "deeper" / "b.jpg")
        library.index(photos)
    finally:
        subprocess.run(["umount", photos / "usb"], check=True)
    if not mount_point_stays:
        (photos / "usb").rmdir()
    assert counts(library.index()) == {"unchanged": 12, "offline": 2}


def test_a_copy_of_an_offline_photo_does_not_take_its_place(indexed, photos, tmp_path):
    shutil.copytree(photos / "trip", tmp_path / "laptop")
    photos.rename(tmp_path / "away")
    indexed.index()
    assert counts(indexed.index(tmp_path / "laptop")) == {"added": 4}
    assert indexed.status().offline == 12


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


@pytest.mark.parametrize("new", ["elsewhere", "photos/trip"])
def test_a_root_can_be_pointed_at_its_new_place(indexed, photos, tmp_path, decoded, new):
    before = {path.relative_to(photos): id for path, id in ids(indexed).items()}
    photos.rename(tmp_path / "moving")
    (tmp_path / new).parent.mkdir(exist_ok=True)
    (tmp_path / "moving").rename(tmp_path / new)
    indexed.relocate(photos, tmp_path / new)
    assert ids(indexed) == {tmp_path / new / path: id for path, id in before.items()}
    assert (counts(indexed.index()), decoded) == ({"unchanged": 12}, [])


def test_relocating_onto_indexed_photos_is_refused(indexed, photos, tmp_path):
    indexed.index(shutil.copytree(photos, tmp_path / "twin"))
    with pytest.raises(BadOption, match="indexed already"):
        indexed.relocate(photos, tmp_path / "twin")
    assert indexed.status().photos == 24


@posix_only
def test_one_physical_file_is_one_photo(library, photos, tmp_path):
    outside = save(scene(20), tmp_path / "outside" / "linked.jpg").parent
    save(scene(21), tmp_path / "not ours.jpg")
    for name, target in {
        "trip/loop": photos,
        "above": tmp_path,
        "0 album": photos / "trip",
        "0 link.jpg": photos / "trip" / "8.jpg",
        "dangling.jpg": "nowhere",
        "itself.jpg": "itself.jpg",
        "outside": outside,
        "outside again": outside,
    }.items():
        (photos / name).symlink_to(target)
    (outside / "loop").symlink_to(outside)
    os.link(photos / "1.jpg", photos / "trip" / "hard.jpg")
    os.mkfifo(photos / "pipe.jpg")
    assert counts(library.index(photos / "trip", photos)) == {"added": 13}
    assert {photos / "trip/8.jpg", photos / "1.jpg"} <= set(ids(library))
    assert counts(library.index()) == {"unchanged": 13}
    assert counts(library.index(outside)) == {}


@posix_only
def test_an_edited_file_with_a_new_second_name_is_one_photo(indexed, photos):
    os.link(save(scene(30), photos / "1.jpg"), photos / "0 link.jpg")
    indexed.index()
    assert (indexed.status().photos, indexed.search(scene(1), by="copy").matches) == (12, [])


@posix_only
def test_a_link_to_an_unplugged_drive_is_no_deletion(library, photos, tmp_path):
    (photos / "usb").symlink_to(save(scene(20), tmp_path / "usb" / "a.jpg").parent)
    library.index(photos)
    (tmp_path / "usb").rename(tmp_path / "away")
    assert counts(library.index()) == {"unchanged": 12, "offline": 1}


def test_what_is_not_the_users_photos_is_passed_over(library, tmp_path):
    wanted = ["a.jpg", "Photos Library.photoslibrary/originals/1/b.jpeg"]
    for name in [
        *wanted,
        ".hidden.jpg",
        "._a.jpg",
        ".thumbnails/a.jpg",
        "@eaDir/a.jpg/SYNOPHOTO_THUMB_M.jpg",
        "$RECYCLE.BIN/a.jpg",
        "#recycle/a.jpg",
        ".Trash-1000/a.jpg",
        "Photos Library.photoslibrary/resources/derivatives/b.jpeg",
        "Catalog Previews.lrdata/0/a.jpg",
    ]:
        save(scene(0), tmp_path / "all" / name, format="JPEG")
    for name in ("film.mp4", "a.xmp", "a.AAE", "Thumbs.db"):
        (tmp_path / "all" / name).write_text("no picture")
    assert counts(library.index(tmp_path / "all")) == {"added": 2}
    assert set(ids(library)) == {tmp_path / "all" / name for name in wanted}


def test_cloud_placeholders_are_neither_read_nor_lost(indexed, photos, decoded, monkeypatch):
    assert images.is_placeholder(SimpleNamespace(st_file_attributes=0x400020))
    assert images.is_placeholder(SimpleNamespace(st_flags=0x40000060))
    (photos / "0.jpg").rename(photos / ".0.jpg.icloud")
    for name in ("1.jpg", "never downloaded.jpg"):
        (photos / name).write_bytes(b"x" * 77)
    for module in (images, images.files):
        monkeypatch.setattr(module, "is_placeholder", lambda status: status.st_size == 77)
    assert (counts(indexed.index()), decoded) == ({"unchanged": 12}, [])
    with pytest.raises(OSError, match="in the cloud"):
        images.read(photos / "1.jpg")


def test_a_file_that_lacks_its_decoder_is_tried_again(library, tmp_path, monkeypatch):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "a.jxl").write_bytes(b"\xff\x0a" + bytes(99))
    monkeypatch.setattr(Workers, "call", lambda _, function, *arguments: function(*arguments))
    monkeypatch.setattr(images.decoding, "find_spec", lambda name: None)
    assert "pillow-jxl-plugin" in library.index(tmp_path / "folder").skipped[0].reason
    monkeypatch.setattr(images, "decode", lambda data: images.from_pillow(scene(1)))
    assert counts(library.index()) == {"added": 1}


def test_a_file_from_the_far_future_is_indexed_once(library, photos):
    os.utime(photos / "1.jpg", (1e10, 1e10))
    assert counts(library.index(photos)) == {"added": 12}
    assert counts(library.index()) == {"unchanged": 12}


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


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_any_name_works(library, tmp_path):
    names = ["写真.jpg", 'it\'s "50%"_.jpg', "a\nb\\.jpg", os.fsdecode(b"caf\xe9.jpg")]
    folder = tmp_path / os.fsdecode(b"\xff")
    for seed, name in enumerate(names):
        save(scene(seed), folder / name)
    library.index(folder)
    assert set(found(library, folder=folder)) == {folder / name for name in names}
    assert [photo.name for photo in library.browse(name="50%").photos] == [names[1]]


def test_a_bad_file_is_listed_and_tried_again_only_when_it_changes(indexed, photos, decoded):
    (photos / "bad.jpg").write_text("no picture")
    (photos / "0.jpg").write_bytes(b"")
    assert counts(indexed.index()) == {"unchanged": 11, "missing": 1, "skipped": 2}
    assert [Path(path).name for path, _ in indexed.index().skipped] == ["0.jpg", "bad.jpg"]
    assert len(decoded) == 2
    save(scene(20), photos / "bad.jpg")
    (photos / "0.jpg").unlink()
    assert counts(indexed.index()) == {"unchanged": 11, "added": 1}


def test_a_read_error_loses_nothing_and_is_tried_at_every_scan(indexed, photos, monkeypatch):
    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    save(scene(20), photos / "0.jpg")
    with monkeypatch.context() as failing:
        failing.setattr(Workers, "call", fail)
        assert counts(indexed.index()) == {"unchanged": 11, "skipped": 1}
    assert indexed.status().photos == 12
    assert counts(indexed.index()) == {"unchanged": 11, "changed": 1}


def test_a_file_that_crashes_its_decoder_is_skipped_for_good(library, photos, monkeypatch):
    crashes, call = [], Workers.call

    def crash_on_one(self, function, path, *rest):
        if path.endswith("3.jpg"):
            crashes.append(path)
            return call(self, os._exit, 1)
        return call(self, function, path, *rest)

    monkeypatch.setattr(Workers, "call", crash_on_one)
    assert counts(library.index(photos)) == {"added": 11, "skipped": 1}
    assert "crashed" in library.index().skipped[0].reason
    assert len(crashes) == 2


def test_a_missing_folder_adds_nothing(library, photos):
    for absent in (photos / "absent", photos / "0.jpg", "", "a\0b"):
        with pytest.raises(NotFound, match="no folder"):
            library.index(photos, absent)
    assert library.status().folders == []


class After(Progress):
    """Does something after the first commit of a stage."""

    def __init__(self, stage, act):
        super().__init__()
        self._stage, self._act = stage, act

    def advance(self, steps=1):
        if self.stage.startswith(self._stage) and not self.done:
            self._act(self)
        super().advance(steps)


@pytest.mark.usefixtures("_small_batches")
def test_a_cancelled_scan_keeps_its_work_and_resumes(library, photos):
    with pytest.raises(Cancelled):
        library.index(photos, progress=After("Reading", Progress.cancel))
    assert len(found(library)) == 1
    assert counts(library.index()) == {"unchanged": 1, "added": 11}


@pytest.mark.usefixtures("_small_batches")
def test_a_folder_removed_during_its_scan_stays_removed(library, photos):
    library.index(photos, progress=After("Reading", lambda _: library.remove_folder(photos)))
    assert library.status().photos == 0
