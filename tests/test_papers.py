"""`cbir papers`: its figures against plain loops, its verdicts, and the one file that it writes."""

import html
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cbir.cli import main
from cbir.evaluation import evaluate, papers
from cbir.evaluation.labelled import Labels
from cbir.evaluation.papers import first, second
from cbir.jobs import Progress
from tests.pictures import save, scene

pytestmark = pytest.mark.usefixtures("_no_workers")


def labelled(folder, sizes):
    for number, (name, size) in enumerate(sizes.items()):
        for seed in range(size):
            picture = Image.blend(scene(100 * number + seed), scene(1000 + number), 0.4)
            save(picture, folder / name / f"{seed}.jpg")
    return folder


@pytest.fixture
def uneven(tmp_path):
    return labelled(tmp_path / "sets", {"many": 9, "few": 3, "lone": 1, "": 1})


@pytest.fixture
def small(tmp_path):
    return labelled(tmp_path / "sets", {"a": 2, "b": 2})


def test_the_window_is_measured_as_the_real_search_applies_it(uneven, library, monkeypatch):
    monkeypatch.setattr(first, "NEIGHBORS", 4)
    library.index(uneven)
    labels = Labels(library, uneven)
    run = first.Run(library, labels, labels.queries(), Progress())
    for epsilon in (0.1, 0.5):
        compared, lost = [], []
        for query in labels.queries():
            exact = library.search(query, measure="l1", k=4)
            narrowed = library.search(query, measure="l1", k=4, epsilon=epsilon)
            compared.append(narrowed.compared / narrowed.total)
            lost.append(len({m.id for m in exact.matches} - {m.id for m in narrowed.matches}) / 4)
        assert run.cut(epsilon) == pytest.approx(1 / np.mean(compared))
        assert run.lost(epsilon) == pytest.approx(np.mean(lost))
        (score,) = evaluate(uneven, by="color", epsilon=epsilon).scores
        precisions = run.average_precisions("L1", epsilon)
        assert {
            name: precisions[rows].mean() for name, rows in run.classes.items()
        } == pytest.approx(score.by_class)
    assert run.lost(0.1) > 0
    assert first.share(run.results["MRE"], run.right) == pytest.approx(first.RECALL, abs=0.02)


def test_the_first_papers_verdicts_follow_the_results(uneven, library):
    library.index(uneven)
    labels = Labels(library, uneven)
    run = first.Run(library, labels, labels.queries(), Progress())
    run.sizes, everything = [100], np.ones_like(run.right)

    run.gaps = np.resize([0, 9], run.right.shape)
    run.results, run.dropped = {"EELN": run.right, "L1": everything, "MRE": run.right}, ~run.right
    run.scan_ms = [{"EELN": 1, "L1": 2, "MRE": 3}]
    assert set(run.verdicts().values()) == {True}

    run.gaps = np.zeros(run.right.shape)
    run.results, run.dropped = {"EELN": ~run.right, "L1": run.right, "MRE": everything}, run.right
    run.scan_ms = [{"EELN": 2, "L1": 1, "MRE": 3}]
    assert set(run.verdicts().values()) == {False}


@pytest.mark.parametrize(
    ("maps", "expected"),
    [
        ((0.6, 0.6, 0.6, 0.5, 0.5, 0.5), [True, True, True, True]),
        ((0.63, 0.62, 0.4, 0.62, 0.48, 0.44), [True, False, False, False]),
        ((0.5, 0.5, 0.5, 0.4, 0.4, 0.6), [False, True, True, False]),
        ((0.7, 0.7, 0.7, 1, 1, 1), [False, False, True, False]),
        ((1, 1, 1, 1, 1, 1), [None, None, True, None]),
    ],
)
def test_the_second_papers_verdicts_follow_the_scores(maps, expected):
    scores = dict(zip(second.INFORMATION + second.RIVALS, maps, strict=True))
    assert list(second.verdicts(scores).values()) == expected


