"""Describing indexed photos again: a new codebook, or a new version of a descriptor."""

import shutil
from dataclasses import replace

import pytest

from cbir import descriptors
from cbir.errors import BadLibrary, BadOption, Cancelled, Unavailable
from cbir.jobs import Progress
from tests.pictures import save, scene
from tests.test_indexing import After, found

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


def test_retraining_needs_photos(library):
    with pytest.raises(BadOption, match="no photos"):
        library.train()


def test_vectors_of_another_version_are_never_searched(indexed, monkeypatch):
    before, load = found(indexed), descriptors.load
    with monkeypatch.context() as upgraded:
        upgraded.setattr(descriptors, "load", lambda *a: replace(load(*a), version=99))
        with pytest.raises(Unavailable, match="cbir index"):
            found(indexed)
        indexed.index()
        assert found(indexed) == before
    with pytest.raises(Unavailable, match="Upgrade"):
        found(indexed)
    with pytest.raises(BadLibrary, match="Upgrade"):
        indexed.index()
