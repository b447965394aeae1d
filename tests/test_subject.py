"""Turning on the model, and searching by subject with it. The model here is a tiny random one."""

import shutil
import socket
import sys

import numpy as np
import pytest

from cbir import Library, images, models
from cbir.descriptors import look
from cbir.descriptors.base import WorkingImage
from cbir.errors import Cancelled, Unavailable
from cbir.jobs import Progress
from cbir.measures.dense import quantize, unit
from cbir.methods import SUBJECT
from cbir.models import installed
from cbir.store import vectors
from tests.models import tiny
from tests.pictures import save, scene

pytestmark = pytest.mark.usefixtures("_small_batches")


class StopAfter(Progress):
    def __init__(self, photos):
        super().__init__()
        self._photos = photos

    def check(self):
        if self.stage.startswith("Describing") and self.done >= self._photos:
            self.cancel()
        super().check()


def interrupt(library, model, photos=5):
    with pytest.raises(Cancelled):
        library.index(subject=model, progress=StopAfter(photos))


def ids(result):
    return [match.id for match in result.matches]


def give_dinov2_vectors(library):
    """As cbir 0.1 stored them. The higher a photo's id, the further it is from photo 1."""
    first, second = np.random.default_rng(0).normal(size=(2, 512))
    with library._database.writing() as db:
        old = vectors.begin(db, "subject", 1, b"facebook/dinov2-small@0123456789abcdef")
        vectors.activate(db, old)
        for id in range(1, 13):
            vectors.put(db, id, {old.id: quantize(first + (id - 1) / 6 * second).tobytes()})


def test_nothing_is_downloaded_until_it_is_turned_on(indexed, hub):
    indexed.index()
    for query in ({"query": 1, "by": "subject"}, {"words": "a dog"}):
        with pytest.raises(Unavailable, match=r"is off.*--subject"):
            indexed.search(**query)
    assert (hub.requests, indexed.status().subject.ready) == ([], False)
    indexed.index(subject=True)
    status = indexed.status().subject
    assert (status.model, status.described, status.ready) == (models.standard_name(), 12, True)


def test_without_the_runtime_everything_says_so(indexed, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert not indexed.status().subject.installed
    for ask in (lambda: indexed.index(subject=True), lambda: indexed.search(words="a dog")):
        with pytest.raises(Unavailable, match="needs ONNX Runtime"):
            ask()


def test_a_vector_is_part_of_look_and_the_models_own(tiny_model):
    model, working = models.install(tiny_model, Progress()), WorkingImage(scene(1))
    vector = SUBJECT.using(model.encode()).descriptor.describe(working)
    assert (vector.dtype, vector.shape) == (np.int8, (128 + tiny.WIDTH,))
    assert unit(vector[:128]) @ unit(look.direction(working)[:128]) > 0.99
    assert unit(vector[128:]) @ models.picture_encoder(model).encode(scene(1)) > 0.999


def test_describing_goes_newest_first_resumes_and_covers_new_photos(
    indexed, photos, tiny_model, tmp_path, monkeypatch
):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))
    interrupt(indexed, tiny_model)
    partial = indexed.search(words="a dog")
    assert (partial.compared, partial.pending, partial.total) == (5, 7, 12)
    taken = sorted((photo.taken for photo in indexed.browse().photos), reverse=True)
    assert min(photo.taken for photo in indexed.photos(ids(partial))) == taken[4]

    indexed.index(save(scene(20), tmp_path / "more" / "new.jpg").parent)
    result = indexed.search(scene(20, (280, 210)), by="subject")
    assert (result.pending, ids(result)[0]) == (0, 13)
    options = {"region": (0, 0, 0.9, 0.9), "like": [2], "unlike": [3], "folder": photos / "trip"}
    assert len(indexed.search(1, by="subject", **options).matches) == 4


@pytest.mark.changes_photos
def test_photos_on_an_offline_drive_are_described(indexed, photos, tiny_model):
    photos.rename(photos.with_name("unplugged"))
    assert indexed.index(subject=tiny_model).offline == 12
    assert indexed.search(words="a dog").compared == 12


def test_a_library_that_moves_keeps_its_vectors_and_asks_for_the_model(
    indexed, hub, tmp_path, monkeypatch
):
    indexed.index(subject=True)
    before = indexed.search(1, by="subject").matches
    shutil.rmtree(installed.root())
    hub.requests.clear()
    with Library(indexed.path) as moved:
        moved.index(save(scene(20), tmp_path / "more" / "new.jpg").parent)
        result = moved.search(1, by="subject")
        assert (result.matches, result.pending, hub.requests) == (before, 1, [])
        with pytest.raises(Unavailable, match=r"missing or damaged.*--subject"):
            moved.search(words="a dog")

        opened, open_thumbnail = [], images.open_thumbnail
        monkeypatch.setattr(
            images, "open_thumbnail", lambda x: opened.append(x) or open_thumbnail(x)
        )
        moved.index(subject=True)
        assert (len(opened), moved.search(words="a dog").pending) == (1, 0)


def test_a_wrong_folder_loses_nothing(indexed, tiny_model, tmp_path):
    indexed.index(subject=tiny_model)
    before = indexed.search(words="a dog")
    with pytest.raises(Unavailable, match="has no config"):
        indexed.index(subject=tmp_path / "no model")
    indexed.index(subject=True)  # which keeps the model that was chosen
    assert indexed.search(words="a dog") == before


def test_going_back_to_the_first_model_keeps_its_vectors(indexed, tiny_model, tmp_path):
    indexed.index(subject=tiny_model)
    before = indexed.search(words="a dog")
    interrupt(indexed, tiny.save_model(tmp_path / "another", seed=1))
    indexed.index(subject=tiny_model, progress=StopAfter(0))
    assert indexed.search(words="a dog") == before


def test_dinov2_vectors_answer_until_the_new_ones_are_complete(indexed, hub):
    give_dinov2_vectors(indexed)
    indexed.index()
    before, status = indexed.search(1, by="subject"), indexed.status().subject
    assert ids(before) == list(range(2, 13))
    assert (status.outdated, status.ready, status.described, hub.requests) == (True, False, 12, [])
    for query in ({"query": scene(1), "by": "subject"}, {"words": "a dog"}):
        with pytest.raises(Unavailable, match=r"earlier model.*--subject"):
            indexed.search(**query)

    interrupt(indexed, True, photos=3)
    assert indexed.search(1, by="subject") == before
    assert indexed.search(scene(1), by="subject").compared == 3
    assert indexed.search(words="a dog").compared == 3
    interrupt(indexed, False, photos=4)
    assert indexed.search(words="a dog").compared == 7

    indexed.index()
    assert indexed.search(1, by="subject") != before
    assert not indexed.status().subject.outdated
