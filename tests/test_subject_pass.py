"""Turning on search by subject, with the real model."""

import os
import socket
import sys

import pytest

from cbir import Library
from cbir.errors import Cancelled, Unavailable
from cbir.indexing import pipeline, vector_sets
from cbir.jobs import Progress
from cbir.methods import subject
from tests.pictures import save, scene
from tests.test_indexing import After

needs_the_extra = pytest.mark.skipif(
    not (subject.installed() or os.environ.get("CI")), reason='needs pip install ".[subject]"'
)


def test_without_the_extra_the_choice_says_how_to_get_it(indexed, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    for ask in (lambda: indexed.index(subject=True), lambda: indexed.search(1, by="subject")):
        with pytest.raises(Unavailable, match="pip install"):
            ask()


@needs_the_extra
def test_the_pass_resumes_and_covers_new_photos_with_no_network(
    indexed, photos, tmp_path, monkeypatch
):
    with pytest.raises(Unavailable, match="--subject"):
        indexed.search(1, by="subject")
    monkeypatch.setattr(vector_sets._FromThumbnails, "at_once", 5)
    monkeypatch.setattr(pipeline, "_BATCH_ITEMS", 1)
    with pytest.raises(Cancelled):
        indexed.index(subject=True, progress=After("Describing", Progress.cancel))
    partial = indexed.search(12, by="subject")
    assert (partial.compared, partial.pending, partial.total) == (5, 7, 12)
    assert indexed.status().subject.model.startswith("facebook/dinov2-small@")

    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))
    indexed.index(save(scene(20), tmp_path / "more" / "new.jpg").parent)
    result = indexed.search(scene(20, (280, 210)), by="subject")
    assert (result.pending, os.path.basename(result.matches[0].path)) == (0, "new.jpg")
    options = {"region": (0, 0, 0.9, 0.9), "like": [2], "unlike": [3], "folder": photos / "trip"}
    assert len(indexed.search(1, by="subject", **options).matches) == 4


@needs_the_extra
def test_a_library_keeps_its_vectors_without_the_extra(indexed, tmp_path, monkeypatch):
    indexed.index(subject=True)
    before = indexed.search(1, by="subject").matches
    with pytest.raises(Unavailable, match="no readable"):
        indexed.index(subject=tmp_path / "no model")
    monkeypatch.setattr(subject, "installed", lambda: False)
    with Library(indexed.path) as plain:
        plain.index(save(scene(20), tmp_path / "more" / "new.jpg").parent)
        result = plain.search(1, by="subject")
    assert (result.matches, result.pending) == (before, 1)
