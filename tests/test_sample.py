"""The sample folder gives every feature something to show."""

import pytest

from cbir import images, metadata, sample


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample") / "new"
    sample.create(folder)
    return folder


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_it_has_dated_photos_of_many_shapes_with_copies_and_credits(folder):
    files = [images.read(path) for path in folder.glob("*/*.jpg")]
    pictures = [images.decode(data) for data in files]
    assert 60 <= len(set(files)) < len(files) <= 100
    assert {metadata.embedded(data).captured.year for data in files} == {2022, 2023, 2024}
    assert len({picture.image.size for picture in pictures}) >= 5
    assert "danielbuechele" in (folder / "CREDITS.txt").read_text()


def test_creating_it_again_restores_what_is_gone_and_touches_nothing_else(folder):
    before = contents(folder)
    (folder / "Night/city-1.jpg").unlink()
    written = (folder / "Night/city-2.jpg").stat().st_mtime_ns
    sample.create(folder)
    assert contents(folder) == before
    assert (folder / "Night/city-2.jpg").stat().st_mtime_ns == written


@pytest.mark.usefixtures("_no_workers")
def test_its_photos_lead_their_edits(library, folder):
    library.index(folder / "Garden", folder / "Shared")
    for edit in ("Shared/summer-palace-small", "Shared/dahlia-mirrored", "Garden/dahlia-detail-1"):
        own, best, *_ = library.search(folder / f"{edit}.jpg", by="copy").matches
        assert (own.best, best.best) == (False, True)
        assert best.path.endswith("dahlia.jpg" if "dahlia" in edit else "summer-palace.jpg")
