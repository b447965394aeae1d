"""A scan reads what is new or changed, and recognizes what has moved."""

import os
import shutil
import time

import pytest

from cbir.errors import Cancelled
from cbir.jobs import Progress
from tests.pictures import save, scene
from tests.scans import After, counts, found, ids

pytestmark = [pytest.mark.changes_photos, pytest.mark.usefixtures("_no_workers")]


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


def test_a_file_from_the_far_future_is_indexed_once(library, photos):
    os.utime(photos / "1.jpg", (1e10, 1e10))
    assert counts(library.index(photos)) == {"added": 12}
    assert counts(library.index()) == {"unchanged": 12}


@pytest.mark.usefixtures("_small_batches")
def test_a_cancelled_scan_keeps_its_work_and_resumes(library, photos):
    with pytest.raises(Cancelled):
        library.index(photos, progress=After("Reading", Progress.cancel))
    assert (len(found(library)), library.status().folders[0].unread) == (1, 11)
    assert counts(library.index()) == {"unchanged": 1, "added": 11}
