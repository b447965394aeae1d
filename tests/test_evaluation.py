"""The scores against scikit-learn and plain loops, on real folders."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from sklearn.metrics import average_precision_score

from cbir.errors import BadOption, Cancelled
from cbir.evaluation import evaluate, html_report, metrics, table
from cbir.evaluation.plots import line_chart
from cbir.jobs import Progress
from tests.methods import MEASURE_NAMES
from tests.pictures import save, scene

pytestmark = pytest.mark.usefixtures("_no_workers")


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    """Classes of 5, 3 and 1 photos, a photo in no class, and a file that is no picture."""
    folder = tmp_path_factory.mktemp("sets") / "cats & dogs"
    names = ["a/0", "a/1", "a/2", "a/deep/3", "b/4", "b/5", "b/6", "lone/7", "loose"]
    for seed, name in enumerate(names):
        image = Image.blend(scene(seed), scene(ord(name[0])), 0.3)
        save(image, folder / f"{name}.jpg")
    (folder / "a/twin.jpg").write_bytes((folder / "a/0.jpg").read_bytes())
    (folder / "b/broken.jpg").write_text("no picture")
    return folder


@pytest.fixture(scope="module")
def everything(classes):
    return evaluate(classes, every=True)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.booleans(), min_size=2, max_size=30).filter(any))
def test_metrics_agree_with_their_definitions(hits):
    expected = average_precision_score(hits, -np.arange(len(hits)))
    assert metrics.average_precision(np.array(hits), sum(hits)) == pytest.approx(expected)
    found = metrics.found_within(np.array(hits), range(1, 40))
    assert found.tolist() == [sum(hits[:rank]) for rank in range(1, 40)]


def test_an_answer_that_is_never_found_counts_against_the_score():
    assert metrics.average_precision(np.array([True, False]), answers=2) == 0.5
    assert metrics.average_precision(np.array([], bool), answers=2) == 0


def test_scores_are_those_of_the_real_search(classes, everything, library):
    library.index(classes)
    precisions, recalls, averages = [], [], []
    for photo in library.browse().photos:
        name = Path(photo.path).relative_to(classes).parts[0]
        if name in ("a", "b"):
            matches = library.search(photo.id, by="color", measure="l1").matches
            hits = [Path(match.path).is_relative_to(classes / name) for match in matches]
            averages.append(average_precision_score(hits, -np.arange(len(hits))))
            precisions.append(sum(hits[:3]) / 3)
            recalls.append(sum(hits[:3]) / sum(hits))
    (score,) = (s for s in everything.scores if (s.by, s.measure) == ("color", "l1"))
    assert (everything.photos, everything.classes, everything.queries) == (10, 3, 8)
    assert score.map == pytest.approx(np.mean(averages))
    assert score.map < 1
    assert (5 * score.by_class["a"] + 3 * score.by_class["b"]) / 8 == pytest.approx(score.map)
    assert score.precision[score.ranks.index(3)] == pytest.approx(np.mean(precisions))
    assert score.recall[score.ranks.index(3)] == pytest.approx(np.mean(recalls))


def test_which_methods_are_scored(classes, everything):
    def pairs(evaluation):
        return [(score.by, score.measure) for score in evaluation.scores]

    built_in = [by for by in MEASURE_NAMES if by not in ("subject", "copy")]
    assert pairs(everything) == [(by, measure) for by in built_in for measure in MEASURE_NAMES[by]]
    assert pairs(evaluate(classes)) == [(by, MEASURE_NAMES[by][0]) for by in built_in]
    assert pairs(evaluate(classes, by="copy")) == [("copy", "pixels")]
    assert pairs(evaluate(classes, measure="mid", joint="parzen")) == [("pattern", "mid")]


def test_a_narrow_window_loses_answers_and_classes_limit_the_queries(classes):
    evaluation = evaluate(classes, by="color", epsilon=0, classes=["a"])
    assert evaluation.queries == 5
    # Only the two identical files find anything: one another, of four answers each.
    assert evaluation.scores[0].map == pytest.approx(2 * (1 / 4) / 5)
    assert not Path(os.environ["CBIR_DB"]).exists()


@pytest.mark.parametrize(
    "options",
    [{"by": "smell"}, {"measure": "l3"}, {"epsilon": -1}, {"by": "color", "joint": "parzen"}],
)
def test_wrong_options_are_refused_before_indexing(tmp_path, options):
    with pytest.raises(BadOption):
        evaluate(tmp_path / "not there", **options)


def test_a_folder_without_classes_is_refused(classes):
    with pytest.raises(BadOption, match="subfolder of their own"):
        evaluate(classes / "b")
    with pytest.raises(BadOption, match="lone is not a subfolder with two"):
        evaluate(classes, classes=["lone"])


def test_it_can_be_cancelled(classes):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        evaluate(classes, progress=progress)


def test_table_json_and_page_hold_every_score(everything):
    text, page = table(everything), html_report(everything)
    assert "Unreadable files: 1" in text
    assert len(json.loads(json.dumps(asdict(everything)))["scores"]) == len(everything.scores)
    for score in everything.scores:
        assert f"{score.map:.3f}" in text
        assert f"<td>{score.map:.3f}</td>" in page
    assert page.count("<polyline") == 2 * len(everything.scores)
    assert "cats &amp; dogs" in page
    assert not any(link in page for link in ("src=", "href=", "url("))


@pytest.mark.parametrize("most", [0, 0.003, 0.6, 1, 7, 5000])
def test_a_chart_is_valid_svg_with_its_lines_inside(most):
    chart = ElementTree.fromstring(line_chart("<a>", "x", "y", [0, 9], {"b & c": [0, most]}))
    line = chart.find("{*}polyline").get("points")
    (left, low), (right, high) = (map(float, point.split(",")) for point in line.split())
    assert 0 < left < right < float(chart.get("width"))
    assert 0 < high <= low < float(chart.get("height"))
    assert (high < low / 2) == bool(most)
