"""A library of each released format opens, whole. These files are never made again.

Each holds some scenes of `tests.pictures`, which were on a drive that is not here.
"""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cbir import Library
from cbir.records import Count
from tests import processes
from tests.pictures import scene

DATA = Path(__file__).with_name("data")
DRIVE = Path("/no such drive")


@pytest.fixture(params=sorted(DATA.glob("format-*.db")), ids=lambda path: path.stem)
def released(request, tmp_path):
    with Library(shutil.copy(request.param, tmp_path)) as library:
        yield library


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    """It has something in every table and column."""
    with Library(shutil.copy(DATA / "format-2.db", tmp_path_factory.mktemp("second"))) as library:
        yield library


def schema(library):
    """Each definition, without its comments, spacing and quotes."""
    with closing(sqlite3.connect(library.path)) as db:
        rows = db.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL")
        return {name: re.sub(r'--.*|[\s"]', "", sql) for name, sql in rows}


def short(thing):
    return Path(thing.path).as_posix().removeprefix(f"{DRIVE.as_posix()}/").removeprefix("photos/")


def test_it_has_the_schema_of_a_new_file(released, library):
    assert schema(released) == schema(library), "A released format changes only by a new migration."


@pytest.mark.usefixtures("_no_workers")
def test_every_method_finds_a_photo_while_its_drive_is_away(released):
    assert released.index().offline == released.status().photos
    for by in ("look", "color", "pattern", "copy"):
        assert Path(released.search(scene(4), by=by)[0].path).name == "4.jpg", by


def assert_all_of_format_1(library):
    status = library.status()
    assert (status.photos, status.missing, status.skipped, status.own_codebook) == (8, 1, 1, True)
    assert [Path(path).name for path in status.excluded] == ["private"]
    (group,) = library.duplicates.groups()
    assert [photo.name for photo in group.photos] == ["0.jpg", "0 copy.jpg"]
    (dismissal,) = library.duplicates.dismissed()
    assert {photo.name for photo in dismissal.photos} == {"1.jpg", "1 small.jpg"}
    # Names and months are there before any scan.
    assert [photo.name for photo in library.browse(text="SMALL").photos] == ["1 small.jpg"]
    assert sum(month.photos for month in library.months()) == 8


@pytest.mark.parametrize("killed_halfway", [False, True])
def test_nothing_of_format_1_is_lost(tmp_path, killed_halfway):
    file = shutil.copy(DATA / "format-1.db", tmp_path)
    if killed_halfway:
        processes.run_until_killed(processes.upgrade, file)
    with Library(file) as library:
        assert_all_of_format_1(library)


def test_the_folders_of_format_2(second):
    status = second.status()
    assert (status.photos, status.offline, status.missing) == (17, 1, 1)
    states = [(short(folder), folder.state, folder.unread) for folder in status.folders]
    assert states == [("card", "absent", 1), ("photos", "online", 0)]
    gone, moved = status.exclusions
    assert (short(gone), gone.found, short(moved), moved.found) == ("gone", False, "private", True)
    assert Path(moved.moved_from).name == "secret"
    assert [short(file) for file in second.skipped()] == ["bad.jpg", "trip/3.xmp"]


def test_the_vectors_of_format_2(second):
    assert second.status().own_codebook
    assert {method.described for method in second.status().methods.values()} == {17}
    (original,) = second.browse(text="0 copy").photos
    assert short(second.search(original.id, by="subject")[0]) == "0.jpg"


def test_the_facts_of_format_2(second):
    (photo,) = second.browse(text="trip acme meia 東京 soren tide gull 4 stars").photos
    assert (photo.taken, photo.captured) == ("2019-08-01T12:30:00",) * 2
    assert (photo.date_source, photo.camera, photo.rating) == ("exif", "Acme Snap 3", 4)
    assert (photo.latitude, photo.longitude, photo.place) == (37.1, -8.67, "Lagos, Faro, Portugal")
    assert (photo.keywords, photo.people) == (["beach", "東京"], ["Søren"])
    assert (photo.title, photo.caption) == ("Low tide", "Gulls at noon")
    assert second.browse(place="Faro", when="2019-08").photos == [photo]
    assert second.places() == [Count("Lisbon, Portugal", 2), Count(photo.place, 1)]
    months = {month.name: month.photos for month in second.months()}
    assert months == {"2021-01": 1, "2020-09": 12, "2020-03": 2, "2019-08": 1, "1985": 1}
    everything = second.browse(order="name").photos
    assert [photo.name for photo in everything[-4:]] == ["7.jpg", "20.jpg", "cut.jpg", "moving.gif"]
    assert (everything[-2].damaged, everything[-1].compound) == (True, True)
    assert sum(second.entropies()) == len(everything)
    assert all(second.thumbnail(photo.id).startswith(b"\xff\xd8") for photo in everything)


def test_the_albums_of_format_2(second):
    albums = second.albums
    assert (albums.names(), albums.current().name) == (["Book", "Été"], "Été")
    entries = [
        (short(one), bool(one.photo)) for name in albums.names() for one in albums.entries(name)
    ]
    assert entries == [
        *[("forgotten.jpg", False), ("0.jpg", True)],
        *[("4.jpg", True), ("missing.jpg", False), ("trip/2.jpg", True), ("card/20.jpg", True)],
    ]


def test_the_duplicates_and_choices_of_format_2(second):
    duplicates = second.duplicates
    groups = [[(short(photo), one.mark) for photo, one in g.files] for g in duplicates.groups()]
    assert sorted(groups) == [
        [("0.jpg", "kept"), ("0 copy.jpg", "spare")],
        [("4.jpg", "kept"), ("4 small.jpg", "spare")],
        [("backup/5.jpg", "kept"), ("trip/5.jpg", "spare")],
        [("backup/6.jpg", "kept"), ("trip/6.jpg", "choice")],
        [("trip/7.jpg", "kept"), ("mail/7.jpg", "spare")],
    ]
    prefer, dismiss, keep = duplicates.choices()
    assert (Path(prefer.folder).name, Path(prefer.over).name) == ("trip", "mail")
    assert {short(photo) for photo in dismiss.photos} == {"1.jpg", "1 small.jpg"}
    assert [short(photo) for photo in second.photos(keep.kept)] == ["backup/5.jpg"]
    (overlap,) = duplicates.overlaps()
    assert (short(overlap.first), short(overlap.second)) == ("backup", "trip")
