"""Copies of one picture are put together, and different shots never are."""

import shutil

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw

from tests.pictures import save, scene

pytestmark = pytest.mark.usefixtures("_no_workers")

LARGE, SMALL = (800, 600), (440, 330)


def folded(library, folder):
    """The names of each picture's files, with the photos given in the order of their names."""
    library.index(folder)
    ids = [photo.id for photo in library.browse(order="name").photos]
    return [[photo.name for photo in copies] for copies in library.fold(ids)]


def shot(seed, size=LARGE):
    """One frame of a burst from a tripod: the same scene, with noise of its own."""
    noise = np.random.default_rng(seed).normal(0, 2, (*size[::-1], 3))
    return Image.fromarray(np.clip(np.asarray(scene(0, size)) + noise, 0, 255).astype(np.uint8))


def taken_at(second):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2020:05:05 10:00:0{second}"
    return exif


def test_copies_fold_behind_the_best_file_without_a_search_for_duplicates(library, tmp_path):
    folder = tmp_path / "photos"
    save(scene(0, LARGE).resize(SMALL), folder / "a-small.jpg")
    save(scene(1), folder / "b-other.jpg")
    save(scene(0, LARGE), folder / "c-original.jpg", quality=95, exif=taken_at(0))
    shutil.copy(folder / "c-original.jpg", folder / "d-twin.jpg")
    save(scene(0, LARGE), folder / "e-stripped.jpg", quality=95)
    save(scene(0, LARGE), folder / "f-compressed.jpg", quality=60)
    save(scene(0, LARGE).convert("L"), folder / "g-gray.png")
    (best, *copies), *others = folded(library, folder)
    assert best in ("c-original.jpg", "d-twin.jpg")
    assert len(copies) == 4
    assert others == [["b-other.jpg"], ["g-gray.png"]]
    assert library.fold([]) == library.fold([999]) == []


def test_other_shots_and_edits_stay_apart(library, tmp_path):
    folder = tmp_path / "photos"
    original, with_bird = scene(0, LARGE), scene(0, LARGE)
    ImageDraw.Draw(with_bird).ellipse((400, 100, 412, 108), fill="black")
    save(original, folder / "original.jpg", exif=taken_at(0))
    save(original.resize((760, 570)), folder / "a-second-later.jpg", exif=taken_at(1))
    save(with_bird.resize(SMALL), folder / "bird.jpg")
    save(original.resize((480, 360), box=(1.5, 0, 800, 600)), folder / "moved.jpg")
    save(original.convert("L"), folder / "gray.jpg")
    assert len(folded(library, folder)) == 5


def test_a_faint_patch_keeps_a_copy_apart(library, tmp_path):
    original, patched = scene(0, LARGE), scene(0, LARGE)
    patched.paste(original.crop((400, 100, 412, 112)).point(lambda level: level + 8), (400, 100))
    save(original, tmp_path / "photos" / "original.jpg")
    save(patched.resize(SMALL), tmp_path / "photos" / "patched.jpg")
    assert len(folded(library, tmp_path / "photos")) == 2


def test_a_burst_without_times_stays_apart_and_keeps_its_own_copies(library, tmp_path):
    for seed in range(3):
        save(shot(seed), tmp_path / "photos" / f"{seed}.jpg", quality=90)
        save(shot(seed).resize(SMALL), tmp_path / "photos" / f"{seed}-small.jpg", quality=90)
    for names in folded(library, tmp_path / "photos"):
        assert len(names) <= 2
        assert sum("small" not in name for name in names) <= 1


def test_pages_that_differ_in_one_figure_stay_apart(library, tmp_path):
    for total, size in (("186", (1200, 1600)), ("168", (900, 1200))):
        page = Image.new("RGB", (1200, 1600), "white")
        lines = [f"Item {number}, as agreed: {number * 37} euros" for number in range(60)]
        ImageDraw.Draw(page).text((80, 80), "\n".join([*lines, total]), "black", font_size=16)
        save(page.resize(size), tmp_path / "photos" / f"{total}.png")
    assert folded(library, tmp_path / "photos") == [["168.png"], ["186.png"]]


def test_the_search_for_duplicates_and_the_owner_have_the_last_word(library, tmp_path):
    folder = tmp_path / "photos"
    save(scene(0, LARGE), folder / "large.jpg", quality=95)
    save(scene(0, LARGE).resize(SMALL), folder / "small.jpg", quality=90)
    save(scene(0, LARGE).rotate(180).resize((400, 300)), folder / "turned.jpg", quality=90)
    assert folded(library, folder) == [["large.jpg", "small.jpg"], ["turned.jpg"]]
    library.duplicates.find()
    assert [sorted(names) for names in folded(library, folder)] == [
        ["large.jpg", "small.jpg", "turned.jpg"]
    ]
    library.duplicates.dismiss([photo.id for photo in library.browse().photos])
    assert len(folded(library, folder)) == 3


def test_strips_too_thin_to_judge_stay_apart(library, tmp_path):
    strip = scene(0).resize((2000, 3))
    save(strip, tmp_path / "strips" / "a.png")
    save(strip, tmp_path / "strips" / "b.bmp")
    assert folded(library, tmp_path / "strips") == [["a.png"], ["b.bmp"]]
