"""Among the copies of a picture, the best version leads and is marked."""

from pathlib import Path

import pytest
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from tests.pictures import save, scene
from tests.test_copies import captioned
from tests.test_pattern import photo

pytestmark = pytest.mark.usefixtures("_no_workers")

SOURCE = scene(3, (480, 360))
VERSIONS = {
    "small": SOURCE.reduce(2),
    "gray": SOURCE.convert("L"),
    "large sepia": ImageOps.colorize(SOURCE.convert("L"), "#201000", "#fff0d8").resize((600, 450)),
    "large crop": SOURCE.crop((40, 30, 440, 330)).resize((800, 600)),
    "border": ImageOps.expand(SOURCE, 30, "navy"),
    "caption": captioned(SOURCE, under=True),
    "brightened": ImageEnhance.Brightness(SOURCE).enhance(1.2),
    "sharpened": SOURCE.resize((400, 300)).filter(ImageFilter.UnsharpMask(1, 100, 0)),
}
FORWARD = SOURCE.resize((256, 192))


def found(library, query, **options):
    matches = library.search(query, by="copy", **options).matches
    assert [match.distance for match in matches] == sorted(match.distance for match in matches)
    return [(Path(match.path).stem, match.best) for match in matches]


@pytest.fixture
def folder(tmp_path):
    return save(SOURCE, tmp_path / "versions" / "source.jpg", quality=90).parent


def test_the_source_leads_its_edits(library, folder):
    for name, version in VERSIONS.items():
        save(version, folder / f"{name}.jpg")
    library.index(folder)
    first, *rest = found(library, FORWARD)
    assert first == ("source", True)
    assert sorted(rest) == sorted((name, False) for name in VERSIONS)
    assert found(library, FORWARD, k=1) == [first]
    assert found(library, folder / "small.jpg")[:2] == [("small", False), first]


def test_an_enlargement_does_not_lead_its_source(library, folder):
    with Image.open(folder / "source.jpg") as source:
        save(
            source.resize((960, 720), Image.Resampling.LANCZOS), folder / "enlarged.jpg", quality=90
        )
    library.index(folder)
    assert found(library, FORWARD) == [("source", True), ("enlarged", False)]


def test_an_enlarged_small_copy_does_not_lead_the_source(library, tmp_path):
    source = photo("china")
    save(source, tmp_path / "folder" / "source.jpg", quality=90)
    enlarged = source.reduce(2).resize((source.width * 2, source.height * 2))
    library.index(save(enlarged, tmp_path / "folder" / "enlarged.jpg").parent)
    assert found(library, source.reduce(2)) == [("source", True), ("enlarged", False)]


def test_no_copy_is_marked_if_the_query_is_better(library, folder):
    save(VERSIONS["small"], folder / "small.jpg")
    library.index(folder)
    assert found(library, folder / "source.jpg") == [("source", True), ("small", False)]
    source = library.search(folder / "source.jpg", by="copy").matches[0]
    assert found(library, source.id) == [("small", False)]


def test_the_versions_are_ordered_while_their_drive_is_away(library, folder):
    save(VERSIONS["small"], folder / "small.jpg")
    library.index(folder)
    away = folder.rename(folder.with_name("away"))
    assert found(library, FORWARD) == [("source", True), ("small", False)]
    away.rename(folder)
