"""The `cbir` command."""

import csv
import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import asdict

import pytest

from cbir.cli import main
from tests.pictures import save, scene

pytestmark = pytest.mark.usefixtures("_no_workers")


@pytest.fixture
def cbir(capsys, library):
    """Runs a command on the test's library, and returns its status, stdout and stderr."""

    def run(command, *arguments):
        try:
            status = main([command, "--db", str(library.path), *map(str, arguments)])
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


def test_index_reports_its_counts_and_skipped_files(cbir, photos):
    (photos / "bad.jpg").write_text("no picture")
    status, out, err = cbir("index", photos)
    assert (status, out.split(",")[0]) == (0, "12 added")
    assert "bad.jpg" in err
    report = json.loads(cbir("index", "--json")[1])
    assert (report["unchanged"], report["skipped"][0][0]) == (12, str(photos / "bad.jpg"))


def test_browse_lists_photos_by_their_words(cbir, indexed, photos):
    _, out, err = cbir("browse", "--text", "trip 1")
    assert sorted(line[12:] for line in out.splitlines()) == [
        str(photos / "trip" / name) for name in ("10.jpg", "11.jpg")
    ]
    assert err == "2 photos.\n"
    listed = cbir("browse", "--json")[1]
    assert listed == json.dumps(json.loads(listed), indent=2) + "\n"
    assert len(json.loads(listed)) == 12
    assert json.loads(cbir("browse", "--before", "1999-01-01", "--json")[1]) == []


def test_search_gives_what_python_gives(cbir, indexed, photos):
    query = photos / "1.jpg"
    flags = [
        "--measure",
        "mi",
        "--joint",
        "parzen",
        "-k",
        3,
        "--epsilon",
        2,
        "--max-distance",
        -0.01,
    ]
    flags += ["--region", "0,0,1,.5", "--like", 4, "--unlike", photos / "5.jpg"]
    expected = indexed.search(
        query,
        measure="mi",
        joint="parzen",
        k=3,
        epsilon=2,
        max_distance=-0.01,
        region=(0, 0, 1, 0.5),
        like=[4],
        unlike=[photos / "5.jpg"],
    )
    assert len(expected.matches) == 3
    assert json.loads(cbir("search", query, "--json", *flags)[1]) == asdict(expected)
    assert json.loads(cbir("search", "--photo", 2, "--json")[1]) == asdict(indexed.search(2))
    assert cbir("search", query, "--by", "copy")[1] == f" 0.0000  identical  {query}\n"
    assert len(cbir("search", "--colors", "red", "--folder", photos / "trip")[1].splitlines()) == 4


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["index"], "cbir index FOLDER"),
        (["index", "absent"], "Check its name"),
        (["search"], "Give a picture"),
        (["search", "absent.jpg"], "Check the path"),
        (["search", "a dog"], "cbir search --words 'a dog'"),
        (["search", __file__], "test_cli.py"),
        (["search", "a.jpg", "--by", "smell"], "Choose from look"),
        (["search", "a.jpg", "-k", "many"], "whole number"),
        (["search", "a.jpg", "--loud"], "--help"),
        (["search", "a.jpg", "--db", "absent.db"], "no library at absent.db"),
        (["serve", "absent"], "Check its name"),
        (["evaluate", "absent"], "absent"),
        (["folders", "--remove", "absent"], "no folder of this library"),
        (["backup", __file__], "new name"),
        (["train"], "Index some first"),
    ],
)
def test_a_mistake_gets_one_sentence_and_a_failing_status(cbir, arguments, advice):
    status, out, err = cbir(*arguments)
    assert status in (1, 2)
    assert (out, err.count("\n")) == ("", 1)
    assert advice in err


def test_the_bare_command_lists_the_commands(capsys):
    with pytest.raises(SystemExit, match="2"):
        main([])
    assert "open the library in a browser" in capsys.readouterr().err


@pytest.mark.changes_photos
def test_folders_can_be_changed(cbir, indexed, photos, tmp_path):
    assert "8 photos" in cbir("folders", "--exclude", photos / "trip")[1]
    assert "excluded" not in cbir("folders", "--include", photos / "trip")[1]
    moved = photos.rename(tmp_path / "moved")
    assert cbir("folders", "--relocate", photos, moved)[1].startswith(f"{moved}: 8 photos")
    (moved / "0.jpg").unlink()
    cbir("index")
    assert "Forgot 1 photo." in cbir("folders", "--forget", "missing")[2]
    assert json.loads(cbir("folders", "--remove", moved, "--json")[1])["photos"] == 0


