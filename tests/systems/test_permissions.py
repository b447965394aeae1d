"""Folders and files that are really closed to the account that runs cbir."""

import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from cbir import Library
from tests.pictures import scene
from tests.privileges import STRANGER, acting_as
from tests.scans import counts, ids

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="needs POSIX file modes"),
    pytest.mark.usefixtures("_no_workers"),
]


@pytest.fixture
def home(indexed, photos):
    """A folder of an ordinary account, which the test runs as: modes do not stop root."""
    indexed.check(photos)  # loads the code now, since that account may not read root's Python
    with tempfile.TemporaryDirectory() as name, ExitStack() as account:
        if os.geteuid() == 0:
            os.chown(name, STRANGER, -1)
            account.enter_context(acting_as(STRANGER))
        home = Path(name).resolve()
        (home / "photos" / "trip").mkdir(parents=True)
        for seed, file in enumerate(["a.jpg", "trip/b.jpg", "trip/c.jpg"]):
            scene(seed).save(home / "photos" / file)
        yield home


@pytest.fixture
def own(home):
    with Library(home / "photos.db") as library:
        yield library


@pytest.mark.parametrize("mode", [0o000, 0o100, 0o400], ids=["closed", "no listing", "names only"])
def test_a_folder_that_closes_is_reported_and_loses_nothing(own, home, mode):
    own.index(home / "photos")
    before = ids(own)
    (home / "photos" / "trip").chmod(mode)
    own.index()
    assert own.status().missing == 0
    assert {"Permission denied" in skipped.reason for skipped in own.skipped()} == {True}
    (home / "photos" / "trip").chmod(0o700)
    assert counts(own.index()) == {"unchanged": 3}
    assert (ids(own), own.skipped()) == (before, [])


@pytest.mark.parametrize(("name", "closed"), [("trip", 2), ("a.jpg", 1)])
def test_what_was_closed_is_read_once_it_opens(own, home, name, closed):
    (home / "photos" / name).chmod(0)
    assert own.index(home / "photos").added == 3 - closed
    assert [skipped.path for skipped in own.skipped()] == [str(home / "photos" / name)]
    (home / "photos" / name).chmod(0o700)
    assert (own.index().added, own.skipped()) == (closed, [])


@pytest.mark.parametrize("mode", [0o000, 0o400], ids=["closed", "names only"])
def test_the_check_of_a_card_names_what_it_could_not_read(own, home, mode):
    own.index(home / "photos")
    card = shutil.copytree(home / "photos", home / "card")
    (card / "trip").chmod(mode)
    report = own.check(card)
    assert [one.path for one in report.identical] == [str(card / "a.jpg")]
    assert {Path(one.path).is_relative_to(card / "trip") for one in report.skipped} == {True}
