"""Dates, places and tags in the library, and how scans keep them true."""

import os
import re
import shutil
from datetime import datetime

import pytest

from cbir.store import facts
from tests.pictures import save, scene
from tests.tagged import LAGOS, SYDNEY, exif, takeout, xmp

pytestmark = [pytest.mark.changes_photos, pytest.mark.usefixtures("_no_workers")]


def photo_at(path, seed=0, **options):
    return save(scene(seed, (40, 30)), path, **options)


def by_name(library, **filters):
    return {photo.name: photo for photo in library.browse(**filters).photos}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "pictures"


def test_a_photo_has_its_facts(library, folder):
    tags = exif("2019:07:05 10:11:12", LAGOS, {"SubsecTimeOriginal": "5"}, Model="X100")
    packet = xmp(dc_subject=["sea", "sand"], dc_description="Low tide", xmp_Rating=4)
    photo_at(folder / "a.jpg", exif=tags, xmp=packet)
    (folder / "a.jpg.json").write_bytes(takeout(1_000_000_000, people=[{"name": "Rui"}]))
    library.index(folder)
    (photo,) = library.browse().photos
    assert (photo.taken, photo.dated, photo.date_source) == ("2019-07-05T10:11:12", True, "exif")
    assert (photo.captured, photo.camera) == ("2019-07-05T10:11:12.500000", "X100")
    assert (photo.latitude, photo.longitude) == pytest.approx(LAGOS)
    assert (photo.place, photo.caption, photo.rating) == ("Lagos, Faro, Portugal", "Low tide", 4)
    assert (photo.keywords, photo.people) == (["sea", "sand"], ["Rui"])
    assert len({photo, library.photo(photo.id)}) == 1


def test_a_rescan_sees_a_sidecar_come_change_and_go_without_decoding(library, folder, decoded):
    photo_at(folder / "a.jpg", exif=exif("2000:01:01 10:00:00"))
    library.index(folder)
    before, sidecar = by_name(library)["a.jpg"], folder / "a.xmp"
    for year, word in (("1985", "alpha"), ("1986", "bravo")):
        sidecar.write_bytes(xmp(photoshop_DateCreated=year, dc_subject=[word]))
        if os.name != "nt":  # where a listing has no change time that would give it away
            os.utime(sidecar, (0, 0))  # as long and as old as the one before
        library.index()
        photo = by_name(library, text=word, before=f"{year}-12-31")["a.jpg"]
        assert (photo.date_precision, photo.date_source) == ("year", "sidecar")
        assert [(month.name, month.photos) for month in library.months()] == [(year, 1)]
        assert library.search(scene(0), text=word, after=f"{year}-01-01").compared == 1
    assert by_name(library, text="alpha") == {}
    sidecar.unlink()
    library.index()
    assert by_name(library) == {"a.jpg": before}
    assert decoded == ["a.jpg"]


def test_an_unchanged_rescan_reads_no_facts(library, folder, monkeypatch):
    photo_at(folder / "a.jpg")
    (folder / "a.jpg.json").write_bytes(takeout(1_000_000_000))
    (folder / "skipped.jpg").write_text("no picture")
    library.index(folder)
    monkeypatch.delattr("cbir.metadata.reading.read")
    monkeypatch.delattr("cbir.metadata.find_sidecars")
    assert library.index().unchanged == 1


def test_a_new_name_or_folder_brings_its_own_date_and_words(library, folder, decoded):
    path = photo_at(folder / "Algarve" / "IMG-20190305-WA0003.jpg")
    os.utime(path, (0, datetime(2021, 5, 6).timestamp()))
    library.index(folder)
    (before,) = library.browse(text="algarve wa0003", when="2019-03").photos
    shutil.copy2(path, folder / "Screenshot_20200102-030405.jpg")
    library.index()
    (folder / "Algarve").rename(folder / "Minho")
    (folder / "Minho" / path.name).rename(folder / "Minho" / "Oma.jpg")
    library.index()
    (moved,) = library.browse(text="minho oma").photos
    assert (moved.id, moved.taken, moved.dated) == (before.id, "2021-05-06T00:00:00", False)
    assert [photo.taken for photo in library.browse(text="screen").photos] == [
        "2020-01-02T03:04:05"
    ]
    assert by_name(library, text="algarve") == {}
    assert len(decoded) == 1


