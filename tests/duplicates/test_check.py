"""People format a card that has been checked, so in doubt a photo is new."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cbir import images
from cbir.duplicates import checking, export
from cbir.errors import BadOption, Cancelled, NotFound
from cbir.jobs import Progress
from tests.duplicates.checks import copy, posix_only, xmp
from tests.pictures import save, scene
from tests.scans import After, unplug

pytestmark = [pytest.mark.usefixtures("_no_workers"), pytest.mark.changes_photos]


@pytest.fixture
def card(library, folder, tmp_path):
    """It has one photo of the library as it is, and one reduced."""
    card = tmp_path / "card"
    copy(save(scene(0), folder / "0.jpg", quality=95), card / "DCIM" / "identical.jpg")
    save(scene(1), folder / "1.jpg", quality=95)
    save(scene(1).reduce(2), card / "DCIM" / "reduced.jpg")
    library.index(folder)
    return card


def names(files):
    return [Path(file.path).name for file in files]


def test_every_file_is_accounted_for_and_nothing_joins_the_library(library, folder, card):
    save(scene(2).reduce(2), folder / "2.jpg")
    library.index()
    save(scene(2), card / "original.jpg", quality=95)
    save(scene(1).reduce(2), card / "rated.jpg", xmp=xmp("<xmp:Rating>5</xmp:Rating>"))
    save(scene(3), card / "new.jpg")
    save(scene(4), card / ".hidden" / "hidden.jpg")
    for name in ("clip.MP4", "notes.txt", "empty.jpg"):
        (card / name).touch()
    (card / "unknown.cr3").write_bytes(b"from a camera that no decoder knows yet")
    before = library.status()
    report = library.check(card)
    assert [(Path(one.path).name, one.match) for one in report.identical] == [
        ("identical.jpg", str(folder / "0.jpg"))
    ]
    assert {Path(one.path).name: one.better for one in report.same} == {
        "original.jpg": "folder",
        "rated.jpg": "neither",
        "reduced.jpg": "library",
    }
    assert names(report.new) == ["new.jpg", "unknown.cr3"]
    assert sorted(names(report.skipped)) == ["clip.MP4", "empty.jpg", "hidden.jpg", "notes.txt"]
    assert report.videos == 1
    lacking = "new.jpg", "original.jpg", "rated.jpg", "unknown.cr3"
    assert report.to_copy == [str(card / name) for name in lacking]
    assert (library.status().photos, library.status().folders) == (before.photos, before.folders)


def overwritten(library, folder, card):
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes()[:-9] + bytes(9))


def trashed(library, folder, card):
    (folder / "Trash").mkdir()
    for path in folder.glob("*.jpg"):
        path.rename(folder / "Trash" / path.name)
    library.index()


def only_on_the_card(library, folder, card):
    library.remove_folder(folder)
    library.index(card)


def linked_to_the_card(library, folder, card):
    shutil.move(folder, card / "archive")
    folder.symlink_to(card / "archive")


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        (lambda library, folder, card: unplug(folder), "not connected"),
        (overwritten, "has changed"),
        (trashed, "trash"),
        (only_on_the_card, "checked folder"),
        pytest.param(linked_to_the_card, "checked folder", marks=posix_only),
    ],
)
def test_a_match_counts_only_if_it_is_elsewhere_and_was_read(library, folder, card, event, reason):
    event(library, folder, card)
    report = library.check(card)
    assert (report.identical, report.same) == ([], [])
    assert report.new
    assert all(reason in one.reason for one in report.new)


def test_a_copy_is_found_among_more_look_alikes_than_are_compared(
    library, folder, tmp_path, monkeypatch
):
    """Each frame of the burst has its own pattern in one spot, which is too fine for a sketch."""
    monkeypatch.setattr(checking, "_MOST_COMPARED", 1)
    for number in range(8):
        frame = scene(1)
        for bit in range(3):
            checks = np.kron(np.eye(2) != number >> bit & 1, np.ones((4, 4), bool))
            frame.paste(Image.fromarray(checks), (4 + 16 * bit, 2))
        save(frame, folder / f"{number}.jpg", quality=95)
        save(frame, tmp_path / "card" / f"{number}.jpg", quality=60)
    library.index(folder)
    same = library.check(tmp_path / "card").same
    assert [Path(one.match).name for one in same] == names(same)
    assert len(same) == 8


def test_a_hard_link_is_no_second_copy(library, folder, card):
    (card / "DCIM" / "identical.jpg").unlink()
    os.link(folder / "0.jpg", card / "linked.jpg")
    assert names(library.check(card).new) == ["linked.jpg"]


def test_identical_files_are_not_decoded(library, card, monkeypatch):
    (card / "DCIM" / "reduced.jpg").unlink()
    monkeypatch.setattr(images, "decode", lambda *_: pytest.fail("a file was decoded"))
    assert names(library.check(card).identical) == ["identical.jpg"]


def test_everything_is_new_to_an_empty_library(library, photos):
    assert len(library.check(photos).new) == 12


def test_a_check_can_be_cancelled_and_refuses_what_is_no_folder(library, card):
    with pytest.raises(Cancelled):
        library.check(card, After("Checking", Progress.cancel))
    with pytest.raises(NotFound):
        library.check(card / "DCIM" / "reduced.jpg")


def test_a_path_with_a_line_break_is_exported_only_with_nul():
    assert export.path_list(["/a\nb.jpg"], "nul") == b"/a\nb.jpg\0"
    with pytest.raises(BadOption):
        export.path_list(["/a\nb.jpg"], "paths")
