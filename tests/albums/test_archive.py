"""Albums as ZIP files."""

import io
import os
import shutil
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageCms
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from cbir import metadata
from cbir.albums.archive import REPORT_NAME
from cbir.albums.names import DistinctNames
from cbir.errors import BadOption, Cancelled, CbirError, NotFound
from cbir.images.printing import for_printing
from tests.albums.checks import BOOK
from tests.images.files import difference, dng, encoded
from tests.pictures import save, scene
from tests.scans import After, posix_only, unplug
from tests.tagged import LISBON, exif, xmp

TAKEN = "2019:03:04 05:06:07"


def unzipped(source):
    with zipfile.ZipFile(source) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def album_of(library, folder):
    library.index(folder)
    library.albums.add("All", library.browse(order="name").photos)
    return library.albums


@pytest.mark.changes_photos
@pytest.mark.parametrize("zip64", [False, True])
def test_originals_come_byte_for_byte_in_order(albums, photos, tmp_path, monkeypatch, zip64):
    if zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1000)
    os.utime(photos / "5.jpg", (0, 0))  # before the first date that a ZIP can hold
    report = albums.zip("Book", tmp_path / "book.zip")
    assert (report.written, report.skipped) == (3, [])
    assert list(unzipped(tmp_path / "book.zip").items()) == [
        (name, next(photos.rglob(name)).read_bytes()) for name in BOOK
    ]
    data = (tmp_path / "book.zip").read_bytes()
    assert b"".join(albums.stream("Book")) == data
    assert (b"PK\x06\x06" in data[-100:]) == zip64


def test_names_are_distinct_and_valid_on_every_system():
    expected = {
        "a.jpg": "a.jpg",
        "a (2).jpg": "a (2).jpg",
        "A.JPG": "A (3).JPG",
        "\u00e9.jpg": "\u00e9.jpg",
        "e\u0301.jpg": "\u00e9 (2).jpg",
        "b\udcff.jpg": "b_.jpg",
        "b?.jpg": "b_ (2).jpg",
        "..\\c:d\n.jpg": "_c_d_.jpg",
        "NUL.jpg": "_NUL.jpg",
        "\u00e4" * 125 + ".jpg": "\u00e4" * 100 + ".jpg",
    }
    assert list(map(DistinctNames().give, expected)) == list(expected.values())


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_files_of_one_name_are_all_there(library, tmp_path):
    for seed, name in enumerate(["a/x.jpg", "b/X.jpg", "b/\udcff.jpg"]):
        save(scene(seed), tmp_path / "in" / name)
    album_of(library, tmp_path / "in").zip("All", tmp_path / "all.zip")
    assert sorted(unzipped(tmp_path / "all.zip")) == ["X (2).jpg", "_.jpg", "x.jpg"]


@pytest.mark.changes_photos
@pytest.mark.parametrize("jpeg", [False, True])
def test_what_cannot_be_read_is_reported(indexed, albums, photos, tmp_path, jpeg):
    shutil.copy(photos / "1.jpg", photos / "keeper.jpg")
    albums.add("Book", [photos / "1.jpg", photos / "3.jpg"])
    (photos / "5.jpg").unlink()
    indexed.index()
    (photos / "1.jpg").unlink()
    (photos / "3.jpg").unlink()
    (photos / "2.jpg").write_text("private")
    report = albums.zip("Book", tmp_path / "book.zip", jpeg)
    files = unzipped(tmp_path / "book.zip")
    assert (list(files), report.written) == (["9.jpg", "1.jpg", REPORT_NAME], 2)
    reasons = {"5.jpg": "missing", "2.jpg": "changed", "3.jpg": "not there"}
    for (path, reason), (name, word) in zip(report.skipped, reasons.items(), strict=True):
        assert (path, word in reason) == (str(photos / name), True)
        assert f"{path}: {reason}" in files[REPORT_NAME].decode()


@pytest.mark.changes_photos
def test_a_large_file_is_streamed_and_is_not_listed_if_it_fails_midway(library, tmp_path):
    path = save(scene(1), tmp_path / "in" / "a.jpg")
    os.truncate(path, 30 << 20)
    save(scene(2), tmp_path / "in" / "b.jpg")
    albums = album_of(library, tmp_path / "in")
    tracemalloc.start()
    size = sum(map(len, albums.stream("All")))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 << 20 < 30 << 20 < size
    pieces = albums.stream("All")
    first = next(pieces)
    os.truncate(path, 2 << 20)
    assert list(unzipped(io.BytesIO(first + b"".join(pieces)))) == ["b.jpg", REPORT_NAME]


