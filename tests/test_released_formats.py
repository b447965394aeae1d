"""A library of each released format opens, whole. These files are never made again.

Each holds scenes 0 to 5 of `tests.pictures`, a copy of 0, a dismissed smaller copy of 1, a missing
photo, a skipped file, an excluded folder and a codebook of its own.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cbir import Library
from tests import processes
from tests.pictures import scene


@pytest.fixture(
    params=sorted(Path(__file__).with_name("data").glob("format-*.db")), ids=lambda path: path.stem
)
def released(request, tmp_path):
    with Library(shutil.copy(request.param, tmp_path)) as library:
        yield library


def schema(library):
    with closing(sqlite3.connect(library.path)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        others = db.execute("SELECT name, sql FROM sqlite_master WHERE type != 'table'").fetchall()
        columns = [db.execute("SELECT * FROM pragma_table_xinfo(?)", t).fetchall() for t in tables]
    return dict(zip(tables, columns, strict=True)), dict(others)


def test_it_has_the_schema_of_a_new_file(released, library):
    assert schema(released) == schema(library)


def test_nothing_is_lost(released):
    status = released.status()
    assert (status.photos, status.missing, status.skipped, status.own_codebook) == (8, 1, 1, True)
    assert [Path(path).name for path in status.excluded] == ["private"]
    (group,) = released.duplicates.groups()
    assert [photo.name for photo in group.photos] == ["0.jpg", "0 copy.jpg"]
    (dismissal,) = released.duplicates.dismissed()
    assert {photo.name for photo in dismissal.photos} == {"1.jpg", "1 small.jpg"}


def test_every_method_finds_a_photo_while_its_drive_is_away(released):
    assert released.index().offline == 8
    for by in ("look", "color", "pattern", "copy"):
        best = released.search(scene(4), by=by).matches[0]
        assert Path(best.path).name == "4.jpg", by


def test_names_and_months_are_there_before_any_scan(released):
    assert [photo.name for photo in released.browse(text="SMALL").photos] == ["1 small.jpg"]
    assert sum(month.photos for month in released.months()) == 8


def test_an_upgrade_that_is_killed_halfway_loses_nothing(tmp_path):
    file = shutil.copy(Path(__file__).with_name("data") / "format-1.db", tmp_path)
    processes.run_until_killed(processes.upgrade, file)
    with Library(file) as library:
        test_nothing_is_lost(library)
        test_names_and_months_are_there_before_any_scan(library)
