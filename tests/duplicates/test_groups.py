"""Which files are grouped, and which version is the best."""

import io
import os
import shutil

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

from cbir.duplicates import DuplicatesState
from cbir.errors import BadOption, Cancelled, NotFound
from cbir.jobs import Progress
from cbir.store.duplicates import known_copies
from cbir.workers import Workers
from tests.duplicates.checks import CHINA, exif, first_group, found, listed, posix_only, spares
from tests.pages import screenshot
from tests.pictures import save, scene

pytestmark = pytest.mark.usefixtures("_no_workers")


def test_groups_are_labelled_and_the_largest_saving_is_first(library, folder, twins):
    assert library.duplicates.state() == DuplicatesState(False, False, 0, 0)
    save(CHINA, folder / "china.jpg", quality=95)
    save(CHINA.reduce(2), folder / "half.jpg", quality=30)
    save(CHINA, folder / "squeezed.jpg", quality=50)
    save(ImageOps.mirror(CHINA), folder / "mirrored.jpg")
    save(CHINA.rotate(90, expand=True), folder / "turned.jpg")
    shutil.copy(folder / "half.jpg", folder / "half again.jpg")
    save(scene(2), folder / "alone.jpg")
    (kind, names), identical = found(library, folder)
    assert (kind, names[0], len(names)) == ("same", "china.jpg", 6)
    assert identical == ("identical", ["a.jpg", "b.jpg"])

    groups = library.duplicates.groups()
    assert [group.keeper for group in groups] == [group.photos[0].id for group in groups]
    saving = sum(group.saving for group in groups)
    assert library.duplicates.state() == DuplicatesState(True, False, 2, saving, 1)
    assert library.duplicates.groups(1, 5) == groups[1:]
    assert spares(library) == ["b.jpg", "half again.jpg", "half.jpg", "squeezed.jpg"]
    assert spares(library, "identical") == ["b.jpg", "half again.jpg"]


def test_copies_among_some_photos_are_known_best_first(library, folder, twins):
    save(scene(1).reduce(2), folder / "0 half.jpg")
    save(scene(2), folder / "other.jpg")
    library.index(folder)
    names = {photo.id: photo.name for photo in library.browse().photos}

    def known():
        with library._database.reading() as db:
            return [[names[id] for id in ids] for ids in known_copies(db, names)]

    assert [sorted(names) for names in known()] == [["a.jpg", "b.jpg"]]
    library.duplicates.find()
    assert [(len(names), names[-1]) for names in known()] == [(3, "0 half.jpg")]
    library.duplicates.take_out(folder / "0 half.jpg")
    assert [sorted(names) for names in known()] == [["a.jpg", "b.jpg"]]


def test_an_empty_library_has_no_groups(library):
    library.duplicates.find()
    assert library.duplicates.state() == DuplicatesState(True, False, 0, 0)


def test_edits_are_not_duplicates(library, folder):
    stamped = CHINA.copy()
    ImageDraw.Draw(stamped).text((500, 20), "1998", "black", ImageFont.load_default(12))
    edits = [
        CHINA,
        stamped,
        CHINA.crop((4, 3, 636, 424)),
        CHINA.convert("L"),
        ImageEnhance.Brightness(CHINA).enhance(1.03),
        ImageEnhance.Color(CHINA).enhance(1.2),
        CHINA.rotate(
            0, Image.Resampling.BICUBIC, translate=(0.3, 0), fillcolor=CHINA.getpixel((0, 0))
        ),
    ]
    for number, image in enumerate(edits):
        save(image, folder / f"{number}.jpg", quality=90)
    assert found(library, folder) == []


def test_blank_and_dark_pictures_are_not_duplicates(library, folder):
    for seed in range(3):
        noise = np.random.default_rng(seed).integers(0, 9, (240, 320, 3), np.uint8)
        save(Image.fromarray(noise), folder / f"dark {seed}.jpg", quality=90)
        save(Image.new("RGB", (320 + 40 * seed, 240 + 30 * seed), "white"), folder / f"{seed}.png")
    assert found(library, folder) == []


