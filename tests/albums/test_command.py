"""`cbir album`."""

import json
import zipfile

import pytest

from tests.albums.checks import BOOK, listed
from tests.test_cli import cbir  # noqa: F401

pytestmark = pytest.mark.usefixtures("albums")


def test_gathering_ordering_and_handing_over(cbir, albums, photos, tmp_path):  # noqa: F811
    status, out, _ = cbir("album", "Wall", "--add", 1, photos / "7.jpg", "--add", 4)
    assert (status, out.split(",")[0]) == (0, "Wall: 3 photos")
    cbir("album", "Wall", "--remove", 1, "--move", 4, "--before", photos / "7.jpg", "--current")
    assert cbir("album", "-0")[1] == f"{photos / '3.jpg'}\0{photos / '7.jpg'}\0"
    assert len(cbir("browse", "--album", "Wall", "-0")[1].split("\0")) == 3
    assert cbir("album", "Wall")[1].split()[:2] == ["4", str(photos / "3.jpg")]
    entries = json.loads(cbir("album", "Wall", "--json")[1])["entries"]
    assert [entry["photo"]["id"] for entry in entries] == [4, 8]
    assert "Wrote 2 photos" in cbir("album", "--zip", tmp_path / "a.zip", "--jpeg")[1]
    with zipfile.ZipFile(tmp_path / "a.zip") as zipped:
        assert zipped.namelist() == ["3.jpg", "7.jpg"]
    cbir("album", "Wall", "--rename", "Door")
    assert [line.split(":")[0] for line in cbir("album")[1].splitlines()] == ["Book", "Door"]
    cbir("album", "Door", "--delete")
    assert albums.names() == ["Book"]


def test_missing_photos_are_marked_and_reported(cbir, indexed, photos, tmp_path):  # noqa: F811
    indexed.exclude(photos / "trip")
    assert "missing" in cbir("album", "Book")[1].splitlines()[1]
    assert len(cbir("album", "Book", "--paths")[1].splitlines()) == 2
    _, out, err = cbir("album", "Book", "--zip", tmp_path / "a.zip")
    assert ("left out 1" in out, "9.jpg: The file is missing" in err) == (True, True)


@pytest.mark.parametrize(
    "arguments", [["--delete"], ["Book", "--jpeg"], ["Book", "--before", 6], ["", "--add", 1]]
)
def test_a_wrong_use_is_one_line(cbir, albums, arguments):  # noqa: F811
    status, out, err = cbir("album", *arguments)
    assert (status, out, len(err.splitlines()), listed(albums)) == (2, "", 1, BOOK)
