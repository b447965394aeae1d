"""Which files of a folder are photos: links, odd names, and what systems keep among them."""

import errno
import os
import sys
from types import SimpleNamespace

import pytest

from cbir import images, paths
from tests.pictures import save, scene
from tests.scans import counts, found, ids, posix_only

pytestmark = [pytest.mark.changes_photos, pytest.mark.usefixtures("_no_workers")]


@posix_only
def test_one_physical_file_is_one_photo(library, photos, tmp_path):
    outside = save(scene(20), tmp_path / "outside" / "linked.jpg").parent
    save(scene(21), tmp_path / "not ours.jpg")
    for name, target in {
        "trip/loop": photos,
        "above": tmp_path,
        "0 album": photos / "trip",
        "0 link.jpg": photos / "trip" / "8.jpg",
        "dangling.jpg": "nowhere",
        "itself.jpg": "itself.jpg",
        "outside": outside,
        "outside again": outside,
    }.items():
        (photos / name).symlink_to(target)
    (outside / "loop").symlink_to(outside)
    os.link(photos / "1.jpg", photos / "trip" / "hard.jpg")
    os.mkfifo(photos / "pipe.jpg")
    assert counts(library.index(photos / "trip", photos)) == {"added": 13}
    assert {photos / "trip/8.jpg", photos / "1.jpg"} <= set(ids(library))
    assert counts(library.index()) == {"unchanged": 13}
    assert counts(library.index(outside)) == {}


@posix_only
def test_an_edited_file_with_a_new_second_name_is_one_photo(indexed, photos):
    os.link(save(scene(30), photos / "1.jpg"), photos / "0 link.jpg")
    indexed.index()
    assert (indexed.status().photos, indexed.search(scene(1), by="copy").matches) == (12, [])


def test_what_is_not_the_users_photos_is_passed_over(library, tmp_path):
    wanted = ["a.jpg", "Photos Library.photoslibrary/originals/1/b.jpeg"]
    for name in [
        *wanted,
        ".hidden.jpg",
        "._a.jpg",
        ".thumbnails/a.jpg",
        "@eaDir/a.jpg/SYNOPHOTO_THUMB_M.jpg",
        "$RECYCLE.BIN/a.jpg",
        "#recycle/a.jpg",
        ".Trash-1000/a.jpg",
        "Photos Library.photoslibrary/resources/derivatives/b.jpeg",
        "Catalog Previews.lrdata/0/a.jpg",
    ]:
        save(scene(0), tmp_path / "all" / name, format="JPEG")
    for name in ("film.mp4", "film.xmp", "a.AAE", "Thumbs.db"):
        (tmp_path / "all" / name).write_text("no picture")
    assert counts(library.index(tmp_path / "all")) == {"added": 2}
    assert set(ids(library)) == {tmp_path / "all" / name for name in wanted}


def test_cloud_placeholders_are_neither_read_nor_lost(indexed, photos, decoded, monkeypatch):
    assert images.is_placeholder(SimpleNamespace(st_file_attributes=0x400020))
    assert images.is_placeholder(SimpleNamespace(st_flags=0x40000060))
    (photos / "0.jpg").rename(photos / ".0.jpg.icloud")
    for name in ("1.jpg", "never downloaded.jpg"):
        (photos / name).write_bytes(b"x" * 77)
    for module in (images, images.files):
        monkeypatch.setattr(module, "is_placeholder", lambda status: status.st_size == 77)
    assert (counts(indexed.index()), decoded) == ({"unchanged": 12}, [])
    with pytest.raises(OSError, match="in the cloud"):
        images.read(photos / "1.jpg")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_any_name_works(library, tmp_path):
    names = ["写真.jpg", 'it\'s "50%"_.jpg', "a\nb\\.jpg", os.fsdecode(b"caf\xe9.jpg")]
    folder = tmp_path / os.fsdecode(b"\xff")
    for seed, name in enumerate(names):
        save(scene(seed), folder / name)
    library.index(folder)
    assert set(found(library, folder=folder)) == {folder / name for name in names}
    assert [photo.name for photo in library.browse(name="50%").photos] == [names[1]]


@pytest.mark.parametrize("start", ["C:\\", "\\\\nas\\photos\\"])
def test_a_long_path_of_windows_gets_the_prefix_that_opens_it(start):
    short, long = start + "a.jpg", start + "\N{CAMERA}" * 130
    assert paths.long_form(short) == short
    assert paths.long_form(long).startswith(("\\\\?\\C:\\", "\\\\?\\UNC\\nas\\photos\\"))
    assert paths.plain_form(paths.long_form(long)) == long


@pytest.mark.parametrize(("name", "added"), [("3.jpg", 11), ("trip", 8)])
def test_what_is_listed_but_cannot_be_found_is_reported(library, photos, monkeypatch, name, added):
    stat = os.stat

    def too_long(path, **options):  # as Windows answers
        if path == str(photos / name):
            raise FileNotFoundError(errno.ENOENT, "The system cannot find the path specified")
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", too_long)
    assert counts(library.index(photos)) == {"added": added, "skipped": 1}
    assert library.skipped()[0].path == str(photos / name)