def test_jpegs_are_full_size_upright_srgb_and_dated(library, tmp_path):
    folder, picture = tmp_path / "in", scene(3, (900, 600))
    save(picture, folder / "plain.jpg", exif=exif(TAKEN), quality=90)
    sideways = picture.transpose(Image.Transpose.ROTATE_90)
    save(sideways, folder / "turned.jpg", exif=exif(TAKEN, Orientation=6), quality=90)
    save(picture.convert("CMYK"), folder / "ink.jpg", exif=exif(TAKEN), quality=90)
    save(picture.convert("RGBA"), folder / "plain.png", exif=exif(TAKEN))
    save(picture, folder / "sidecar.jpg", quality=90)
    (folder / "sidecar.xmp").write_bytes(xmp(exif_DateTimeOriginal="2019-03-04T05:06:07"))
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    bgr = Image.merge("RGB", picture.split()[::-1])
    save(bgr, folder / "profile.jpg", exif=exif(TAKEN), icc_profile=swapped, quality=90)
    album_of(library, folder).zip("All", tmp_path / "all.zip", jpeg=True)
    files = unzipped(tmp_path / "all.zip")
    assert len(files) == 6
    for name, data in files.items():
        image = Image.open(io.BytesIO(data))
        assert (image.format, image.mode, image.size) == ("JPEG", "RGB", (900, 600)), name
        assert np.abs(np.asarray(image, int) - np.asarray(picture)).mean() < 3, name
        assert image.getexif().get(Tag.Orientation, 1) == 1, name
        assert image.getexif().get_ifd(IFD.Exif)[Tag.DateTimeOriginal] == TAKEN, name


WITH_GAIN_MAP = {"format": "MPO", "save_all": True, "append_images": [Image.new("L", (8, 8))]}


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"keep_rgb": True}, WITH_GAIN_MAP])
def test_a_fit_jpeg_keeps_its_very_pixels_and_nothing_else(options):
    tags = {"exif": exif(TAKEN, LISBON), "xmp": xmp(dc_title="secret"), "comment": "secret"}
    data = encoded(scene(3), **{"format": "JPEG"} | tags | options) + b"a maker's secret trailer"
    printed = for_printing(data, None)
    assert Image.open(io.BytesIO(printed)).tobytes() == Image.open(io.BytesIO(data)).tobytes()
    assert metadata.embedded(printed).latitude is None
    assert b"secret" not in printed


def test_what_follows_a_jpeg_without_an_end_marker_is_not_printed():
    data = encoded(scene(3), "JPEG")[:-2] + encoded(scene(4), "JPEG", comment="secret")
    printed = for_printing(data, None)
    assert difference(Image.open(io.BytesIO(printed)), scene(3)) < 5
    assert b"secret" not in printed


def test_a_raw_file_is_developed_in_full_and_no_date_is_made_up(library, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.dng").write_bytes(dng(scene(3, (900, 600))))
    save(scene(4), tmp_path / "in" / "b.png")
    data = b"".join(album_of(library, tmp_path / "in").stream("All", jpeg=True))
    raw, undated = (Image.open(io.BytesIO(file)) for file in unzipped(io.BytesIO(data)).values())
    assert raw.size == (900, 600)
    assert Tag.DateTimeOriginal in raw.getexif().get_ifd(IFD.Exif)
    assert Tag.DateTimeOriginal not in undated.getexif().get_ifd(IFD.Exif)


@posix_only
def test_no_file_is_replaced_and_no_photo_folder_is_written_to(indexed, albums, photos, tmp_path):
    indexed.exclude(photos / "trip")
    (tmp_path / "mine.zip").write_text("mine")
    (tmp_path / "folder").symlink_to(photos)
    (tmp_path / "link.zip").symlink_to(photos / "new.zip")
    before = sorted(tmp_path.rglob("*.zip"))
    for name in ["mine.zip", "link.zip", "photos/a.zip", "photos/trip/a.zip", "folder/a.zip"]:
        with pytest.raises(BadOption, match=r"exists already|photo folder"):
            albums.zip("Book", tmp_path / name)
    with pytest.raises(CbirError, match="Cannot write"):
        albums.zip("Book", tmp_path / "nowhere" / "a.zip")
    assert sorted(tmp_path.rglob("*.zip")) == before
    assert (tmp_path / "mine.zip").read_text() == "mine"


@pytest.mark.changes_photos
def test_a_zip_that_is_stopped_or_would_be_empty_leaves_no_file(albums, photos, tmp_path):
    target = tmp_path / "book.zip"
    with pytest.raises(Cancelled):
        albums.zip("Book", target, progress=After("Packing", lambda progress: progress.cancel()))
    with pytest.raises(BadOption, match="empty"):
        albums.zip("Selection", target)
    unplug(photos)
    with pytest.raises(NotFound, match="No photo could be read"):
        albums.zip("Book", target)
    assert not target.exists()
