"""People delete what the export lists, so it names only what is safe to delete."""

import csv
import io
import os
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageOps

from cbir.duplicates import Spare, Spares, export, vetting
from cbir.jobs import Progress
from tests.duplicates.checks import CHINA, exif, found, posix_only, spares
from tests.pictures import save, scene

pillow_heif.register_heif_opener()
SHOT = exif("2020:01:01 12:00:00").tobytes()
EDITED = Image.Exif()
EDITED[ExifTags.Base.DateTime] = "2024:01:01 00:00:00"


@pytest.mark.changes_photos
@pytest.mark.parametrize("years_apart", [False, True])
@pytest.mark.parametrize(
    ("original", "options", "copy", "edit"),
    [
        ("scan.tif", {}, "web.jpg", {"quality": 90, "exif": EDITED}),
        ("master.webp", {"lossless": True}, "small.jpg", {"quality": 50}),
        ("phone.heic", {"quality": 70, "exif": SHOT}, "export.jpg", {"quality": 98, "exif": SHOT}),
        ("camera.jpg", {"quality": 95, "exif": SHOT}, "small.heic", {"quality": 45, "exif": SHOT}),
        ("dated.jpg", {"quality": 90, "exif": EDITED}, "export.png", {}),
        ("photo.jpg", {"quality": 70}, "mirrored.jpg", {"quality": 95}),
    ],
)
def test_an_original_is_never_a_spare(library, folder, original, options, copy, edit, years_apart):
    first = save(scene(1), folder / original, **options)
    os.utime(first, (first.stat().st_mtime - (1e8 if years_apart else 1),) * 2)
    image = Image.open(first)
    save(ImageOps.mirror(image) if "mirrored" in copy else image, folder / copy, **edit)
    ((_, names),) = found(library, folder)
    assert names[0] == original or not years_apart
    assert original not in spares(library)


def test_files_of_another_programs_library_are_withheld(library, folder, twins):
    originals = folder / "Photos.photoslibrary" / "originals"
    originals.mkdir(parents=True)
    shutil.copy(twins[0], originals / "A1B2.jpeg")
    found(library, folder)
    assert spares(library) == ["b.jpg"]
    assert "another program" in library.duplicates.spares().withheld[0].reason


@pytest.mark.changes_photos
def test_a_much_older_file_is_withheld_if_its_keeper_may_be_an_enlargement(library, folder):
    save(CHINA, folder / "large.jpg", quality=90)
    small = save(CHINA.reduce(2), folder / "small.jpg", quality=90)
    found(library, folder)
    assert spares(library) == ["small.jpg"]
    os.utime(small, (1e9, 1e9))
    assert "is older" in library.duplicates.spares().withheld[0].reason


def test_one_file_through_two_mounts_is_told_from_a_backup():
    def status(device, changed):
        return SimpleNamespace(st_dev=device, st_size=5, st_ctime_ns=changed)

    assert vetting._is_seen_twice(status(1, 10**18 + 99), status(2, 10**18))
    assert not vetting._is_seen_twice(status(1, 10**18 + 10**9), status(2, 10**18))


def relink(link):
    def change(path, other):
        path.unlink()
        link(other, path)

    return change


def overwrite(path, _):
    """With the same size and time, so that only the bytes tell."""
    status, data = path.stat(), path.read_bytes()
    path.write_bytes(data[:-50] + bytes(50))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("order", [1, -1], ids=["keeper", "spare"])
@pytest.mark.parametrize(
    "change",
    [
        lambda path, _: path.unlink(),
        overwrite,
        relink(os.link),
        pytest.param(relink(os.symlink), marks=posix_only),
    ],
    ids=["deleted", "overwritten", "hard link", "symbolic link"],
)
@pytest.mark.changes_photos
def test_a_spare_is_withheld_if_either_file_has_changed(library, folder, twins, change, order):
    found(library, folder)
    assert spares(library) == ["b.jpg"]
    change(*twins[::order])
    result = library.duplicates.spares()
    assert result.spares == []
    assert [skipped.path for skipped in result.withheld] == [str(twins[1])]


def test_a_damaged_keeper_has_no_spares(library, folder, twins):
    found(library, folder)
    (group,) = library.duplicates.groups()
    damaged = replace(group, photos=[replace(photo, damaged=True) for photo in group.photos])
    result = vetting.spares([damaged], Progress())
    assert (result.spares, result.withheld[0].reason) == ([], "The copy to keep is damaged.")


@posix_only
def test_a_name_with_a_line_break_is_withheld(library, folder, twins):
    shutil.copy(twins[0], folder / "a.jpg\nc.jpg")
    found(library, folder)
    result = library.duplicates.spares()
    assert export.as_paths(result) == os.fsencode(twins[1]) + b"\n"
    assert "line break" in result.withheld[0].reason


def test_the_csv_is_safe_in_a_spreadsheet():
    data = export.as_csv(Spares([Spare("=1+1.jpg", '/été, "x";=2.jpg', "same", 5)], []))
    assert data.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [
        ["spare", "keeper", "kind", "bytes"],
        ["'=1+1.jpg", '/été, "x";=2.jpg', "same", "5"],
    ]
