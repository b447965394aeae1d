import os
from datetime import datetime

import pytest

from cbir import metadata
from cbir.metadata import blocks
from tests.metadata.test_embedded import saved
from tests.tagged import LISBON, SYDNEY, exif, takeout, xmp

CORRECTION = xmp(exif_DateTimeOriginal="2015-05-05T10:00:00", dc_subject=["Été"])


def read(folder, name="a.jpg", sidecars=None, **options):
    (folder / name).write_bytes(saved(**options))
    for ending, content in (sidecars or {}).items():
        (folder / f"{name}.{ending}").write_bytes(content)
    return metadata.read(folder / name, [f"{name}.{ending}" for ending in sidecars or {}])


def test_each_source_of_a_date_gives_way_to_the_one_before_it(tmp_path):
    order = ["sidecar", "exif", "xmp", "takeout", "created", "gps", "name", "saved"]
    for first, source in enumerate(order):
        has = order[first:]
        facts = read(
            tmp_path,
            "20070101.jpg" if "name" in has else "a.jpg",
            {
                "xmp": CORRECTION if "sidecar" in has else xmp(),
                "json": takeout(1_100_000_000) if "takeout" in has else b"{}",
            },
            xmp=xmp(photoshop_DateCreated="2003") if "xmp" in has else b"",
            exif=exif(
                "2002:01:01 10:00:00" if "exif" in has else None,
                details={"DateTimeDigitized": "2005:01:01 10:00:00"} if "created" in has else None,
                gps={29: "2006:01:01"} if "gps" in has else None,
                DateTime="2008:01:01 10:00:00",
            ),
        )
        assert [date.source for date in facts.dates] == has
        assert facts.date.source == source
        assert facts.captured == (datetime(2002, 1, 1, 10) if "exif" in has else None)


def test_a_sidecar_that_has_only_the_day_leaves_the_cameras_time(tmp_path):
    sidecars = {"xmp": xmp(photoshop_DateCreated="2002-01-01")}
    assert read(tmp_path, sidecars=sidecars, exif=exif("2002:01:01 10:00:00")).date.time.hour == 10


def test_takeout_gives_its_time_as_it_was_on_the_spot(tmp_path):
    record = takeout(1_577_804_400, SYDNEY, description="Fireworks", people=[{"name": "Rui"}])
    facts = read(tmp_path, sidecars={"json": record})
    assert (facts.date.time, facts.caption) == (datetime(2020, 1, 1, 2), "Fireworks")
    assert (facts.people, metadata.place_of(facts)) == (
        ("Rui",),
        "Sydney, New South Wales, Australia",
    )
    assert read(tmp_path, sidecars={"json": takeout(-400_000_000)}).date.time.year == 1957


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_sidecar_may_be_saved_again_by_a_text_editor(tmp_path, encoding):
    sidecars = {"xmp": CORRECTION, "json": takeout(1_400_000_000, LISBON)}
    again = {ending: text.decode().encode(encoding) for ending, text in sidecars.items()}
    assert read(tmp_path, sidecars=again) == read(tmp_path, sidecars=sidecars) != metadata.Facts()


BAD = {
    "cut off": ("xmp", CORRECTION[:-20]),
    "entities": ("xmp", b'<!DOCTYPE x [<!ENTITY e "text">]>' + xmp(dc_subject=["&e;"])),
    "too many tags": ("xmp", CORRECTION + b"<" * 3_000_000),
    "deep xml": ("xmp", b"<a>" * 100_000 + b"</a>" * 100_000),
    "no numbers": ("xmp", xmp(xmp_Rating="inf", exif_GPSLatitude="1.2.3N", exif_GPSLongitude="1E")),
    "deep json": ("json", b"[" * 100_000),
    "a list": ("json", b"[1]"),
    "odd values": ("json", takeout("1e400", ("x", None), description=[], people=[1, {"name": 2}])),
    "the end of time": ("json", takeout(253_402_300_799)),
    "another program's": ("json", b'{"description": "a build"}'),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_sidecar_costs_only_its_own_facts(tmp_path, kind):
    tags = exif("2002:01:01 10:00:00", LISBON)
    assert read(tmp_path, sidecars=dict([BAD[kind]]), exif=tags) == read(tmp_path, exif=tags)


def test_a_large_sidecar_is_read_up_to_the_limit(tmp_path, monkeypatch):
    sidecars = {"xmp": xmp(dc_source="x" * 9_000_000, xmp_Rating=4)}
    assert read(tmp_path, sidecars=sidecars).rating == 4
    monkeypatch.setattr(blocks, "MAX_BYTES", 8_000_000)
    assert "larger than 8 MB" in read(tmp_path, sidecars=sidecars).skipped_sidecar.reason


@pytest.mark.usefixtures("_no_workers")
def test_a_broken_sidecar_is_listed_until_it_is_mended(library, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    read(folder, sidecars={"xmp": CORRECTION[:-20], "json": b"[1]"})
    for _ in range(2):
        ((path, reason),) = library.index(folder).skipped
        assert (path, "line 1" in reason) == (str(folder / "a.jpg.xmp"), True)
    assert (library.skipped(), library.status().skipped) == ([(path, reason)], 1)
    (folder / "a.jpg.xmp").write_bytes(CORRECTION)
    assert (library.index().skipped, library.photo(1).keywords) == ([], ["Été"])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_sidecar_that_is_no_file_is_passed_over(tmp_path):
    facts = read(tmp_path, exif=exif("2002:01:01 10:00:00"))
    os.mkfifo(tmp_path / "a.xmp")
    (tmp_path / "a.json").mkdir()
    assert metadata.read(tmp_path / "a.jpg", ["a.xmp", "a.json", "gone.xmp"]) == facts


def test_text_is_made_one_printable_line_of_bounded_length(tmp_path):
    record = takeout(
        0, description="a\ud800\n\0b" + "c" * 50_000, people=list(map(str, range(900)))
    )
    facts = read(tmp_path, sidecars={"json": record})
    assert facts.caption.startswith("a bc")
    assert (len(facts.caption), len(facts.people), facts.date) == (9998, 500, None)
