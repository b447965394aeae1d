"""Searching by words. The model here is a tiny random one; tests/models has the real one."""

import json
import shutil

import numpy as np
import pytest

from cbir import Library, images, models
from cbir.cli import main
from cbir.errors import BadOption
from cbir.measures.dense import quantize
from cbir.methods.base import Cut
from cbir.models import everyday
from cbir.store import vectors
from tests.pictures import save, scene
from tests.test_subject import give_dinov2_vectors, ids


@pytest.fixture(scope="module")
def prepared(tiny_model, tmp_path_factory):
    """Twelve described scenes and their model, made once: copying the library is much quicker."""
    folder = tmp_path_factory.mktemp("described").resolve()
    for seed in range(12):
        save(scene(seed), folder / "photos" / ("trip" if seed >= 8 else "") / f"{seed}.jpg")
    with pytest.MonkeyPatch.context() as patch, Library(folder / "photos.db") as library:
        patch.setenv("CBIR_MODELS", str(folder / "models"))
        library.index(folder / "photos", subject=tiny_model)
    return folder


@pytest.fixture
def described(prepared, tmp_path, monkeypatch):
    monkeypatch.setenv("CBIR_MODELS", str(prepared / "models"))
    with Library(shutil.copy(prepared / "photos.db", tmp_path)) as library:
        yield library


def meanings(library):
    """The model's vector of each photo, in order of id."""
    encode = models.picture_encoder(library.status().subject.model).encode
    return np.array([encode(images.open_thumbnail(library.thumbnail(id))) for id in range(1, 13)])


def show_a_dog(library, cosines):
    """Give the photos, by id, these cosines with "a dog", and all others 0. Even ids are alike."""
    model = library.status().subject.model
    dog = models.text_encoder(model).encode("a dog")
    unrelated = np.linalg.svd([100 * dog, *models.everyday_vectors(model)])[2][-2:]
    with library._database.writing() as db:
        made_up = vectors.begin(db, "subject", 2, model.encode())
        vectors.activate(db, made_up)
        for id in range(1, library.status().photos + 1):
            cosine = cosines.get(id, 0)
            meaning = cosine * dog + np.sqrt(1 - cosine**2) * unrelated[id % 2]
            vector = np.concatenate([0.3 * np.eye(128)[id % 128], meaning])
            vectors.put(db, id, {made_up.id: quantize(vector).tobytes()})


def test_photos_come_by_their_cosine_less_their_nearness_to_any_words(described):
    encode, seen = models.text_encoder(described.status().subject.model).encode, meanings(described)
    any_words = [seen @ encode(caption) for caption in everyday.captions()]
    hubness = np.log(np.mean(np.exp(50 * np.array(any_words)), axis=0)) / 50
    cosines = seen @ encode("a dog on a beach") - 0.35 * hubness
    result = described.search(words="a dog on a beach")
    assert (result.by, result.measure, result.entropy, result.remark) == (
        "subject",
        "words",
        None,
        None,
    )
    found = [1 - match.distance for match in result.matches]
    assert found == sorted(found, reverse=True)
    assert found == pytest.approx(0.96 * cosines[np.array(ids(result)) - 1], abs=0.02)
    assert described.search(words="  A Dog on a\tBEACH ") == result


def test_words_go_with_every_filter(described, prepared):
    everything = described.search(words="a dog").matches
    trip = prepared / "photos" / "trip"
    in_trip = [match for match in everything if "trip" in match.path]
    assert described.search(words="a dog", folder=trip, k=3).matches == in_trip[:3]
    assert (
        described.search(words="a dog", max_distance=everything[4].distance).matches
        == everything[:5]
    )
    empty = described.search(words="a dog", before="1990-01-01")
    assert (empty.matches, empty.strong) == ([], 0)
    assert described.search(1, words="a dog", epsilon=0).compared == 1


@pytest.mark.parametrize(
    ("distances", "strong"),
    [([], 0), ([0.51, 0.52], 0), ([0.5, 0.6, 0.61], 2), ([0.1, 0.3, 0.35], 2), ([0.7, 0.4], 1)],
)
def test_a_cut_needs_one_good_match_and_keeps_those_near_it(distances, strong):
    assert Cut(best=0.5, worst=0.6, spread=0.2).count(np.array(distances)) == strong


def test_strong_counts_the_photos_that_show_the_words(described):
    show_a_dog(described, {3: 0.13, 4: 0.12, 5: 0.11, 6: 0.06})
    result = described.search(words="a dog")
    assert (ids(result)[:4], result.strong) == ([3, 4, 5, 6], 3)
    assert described.search(words="a dog", k=2).strong == 2
    show_a_dog(described, {3: 0.07, 4: 0.06})
    assert described.search(words="a dog").strong == 0


def test_examples_reorder_the_photos_that_show_the_words(described):
    show_a_dog(described, {3: 0.13, 4: 0.12, 5: 0.14, 6: 0.115, 7: 0.15, 8: 0.15})
    assert ids(described.search(words="a dog", like=[8]))[:2] == [4, 6]
    assert ids(described.search(8, words="a dog"))[:2] == [4, 6]
    result = described.search(words="a dog", unlike=[7])
    assert (ids(result)[:3], result.strong) == ([8, 4, 6], 5)


def test_very_long_text_is_cut_with_a_remark(described):
    result = described.search(words="a dog " * 100_000)
    assert "only its beginning" in result.remark
    assert result.matches == described.search(words="a dog " * 20).matches


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": " \n"}, "Give a picture"),
        ({"words": ["a dog"]}, "words"),
        ({"words": "a dog", "by": "look"}, "its own measure"),
        ({"words": "a dog", "measure": "l1"}, "its own measure"),
        ({"words": "a dog", "colors": "red"}, "takes no picture, words"),
        ({"words": "a dog", "epsilon": 1}, "needs a picture"),
        ({"words": "a dog", "region": (0, 0, 1, 1)}, "Give a picture"),
        ({"query": 1, "by": "subject", "measure": "words"}, "no measure for subject"),
    ],
)
def test_what_does_not_go_with_words_is_refused(described, options, message):
    with pytest.raises(BadOption, match=message):
        described.search(**options)


def test_the_command_line_says_what_it_downloads_and_searches(indexed, hub, capsys):
    def run(*arguments):
        main([*arguments, "--db", str(indexed.path)])
        return capsys.readouterr()

    give_dinov2_vectors(indexed)
    assert "has been replaced. Run `cbir index --subject`" in run("index").err
    assert "is a download of" in run("index", "--subject").err
    assert run("index", "--subject").err == ""
    expected = indexed.search(words="a dog", k=3)
    found = json.loads(run("search", "--words", "a dog", "-k", "3", "--json").out)
    assert [match["id"] for match in found["matches"]] == ids(expected)
    assert found["strong"] == expected.strong


def test_words_and_pictures_keep_each_others_rows_in_memory(indexed, tiny_model, monkeypatch):
    indexed.index(subject=tiny_model)
    indexed.search(1, copies_first=True)
    monkeypatch.setattr("cbir.search.memory.BUDGET", indexed._engine._memory.nbytes)
    indexed.warm_up()
    monkeypatch.delattr("cbir.store.window.between")  # through which all rows reach memory
    assert indexed.search(words="a dog").compared == 12
    assert indexed.search(1, copies_first=True).compared == 12