def test_folders_give_their_words_from_the_added_one_down(library, tmp_path):
    photo_at(tmp_path / "Archive" / "Family" / "a.jpg")
    library.index(tmp_path / "Archive" / "Family")

    def found():
        return [word for word in ("archive", "family", "vault") if by_name(library, text=word)]

    assert found() == ["family"]
    library.add_folder(tmp_path / "Archive")
    assert found() == ["archive", "family"]
    (tmp_path / "Archive").rename(tmp_path / "Vault")
    library.relocate(tmp_path / "Archive", tmp_path / "Vault")
    assert found() == ["family", "vault"]
    library.remove_folder(tmp_path / "Vault")
    assert found() == ["family"]


def test_counts_and_words_leave_and_return_with_a_photo(library, folder, tmp_path):
    path = photo_at(folder / "a.jpg", exif=exif("2019:07:05 10:11:12", LAGOS))
    photo_at(folder / "b.jpg", 1, exif=exif("2018:01:05 10:11:12"))

    def counts():
        library.index(folder)
        return len(library.months()), len(library.places()), len(by_name(library, text="lagos"))

    assert counts() == (2, 1, 1)
    path.rename(tmp_path / "a.jpg")
    assert counts() == (1, 0, 0)
    (tmp_path / "a.jpg").rename(path)
    assert counts() == (2, 1, 1)
    library.remove_folder(folder)
    assert library.months() == library.places() == []


def test_a_chat_forward_is_still_a_copy_of_its_original(library, folder):
    save(scene(1, (640, 480)), folder / "a.jpg", quality=92, exif=exif("2019:03:01 10:00:00"))
    save(scene(1, (320, 240)), folder / "IMG-20190305-WA0003.jpg")
    library.index(folder)
    library.duplicates.find()
    spares = [os.path.basename(spare.path) for spare in library.duplicates.spares().spares]
    assert spares == ["IMG-20190305-WA0003.jpg"]


def test_an_excluded_folder_leaves_no_word_in_the_file(library, folder):
    photo_at(folder / "a.jpg")
    tags = exif(position=SYDNEY)
    photo_at(folder / "private" / "b.jpg", 1, exif=tags, xmp=xmp(dc_subject=["xylophone"]))
    library.index(folder)
    library.exclude(folder / "private")
    library.close()
    assert not re.search(b"(?i)ylophone|sydney", library.path.read_bytes())


def test_an_older_librarys_photos_get_their_facts_when_their_drive_is_back(
    library, folder, tmp_path, decoded
):
    photo_at(folder / "IMG-20190305-WA0003.jpg", exif=exif(position=LAGOS))
    library.index(folder)
    (whole,) = library.browse().photos
    with library._database.writing() as db:  # as the migration leaves it
        facts.put(db, whole.id, facts.StoredFacts(taken=0))
        db.execute("UPDATE folders SET sidecars = NULL")
    folder.rename(tmp_path / "away")
    assert library.index().offline == 1
    assert library.browse(place="Lagos").photos == []
    (tmp_path / "away").rename(folder)
    library.index()
    assert library.browse(place="Lagos").photos == [whole]
    assert len(decoded) == 1


def test_a_year_or_month_passes_every_range_that_it_overlaps(library, folder):
    dates = ["1984", "1985", "1985-01-01", "1985-05", "1985-06", "1985-06-01", "1985-06-20"]
    for seed, date in enumerate(dates):
        photo_at(folder / f"scan {date}.jpg", seed, xmp=xmp(photoshop_DateCreated=date))
    library.index(folder)
    days = {"after": "1985-06-10", "before": "1985-06-30"}
    wanted = {f"scan {date}.jpg" for date in ("1985", "1985-06", "1985-06-20")}
    for options in ({}, {"text": "scan"}, {"order": "name"}):
        first = library.browse(limit=2, **days, **options)
        rest = library.browse(cursor=first.next, **days, **options)
        assert {photo.name for photo in first.photos + rest.photos} == wanted
    assert {os.path.basename(match.path) for match in library.search(scene(9), **days)} == wanted
    assert [(month.name, month.photos) for month in library.months(**days)] == [
        ("1985-06", 2),
        ("1985", 1),
    ]