def test_a_sample_takes_from_each_class_in_turn(uneven, library):
    library.index(uneven)
    labels = Labels(library, uneven)
    assert sorted(labels.of[id] for id in labels.sample(4)) == ["few", "few", "many", "many"]
    assert sorted(labels.sample(99)) == sorted(labels.queries())


def test_the_docs_page_has_the_sections_and_charts_of_a_run(tmp_path):
    report = papers.repeat(
        labelled(tmp_path / "sets", dict.fromkeys([*second.PAPERS_CLASSES, "a"], 2))
    )
    assert "The paper's queries: 6 horses" in report.markdown
    docs = Path(__file__).parents[1] / "docs"
    texts = report.markdown, (docs / "papers.md").read_text(encoding="utf-8")
    made, shown = (re.findall(r"^(?:#|!\[)[^:\n]*", text, re.MULTILINE) for text in texts)
    assert made == shown
    assert set(report.charts) == {f"plots/{file.name}" for file in (docs / "plots").iterdir()}


@pytest.mark.parametrize(("paper", "other"), [("1", "Hou, Fan and Li:"), ("2", "Iyengar:")])
def test_one_paper_on_identical_photos_writes_nothing(tmp_path, capsys, monkeypatch, paper, other):
    for name in ("a/0", "a/1", "b/0", "b/1"):
        save(Image.new("RGB", (64, 64), "red"), tmp_path / f"{name}.png")
    monkeypatch.chdir(tmp_path)
    before = set(tmp_path.rglob("*"))
    assert main(["papers", ".", "--paper", paper]) == 0
    printed = capsys.readouterr().out
    assert "**Does not hold.**" in printed
    assert not re.search(rf"{other}|\b(nan|inf)\b|plots/", printed)
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_the_page_needs_no_other_file_and_names_stay_text(tmp_path, capsys):
    names = ["<script>x", "a | b\\|", "![x](y)", "__*a*__ `b` &amp;", "{{ 7 }}", "new\n# line"]
    names.append(os.fsdecode(b"\x1b[2J\xff"))
    folder = labelled(tmp_path / "<i>set", dict.fromkeys(names, 2))
    assert main(["papers", str(folder), "--report", str(tmp_path / "report.html")]) == 0
    assert "\x1b" not in capsys.readouterr().out
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    cells = [html.unescape(cell) for cell in re.findall("<td>([^<]*)</td>", page)]
    for name in names:
        assert cells.count(re.sub("[\n\x1b\udcff]", "\ufffd", name)) == 2
    assert page.count("<svg") == 6
    assert not any(text in page for text in ("src=", "href=", "url(", "<script", "<i>"))


@pytest.mark.parametrize("command", ["papers", "evaluate"])
def test_a_report_replaces_only_a_report(small, tmp_path, capsys, command):
    report = tmp_path / "report.html"
    arguments = [command, str(small), "--report", str(report)]
    assert [main(arguments), main(arguments)] == [0, 0]
    report.write_text("<title>My thesis</title>")
    assert main(arguments) == 2
    assert "is not a report" in capsys.readouterr().err
    assert report.read_text() == "<title>My thesis</title>"


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
@pytest.mark.parametrize(
    "name",
    ["sets/r.html", "sets/a/r.html", "link/r.html", "linked/r.html", "photos/trip/r.html"],
)
def test_no_report_goes_into_a_photo_folder(small, indexed, tmp_path, capsys, name):
    (tmp_path / "link").symlink_to(small / "a")
    (small / "c").symlink_to(shutil.copytree(small / "a", tmp_path / "linked"))
    options = ["--report", str(tmp_path / name), "--db", str(indexed.path)]
    assert main(["papers", str(small), *options]) == 2
    assert "never writes in a folder of photos" in capsys.readouterr().err
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent"], "There is no folder"),
        (["sets/a"], "subfolder of their own"),
        (["absent", "--report", "photo.jpg"], "ends in .html"),
        (["absent", "--report", "nowhere/report.html"], "Cannot write in"),
    ],
)
def test_mistakes_are_named(small, capsys, monkeypatch, arguments, cause):
    monkeypatch.chdir(small.parent)
    assert main(["papers", *arguments])
    assert cause in capsys.readouterr().err