def test_screenshots_that_differ_in_a_digit_are_not_duplicates(library, folder):
    save(screenshot(1, "1280"), folder / "80.png")
    save(screenshot(1, "1260"), folder / "60.png")
    save(screenshot(1, "1260").reduce(2), folder / "60 half.png")
    # Too small to tell which it shows, so it must not link the two.
    save(screenshot(1, "1280").reduce(4), folder / "tiny.png")
    save(screenshot(1, "1230"), folder / "30.jpg", quality=85)
    assert found(library, folder) == [("same", ["60.png", "60 half.png"])]


def test_a_digit_in_gray_type_is_seen_in_a_reduced_jpeg(library, folder):
    for code, name in (("486", "large.png"), ("486", "same.jpg"), ("488", "other.jpg")):
        page = screenshot(1)
        ImageDraw.Draw(page).text((700, 45), code, "#aaa", ImageFont.load_default(13))
        half = page.resize((480, 300), Image.Resampling.LANCZOS)
        save(page if name == "large.png" else half, folder / name, quality=85)
    assert found(library, folder) == [("same", ["large.png", "same.jpg"])]
    assert spares(library) == ["same.jpg"]


@pytest.mark.parametrize(
    ("times", "qualities"),
    [(["00", "00"], [92, 92]), (["00", "01"], [92, 80]), (["00.12", "00.37"], [92, 80])],
)
def test_shots_from_a_tripod_are_not_duplicates(library, folder, times, qualities):
    for seed, (time, quality) in enumerate(zip(times, qualities, strict=True)):
        noise = np.random.default_rng(seed).normal(0, 2, (427, 640, 3))
        shot = Image.fromarray((np.asarray(CHINA) + noise).clip(0, 255).astype(np.uint8))
        save(shot, folder / f"{seed}.jpg", quality=quality, exif=exif(f"2020:01:01 12:00:{time}"))
    assert found(library, folder) == []


def test_transparency_is_part_of_the_picture(library, folder):
    def drawing(white_box):
        image = Image.new("RGBA", (320, 240))
        image.paste(scene(1, (150, 200)), (20, 20))
        ImageDraw.Draw(image).ellipse(white_box, "white")
        return image

    one, other = drawing((200, 20, 300, 100)), drawing((200, 120, 300, 220))
    save(one, folder / "one.png")
    save(one.resize((240, 180)), folder / "small.png")
    save(other, folder / "other.png")
    flat = Image.alpha_composite(Image.new("RGBA", one.size, "white"), one)
    save(flat.convert("RGB"), folder / "flat.jpg", quality=95)
    assert found(library, folder) == [("same", ["one.png", "small.png"])]


def test_animations_group_only_when_identical(library, folder):
    save(scene(1), folder / "still.png")
    for name, seed in (("a.png", 2), ("other.png", 3)):
        save(scene(1), folder / name, save_all=True, append_images=[scene(seed)])
    shutil.copy(folder / "a.png", folder / "copy.png")
    assert found(library, folder) == [("identical", ["a.png", "copy.png"])]


def test_a_raw_file_is_never_grouped_with_its_jpeg(library, folder):
    save(scene(1), folder / "shot.jpg", quality=95)
    save(scene(1), folder / "sensor.png")
    assert len(found(library, folder)) == 1
    with library._database.writing() as db:
        db.execute("UPDATE photos SET format = 'RAW' WHERE format = 'PNG'")
    assert found(library) == []


@pytest.mark.changes_photos
def test_the_keeper_is_the_best_copy(library, folder):
    save(CHINA, folder / "china" / "best.jpg", quality=90)
    enlarged = Image.open(folder / "china" / "best.jpg").resize((1280, 854))
    save(enlarged, folder / "china" / "enlarged.jpg", quality=90)
    save(scene(1), folder / "exif" / "best.jpg", quality=80, exif=exif("2020:01:01 12:00:00"))
    save(Image.open(folder / "exif" / "best.jpg"), folder / "exif" / "stripped.jpg", quality=95)
    save(scene(2), folder / "quality" / "older.jpg", quality=60)
    save(scene(2), folder / "quality" / "best.jpg", quality=95)
    save(scene(3, (480, 360)), folder / "soft" / "small.jpg", quality=95)
    save(scene(3, (960, 720)), folder / "soft" / "best.jpg")
    assert [names[0] for _, names in found(library, folder)] == ["best.jpg"] * 4