def test_duplicates_are_listed_and_exported(cbir, photos):
    shutil.copy(photos / "1.jpg", photos / "trip" / "twin.jpg")
    small = save(scene(2, (240, 180)), photos / "small.jpg")
    cbir("index", photos)
    groups = json.loads(cbir("duplicates", "--json")[1])["groups"]
    assert sorted((group["kind"], len(group["photos"])) for group in groups) == [
        ("identical", 2),
        ("same", 2),
    ]
    assert f"kept    320x240  {photos / '2.jpg'}" in cbir("duplicates")[1]
    assert cbir("duplicates", "--export", "nul")[1] == f"{small}\0"
    exported = cbir("duplicates", "--prefer", photos / "trip", "--export", "csv")[1]
    assert len(list(csv.reader(io.StringIO(exported)))) == 3
    exported = cbir("duplicates", "--keep", small, "--kind", "same", "--export", "paths")[1]
    assert exported == f"{photos / '2.jpg'}\n"
    choices = json.loads(cbir("duplicates", "--undo", 1, "--choices", "--json")[1])["choices"]
    assert [choice["kind"] for choice in choices] == ["keep"]


def test_a_choice_searches_again_only_if_photos_have_changed(cbir, photos, monkeypatch):
    twin = shutil.copy(photos / "1.jpg", photos / "trip")
    cbir("index", photos)
    assert f"spare   320x240  {twin}" in cbir("duplicates", "--keep", photos / "1.jpg")[1]
    with monkeypatch.context() as patch:
        patch.delattr("cbir.duplicates.Duplicates.find")
        assert f"kept    320x240  {twin}" in cbir("duplicates", "--keep", twin)[1]
    later = shutil.copy(photos / "2.jpg", photos / "trip")
    cbir("index")
    assert cbir("duplicates", "--keep", later)[0] == 0


def test_a_card_is_checked(cbir, photos):
    cbir("index", photos / "trip")
    report = json.loads(cbir("check", photos, "--json")[1])
    assert (report["identical"], len(report["new"])) == ([], 12)
    assert set(report["new"][0]) == {"path", "reason"}
    assert len(cbir("check", photos, "--export", "paths")[1].splitlines()) == 12


def test_evaluate_scores_classes_and_leaves_the_library_alone(cbir, library, tmp_path):
    for seed in range(3):
        for width in (320, 280):
            save(scene(seed, (width, 220)), tmp_path / "classes" / str(seed) / f"{width}.jpg")
    report = tmp_path / "report.html"
    out = cbir("evaluate", tmp_path / "classes", "--by", "color", "--json", "--report", report)[1]
    assert [score["map"] for score in json.loads(out)["scores"]] == [1]
    assert "<svg" in report.read_text(encoding="utf-8")
    assert library.status().folders == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_stay_text_in_any_terminal_and_exact_in_json(library, tmp_path):
    path = save(scene(0), tmp_path / "odd" / os.fsdecode("\x1b[2J写真".encode() + b"\xff.jpg"))
    library.index(path.parent)
    command = [sys.executable, "-m", "cbir", "search", path, "--db", library.path]
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert subprocess.check_output(command, env=ascii_only).endswith(
        rb"\ufffd[2J\u5199\u771f\ufffd.jpg" + b"\n"
    )
    result = json.loads(subprocess.check_output([*command, "--json"], env=ascii_only))
    assert result["matches"][0]["path"] == str(path)


def test_a_search_imports_nothing_heavy(indexed, photos):
    command = ["-X", "importtime", "-m", "cbir", "search", photos / "0.jpg", "--db", indexed.path]
    log = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in log.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"flask", "sklearn", "scipy", "torch", "rawpy", "pillow_heif", "tqdm"}


@pytest.mark.changes_photos
def test_a_moved_folder_is_relocated_by_the_command_that_index_gives(cbir, indexed, photos):
    indexed.exclude(photos / "trip")
    new = shutil.copytree(photos, photos.with_name("new place"))
    (new / "trip").rename(new / "private")
    shutil.rmtree(photos)
    status, _, advice = cbir("index", new)
    assert status == 2
    assert cbir(*shlex.split(advice.partition("run: cbir")[2]))[0] == 0
    assert f"{new / 'private'} is left out" in cbir("index")[2]
    assert cbir("folders", "--forget", "offline", "--folder", new)[2].startswith("Forgot 0 photos")
    assert cbir("folders", "--folder", new)[0] == 2
