"""Describing indexed photos again: a new codebook, or a new version of a descriptor or reader."""

import shutil
import threading
from dataclasses import replace

import pytest

from cbir.errors import BadOption, Cancelled, Unavailable
from cbir.jobs import Progress
from cbir.methods import COLOR, METHODS
from cbir.store import settings
from tests.pictures import save, scene
from tests.scans import After, found

pytestmark = pytest.mark.changes_photos


def everything(library):
    methods = ("look", "color", "copy", "pattern")
    return {by: library.search(scene(0, (300, 225)), by=by).matches for by in methods}


@pytest.mark.usefixtures("_small_batches")
def test_retraining_changes_pattern_only_and_only_when_complete(indexed, photos, tmp_path):
    indexed.index(save(scene(20), tmp_path / "usb" / "away.jpg").parent)
    shutil.rmtree(tmp_path / "usb")
    before = everything(indexed)
    with pytest.raises(Cancelled):
        indexed.train(After("Describing", Progress.cancel))
    assert (everything(indexed), indexed.status().own_codebook) == (before, False)
    save(scene(21), photos / "0.jpg")  # the one photo that the new codebook has described
    indexed.index()
    before = everything(indexed)
    indexed.train()
    after = everything(indexed)
    assert [by for by in after if after[by] != before[by]] == ["pattern"]
    assert len(after["pattern"]) == 13
    assert indexed.search(scene(20), by="pattern").matches[0].path.endswith("away.jpg")
    indexed.index(save(scene(22), photos / "later.jpg").parent)
    for name in ("0.jpg", "5.jpg", "later.jpg"):
        assert indexed.search(photos / name, by="pattern").matches[0].distance == 0


@pytest.mark.usefixtures("_no_workers")
def test_the_built_in_patterns_can_be_had_back(indexed):
    before = everything(indexed)
    indexed.train()
    assert everything(indexed) != before
    indexed.train(reset=True)
    assert (everything(indexed), indexed.status().own_codebook) == (before, False)


def test_learning_can_be_cancelled_while_it_clusters(indexed, monkeypatch):
    progress = Progress()
    monkeypatch.setitem(METHODS, "pattern", replace(METHODS["pattern"], learn=learn_for_ever))
    threading.Timer(0.2, progress.cancel).start()
    with pytest.raises(Cancelled):
        indexed.train(progress)
    assert not indexed.status().own_codebook


def learn_for_ever(_):
    threading.Event().wait()


def test_retraining_needs_photos(library):
    with pytest.raises(BadOption, match="no photos"):
        library.train()


@pytest.mark.usefixtures("_no_workers")
def test_vectors_of_another_version_are_never_searched(indexed, monkeypatch):
    before = found(indexed)
    newer = replace(COLOR, descriptor=replace(COLOR.descriptor, version=99))
    with monkeypatch.context() as upgraded:
        upgraded.setitem(METHODS, "color", newer)
        with pytest.raises(Unavailable, match="cbir index"):
            found(indexed)
        indexed.index()
        assert found(indexed) == before
    with pytest.raises(Unavailable, match="Upgrade"):
        found(indexed)
    with pytest.raises(Unavailable, match="Upgrade"):
        indexed.index()


@pytest.mark.usefixtures("_no_workers")
def test_photos_that_an_older_reader_got_wrong_are_read_again(indexed, photos, tmp_path):
    drive = save(scene(30).convert("F"), tmp_path / "usb" / "scan.tif").parent
    indexed.index(drive)
    (right,) = indexed.browse(folder=drive).photos
    thumbnail, others = indexed.thumbnail(right.id), indexed.thumbnail(1)
    with indexed._database.writing() as db:
        db.execute("UPDATE thumbnails SET jpeg = ?", [others])
        db.execute("UPDATE photos SET width = 7, entropy = 0 WHERE id = ?", [right.id])
        settings.put(db, "pictures_version", 1)

    drive.rename(tmp_path / "unplugged")
    shutil.copy(tmp_path / "unplugged" / "scan.tif", photos / "copy.tif")
    indexed.index()
    assert indexed.photo(right.id).width == 7, "it waits for its drive"
    assert indexed.thumbnail(indexed.browse(name="copy").photos[0].id) == thumbnail
    assert indexed.thumbnail(2) == others, "a plain JPEG is not decoded again"

    (tmp_path / "unplugged").rename(drive)
    indexed.index()
    assert (indexed.photo(right.id), indexed.thumbnail(right.id)) == (right, thumbnail)
    assert indexed.search(right.id, by="color").matches[0].distance == 0
