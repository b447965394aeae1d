"""`Library.search` on real files."""

import math
import os
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cbir.errors import BadOption, BadPicture, NotFound
from cbir.methods import METHODS
from cbir.search import memory, nearest
from cbir.search.options import parse_options
from cbir.store import window
from tests.methods import MEASURE_NAMES
from tests.pictures import save, scene

HISTOGRAM_MEASURES = [(by, measure) for by in ("color", "pattern") for measure in MEASURE_NAMES[by]]


def names(result):
    return [Path(match.path).stem for match in result.matches]


def id_of(library, name):
    (photo,) = [photo for photo in library.browse().photos if photo.name == name]
    return photo.id


def speckled(color, share):
    pixels = np.full((40 * 40, 3), 255, np.uint8)
    pixels[np.random.default_rng(0).permutation(len(pixels))[: int(share * len(pixels))]] = color
    return Image.fromarray(pixels.reshape(40, 40, 3))


def test_the_first_papers_worked_example(library, tmp_path):
    save(speckled((255, 0, 0), 0.5), tmp_path / "paper" / "red50.png")
    save(speckled(0, 0.75), tmp_path / "paper" / "black75.png")
    library.index(tmp_path / "paper")
    result = library.search(speckled(0, 0.5), measure="entropy")
    assert names(result) == ["red50", "black75"]
    nats = [match.distance * math.log(2) for match in result.matches]
    assert nats == pytest.approx([0, 0.130812], abs=1e-6)
    assert names(library.search(speckled(0, 0.5), measure="l1")) == ["black75", "red50"]


def test_sqlite_answers_the_window_from_the_entropy_index(indexed):
    statements = []
    with indexed._database.reading() as db:
        db.set_trace_callback(statements.append)
    indexed.search(scene(1), by="color", epsilon=0.2)
    with indexed._database.reading() as db:
        (between,) = [sql for sql in statements if "entropy BETWEEN" in sql]
        plan = " ".join(step[-1] for step in db.execute(f"EXPLAIN QUERY PLAN {between}"))
    assert "INDEX photos_by_entropy (entropy>? AND entropy<?)" in plan


def test_every_method_finds_a_photo_from_its_smaller_copy(indexed):
    for by, measure in [*HISTOGRAM_MEASURES, ("look", None), ("copy", None)]:
        if measure != "entropy":
            assert names(indexed.search(scene(3, (300, 225)), by=by, measure=measure))[0] == "3"


def test_a_path_bytes_an_image_and_an_id_are_the_same_query(indexed, photos):
    path = photos / "2.jpg"
    for by in ("color", "pattern"):
        expected = indexed.search(path, by=by).matches
        assert expected[0].distance == 0
        assert indexed.search(str(path), by=by).matches == expected
        assert indexed.search(path.read_bytes(), by=by).matches == expected
        with Image.open(path) as image:
            assert indexed.search(image, by=by).matches == expected
        assert indexed.search(expected[0].id, by=by).matches == expected[1:]


def test_the_order_never_depends_on_k(indexed):
    for by in ("look", "color", "pattern"):
        everything = indexed.search(scene(40), by=by).matches
        assert len(everything) == 12
        assert [m.distance for m in everything] == sorted(m.distance for m in everything)
        for k in (1, 5):
            assert indexed.search(scene(40), by=by, k=k).matches == everything[:k]


def test_nor_does_it_past_the_shortlist(indexed, monkeypatch):
    look = METHODS["look"]
    monkeypatch.setitem(METHODS, "look", replace(look, rerank=replace(look.rerank, shortlist=4)))
    for query in (scene(40), 3):
        everything = indexed.search(query).matches
        assert [m.distance for m in everything] == sorted(m.distance for m in everything)
        for k in range(1, 12):
            assert indexed.search(query, k=k).matches == everything[:k]


def test_copies_can_come_first_within_the_same_filters(library, photos):
    save(scene(0).convert("L"), photos / "gray.jpg")
    library.index(photos)
    options = {"query": id_of(library, "0.jpg"), "by": "color"}
    plain, led = library.search(**options), library.search(**options, copies_first=True)
    assert names(plain)[0] != "gray"
    assert names(led) == ["gray", *(name for name in names(plain) if name != "gray")]
    assert (led.matches[0].kind, led.matches[0].distance) == ("same", 0)
    for narrower in ({"epsilon": 0.1}, {"folder": photos / "trip"}):
        assert "gray" not in names(library.search(**options, **narrower, copies_first=True))