def test_the_preview_of_an_unknown_raw_file_is_no_duplicate(library, folder):
    save(CHINA, folder / "shot.jpg", quality=95)
    preview = io.BytesIO()
    CHINA.reduce(2).save(preview, "TIFF", tiffinfo={ExifTags.Base.Make: "A new maker"})
    (folder / "shot.nef").write_bytes(preview.getvalue() + bytes(1_000_000))
    assert found(library, folder) == []
    assert library.status().photos == 2


@posix_only
def test_links_are_not_duplicates(library, folder, tmp_path):
    outside = save(scene(1), tmp_path / "outside.jpg")
    original = save(scene(1), folder / "a.jpg")
    os.link(original, folder / "hard.jpg")
    (folder / "soft.jpg").symlink_to(original)
    (folder / "far.jpg").symlink_to(outside)
    assert found(library, folder) == []


@pytest.mark.changes_photos
def test_an_offline_file_is_not_the_keeper_of_its_identical_copies(
    library, folder, twins, tmp_path
):
    drive = tmp_path / "drive"
    drive.mkdir()
    twins[0].rename(drive / "a.jpg")
    assert found(library, folder, drive) == [("identical", ["a.jpg", "b.jpg"])]
    drive.rename(tmp_path / "unplugged")
    assert found(library) == [("identical", ["b.jpg", "a.jpg"])]
    assert spares(library) == []


@pytest.mark.changes_photos
def test_groups_follow_rescans_and_dissolve_without_their_best_copy(library, folder, twins):
    save(scene(1).reduce(2), folder / "half.jpg")
    save(scene(1), folder / "squeezed.jpg", quality=60)
    found(library, folder)
    twins[0].unlink()
    library.index()
    assert library.duplicates.state().stale
    assert [(names[0], len(names)) for _, names in listed(library)] == [("b.jpg", 3)]
    save(scene(2), twins[1])
    library.index()
    assert listed(library) == []
    assert found(library) == [("same", ["squeezed.jpg", "half.jpg"])]


def test_bad_requests_are_refused(indexed):
    duplicates = indexed.duplicates
    for request in (
        lambda: duplicates.dismiss([1, 1]),
        lambda: duplicates.groups(-1),
        lambda: duplicates.spares("similar"),
        lambda: duplicates.groups(order="name"),
        duplicates.keep,
    ):
        with pytest.raises(BadOption):
            request()
    for request in (
        lambda: duplicates.dismiss([1, 10**30]),
        lambda: duplicates.restore(10**30),
        lambda: duplicates.keep(1),
        lambda: duplicates.take_out("no such.jpg"),
        lambda: duplicates.prefer("no such folder"),
    ):
        with pytest.raises(NotFound):
            request()


def test_cancelling_keeps_the_earlier_groups(library, folder, twins):
    class Impatient(Progress):
        def advance(self, steps=1):
            if self.stage == "Comparing pictures":
                self.cancel()
            super().advance(steps)

    before = found(library, folder)
    library.index(save(scene(1).reduce(2), folder / "half.jpg").parent)
    with pytest.raises(Cancelled):
        library.duplicates.find(Impatient())
    assert (listed(library), library.duplicates.state().stale) == (before, True)


def test_identical_files_and_repeated_searches_decode_nothing(library, folder, twins, monkeypatch):
    save(scene(1).reduce(2), folder / "half.jpg")
    found(library, folder)
    for number in range(200):
        shutil.copy(twins[0], folder / f"{number}.jpg")
    library.index()
    monkeypatch.setattr(Workers, "call", lambda *_: pytest.fail("a file was decoded"))
    library.duplicates.find()
    assert len(first_group(library)) == 203


def test_a_file_that_could_not_be_read_is_compared_next_time(library, folder, tmp_path):
    save(scene(1), folder / "large.jpg")
    small = save(scene(1).reduce(2), folder / "small.jpg")
    library.index(folder)
    away = small.rename(tmp_path / "away")
    library.duplicates.find()
    assert listed(library) == []
    away.rename(small)
    assert found(library) == [("same", ["large.jpg", "small.jpg"])]