def test_memory_stays_within_its_budget_and_answers_stay_the_same(indexed, monkeypatch):
    def answers():
        for by, measure in [*HISTOGRAM_MEASURES, ("look", None), ("copy", None)]:
            yield indexed.search(1, by=by, measure=measure, k=3), indexed._engine._memory.nbytes

    monkeypatch.setattr(nearest, "_FEW_ROWS", 0)
    expected, unbounded = zip(*answers(), strict=True)
    monkeypatch.setattr(indexed._engine, "_memory", memory.Memory())
    monkeypatch.setattr(memory, "BUDGET", max(unbounded) // 3)
    results, held = zip(*answers(), strict=True)
    assert results == expected
    assert 0 < max(held) <= memory.BUDGET


def test_epsilon_is_the_papers_eeln(indexed):
    everything = indexed.search(scene(40), by="color")
    entropies = {photo.id: photo.entropy for photo in indexed.browse().photos}
    apart = {id: abs(bits - everything.entropy) for id, bits in entropies.items()}
    epsilon = sum(sorted(apart.values())[4:6]) / 2
    narrowed = indexed.search(scene(40), by="color", epsilon=epsilon)
    assert narrowed.matches == [m for m in everything.matches if apart[m.id] < epsilon]
    assert (narrowed.compared, narrowed.total, everything.compared) == (5, 12, 12)
    assert indexed.search(scene(40), by="look", epsilon=epsilon).compared == 5
    assert indexed.search(scene(40), by="copy", epsilon=epsilon).compared == 12


def test_max_distance_gives_all_that_lie_within_it(library, tmp_path):
    for number in range(60):
        save(speckled(0, number / 100), tmp_path / "many" / f"{number}.png")
    library.index(tmp_path / "many")
    within = library.search(speckled(0, 0), measure="l1", max_distance=1.11)
    assert names(within) == [str(number) for number in range(56)]
    assert len(library.search(speckled(0, 0), measure="l1", max_distance=1.11, k=3).matches) == 3
    assert len(library.search(speckled(0, 0), measure="l1").matches) == 50


@pytest.mark.parametrize(
    ("options", "by", "measure"),
    [
        ({"measure": "kld"}, "color", "kld"),
        ({"measure": "nc"}, "pattern", "nc"),
        ({"measure": "mid", "joint": "parzen"}, "pattern", "mid"),
        ({"by": "pattern"}, "pattern", "nmi"),
        ({"by": "color"}, "color", "l1"),
        ({}, "look", MEASURE_NAMES["look"][0]),
    ],
)
def test_defaults(library, options, by, measure):
    result = library.search(scene(0), **options)
    assert (result.by, result.measure, result.matches, result.total) == (by, measure, [], 0)


@pytest.mark.changes_photos
def test_filters_apply_before_the_best_k_are_cut(library, photos, tmp_path):
    for day in range(1, 5):
        path = save(scene(20 + day), tmp_path / "dated" / f"day{day}.jpg")
        os.utime(path, (0, datetime(2020, 5, day, 23, 59, 59).timestamp()))
    library.index(photos, tmp_path / "dated")
    for by in ("look", "color"):
        in_trip = library.search(photos / "0.jpg", by=by, k=4, folder=photos / "trip")
        assert (sorted(names(in_trip)), in_trip.compared) == (["10", "11", "8", "9"], 4)
        dated = library.search(scene(0), by=by, k=2, after="2020-05-02", before=date(2020, 5, 3))
        assert sorted(names(dated)) == ["day2", "day3"]


def test_a_region_searches_by_that_part(indexed, tmp_path):
    pair = Image.new("RGB", (1280, 480))
    pair.paste(scene(1, (640, 480)))
    pair.paste(scene(2, (640, 480)), (640, 0))
    indexed.index(save(pair, tmp_path / "more" / "pair.png").parent)
    for query in (pair, id_of(indexed, "pair.png")):
        for by in ("look", "color"):
            assert names(indexed.search(query, by=by, region=(0, 0, 0.5, 1)))[0] == "1"
            assert names(indexed.search(query, by=by, region=(0.5, 0, 1, 1)))[0] == "2"
    assert indexed.search(pair, region=(0.9999, 0.9999, 1, 1)).matches


def test_examples_pull_and_push(indexed):
    for by in ("look", "color", "pattern"):
        plain = indexed.search(scene(40), by=by).matches
        nearest, farthest = plain[0], plain[-1]
        pulled = indexed.search(scene(40), by=by, like=[farthest.path]).matches
        assert farthest.id in [match.id for match in pulled[:6]]
        pushed = indexed.search(scene(40), by=by, unlike=[nearest.path]).matches
        assert {m.id: m.distance for m in pushed}[nearest.id] > nearest.distance
    assert "1" not in names(indexed.search(like=[id_of(indexed, "1.jpg"), scene(2)]))


def test_colors_find_near_shades_in_their_shares(library, tmp_path):
    def flag(name, left, right, share):
        image = Image.new("RGB", (100, 50), right)
        image.paste(left, (0, 0, share, 50))
        save(image, tmp_path / "flags" / f"{name}.png")

    flag("mostly-red", "#d02828", "#2030c8", 75)
    flag("mostly-blue", "#d02828", "#2030c8", 25)
    flag("green", "#20a030", "#20a030", 50)
    library.index(tmp_path / "flags")
    assert names(library.search(colors="#ff0000:3,blue:1")) == [
        "mostly-red",
        "mostly-blue",
        "green",
    ]
    assert names(library.search(colors={"red": 20, "0000ff": 80}))[0] == "mostly-blue"
    assert names(library.search(colors=["green"], max_distance=0.9)) == ["green"]


def test_identical_files_come_first_and_do_not_crowd_out_other_copies(library, photos, tmp_path):
    for number in range(1200):
        (tmp_path / "copies").mkdir(exist_ok=True)
        if number == 600:
            library.index(tmp_path / "copies")
        (tmp_path / "copies" / f"{number}.jpg").write_bytes((photos / "0.jpg").read_bytes())
        if number == 0:
            library.index(tmp_path / "copies")
    save(scene(0, (240, 180)), tmp_path / "copies" / "small.jpg")
    library.index()
    kinds = [match.kind for match in library.search(photos / "0.jpg", by="copy", k=5000).matches]
    assert kinds == ["identical"] * 1200 + ["same"]


def test_search_follows_changes_without_reloading(indexed, photos, monkeypatch, tmp_path):
    indexed.search(scene(0), by="color")
    read, between = [], window.between
    monkeypatch.setattr(window, "between", lambda *a: read.append(between(*a)) or read[-1])
    indexed.index(save(scene(30), tmp_path / "more" / "30.jpg").parent)
    assert names(indexed.search(scene(30), by="color"))[0] == "30"
    assert list(map(len, read)) == [1]


@pytest.mark.parametrize(
    "options",
    [
        {"by": "smell"},
        {"measure": "l3"},
        {"by": "pattern", "measure": "quadratic"},
        {"by": "look", "measure": "l1"},
        {"k": 0},
        {"k": 1.5},
        {"epsilon": -1},
        {"epsilon": math.nan},
        {"max_distance": "near"},
        {"joint": "other"},
        {"joint": "parzen", "measure": "l1"},
        {"region": (0.5, 0, 0.5, 1)},
        {"region": (0, 0, 1)},
        {"after": "05/06/2020"},
        {"after": "2021-01-01", "before": "2020-01-01"},
        {"colors": "red"},
        {"by": "copy", "like": [1]},
        {"like": [1] * 51},
        {"like": "one.jpg"},
    ],
)
def test_bad_options_are_refused(indexed, options):
    with pytest.raises(BadOption):
        indexed.search(scene(0), **options)


@pytest.mark.parametrize(
    "colors", [None, "", "reddish", "red:0", "red:nan", "red:1,blue", "red,red,red,red,red,red"]
)
def test_bad_colors_are_refused(indexed, colors):
    with pytest.raises(BadOption):
        indexed.search(colors=colors)


def test_bad_queries_name_their_cause(indexed, tmp_path):
    (tmp_path / "notes.jpg").write_text("no picture")
    with pytest.raises(BadPicture, match=r"notes\.jpg"):
        indexed.search(tmp_path / "notes.jpg")
    for query in (tmp_path / "absent.jpg", 999, -1, 10**30):
        with pytest.raises(NotFound):
            indexed.search(query)
    with pytest.raises(NotFound, match="no folder of this library"):
        indexed.search(1, folder=tmp_path / "elsewhere")


def test_options_are_read_from_text():
    text = {"k": "5", "epsilon": "", "region": "0,0,.5,1"}
    assert parse_options(text) == {"k": 5, "region": (0, 0, 0.5, 1)}
    for bad in ({"k": "five"}, {"kk": "5"}, {"region": "left"}):
        with pytest.raises(BadOption):
            parse_options(bad)


def test_one_pairs_distances_are_those_of_a_search(indexed):
    for by, measure in HISTOGRAM_MEASURES:
        match = indexed.search(1, by=by, measure=measure).matches[3]
        assert indexed.distances(1, match.id)[by][measure] == pytest.approx(match.distance)
    assert indexed.profile(speckled(0, 0.5)).entropy == 1
    assert indexed.profile(speckled(0, 0.75)).histogram[::511] == [0.75, 0.25]
