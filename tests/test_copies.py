import shutil
from random import Random

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

from cbir.matching import confirmation
from cbir.store import settings
from tests.pages import screenshot
from tests.pictures import save, scene

pytestmark = pytest.mark.usefixtures("_no_workers")


def captioned(image, under=False):
    width, height = image.size
    image = image.crop((0, 0, width, height + 40 * under))
    draw = ImageDraw.Draw(image)
    draw.text((20, image.height - 34), "Wish you were here", "white", ImageFont.load_default(26))
    return image


EDITS = {
    "smaller": lambda image: image.reduce(2),
    "mirrored": ImageOps.mirror,
    "turned": lambda image: image.rotate(90, expand=True),
    "brightened": lambda image: ImageEnhance.Brightness(image).enhance(1.25),
    "gray": lambda image: image.convert("L"),
    "border": lambda image: ImageOps.expand(image, 25, "crimson"),
    "wide border, turned": lambda image: ImageOps.expand(image, 90).rotate(270, expand=True),
    "caption over": captioned,
    "caption under": lambda image: captioned(image, under=True),
    "crop in a corner": lambda image: image.crop((94, 0, 320, 170)),
    "crop of another shape": lambda image: image.crop((30, 0, 195, 240)),
    "mirrored crop": lambda image: ImageOps.mirror(image.crop((10, 30, 290, 235))),
}


def copies(library, query, **options):
    return [
        (match.path, match.kind) for match in library.search(query, by="copy", **options).matches
    ]


def test_each_edit_finds_its_original_and_nothing_else(indexed, photos, tmp_path):
    for name, edit in EDITS.items():
        query = save(edit(scene(3)), tmp_path / f"{name}.jpg", quality=50)
        assert copies(indexed, query) == [(str(photos / "3.jpg"), "same")], name


def in_a_chat(image, ground):
    screen = Image.new("RGB", (480, 960), ground)
    draw = ImageDraw.Draw(screen)
    for top in (40, 130, 560, 650, 740):
        draw.rounded_rectangle((20, top, 380, top + 70), 12, "#dcf8c6")
        draw.text((36, top + 20), "Do you have the original?", "black", ImageFont.load_default(22))
    screen.paste(image.resize((300, 225)), (160, 260))
    return screen


def on_a_gradient(image):
    wallpaper = ImageOps.colorize(Image.linear_gradient("L"), "teal", "gold").resize((480, 960))
    wallpaper.paste("white", (0, 0, 480, 120))
    wallpaper.paste(image, (80, 300))
    return wallpaper


# Only a search by `copy` finds these.
HARDER_EDITS = {
    "a quarter": lambda image: image.crop((130, 20, 290, 140)),
    "banner": lambda image: image.crop((0, 101, 320, 207)),
    "story": lambda image: image.crop((57, 0, 192, 240)),
    "brightened crop": lambda image: EDITS["brightened"](image.crop((50, 10, 306, 202))),
    "light chat": lambda image: in_a_chat(image, "white"),
    "dark chat": lambda image: in_a_chat(image, "#121b22"),
    "gradient": on_a_gradient,
}


def test_small_crops_and_screenshots_find_their_original(indexed, photos, tmp_path):
    for name, edit in HARDER_EDITS.items():
        query = save(edit(scene(3)), tmp_path / f"{name}.jpg", quality=80)
        assert copies(indexed, query) == [(str(photos / "3.jpg"), "same")], name
        assert copies(indexed, edit(scene(50))) == [], name


def test_a_screenshot_in_the_library_finds_the_photo_that_it_shows(library, photos):
    chat = save(in_a_chat(scene(3), "white"), photos / "chat.png")
    library.index(photos)
    own, original = library.search(chat, by="copy").matches
    assert (own.best, original.best, original.path) == (False, True, str(photos / "3.jpg"))
    assert copies(library, own.id) == [(original.path, "same")]


@pytest.mark.parametrize("name", HARDER_EDITS)
def test_a_harder_edit_in_the_library_is_found_and_hides_no_original(library, tmp_path, name):
    original, edited = scene(3), HARDER_EDITS[name](scene(3))
    source = str(save(original, tmp_path / "folder" / "source.jpg", quality=90))
    edit = str(save(edited, tmp_path / "folder" / "edit.png"))
    library.index(tmp_path / "folder")
    for query in edited, original:
        matches = library.search(query, by="copy").matches
        assert [(match.path, match.best) for match in matches] == [(source, True), (edit, False)]


def test_a_crop_finds_a_gray_edit_by_way_of_the_original(library, tmp_path, monkeypatch):
    monkeypatch.setattr(confirmation, "_BATCH", 1)  # as if it were crowded out of the others
    files = [save(scene(3).convert(mode), tmp_path / "a" / f"{mode}.jpg") for mode in ("RGB", "L")]
    library.index(tmp_path / "a")
    assert copies(library, HARDER_EDITS["a quarter"](scene(3))) == [(str(f), "same") for f in files]


def test_a_screenshot_that_an_older_cbir_described_is_found(library, tmp_path, monkeypatch):
    chat = save(in_a_chat(scene(3), "white"), tmp_path / "folder" / "chat.png")
    with monkeypatch.context() as older:
        older.setattr("cbir.descriptors.sketch.shown_photo", lambda _: None)
        library.index(chat.parent)
    forward = save(in_a_chat(scene(3), "white").resize((360, 720)), tmp_path / "forward.jpg")
    assert copies(library, forward) == [(str(chat), "same")]
    assert copies(library, scene(3)) == []

    with library._database.writing() as db:
        settings.put(db, "pictures_version", 1)
    library.index()
    assert copies(library, scene(3)) == [(str(chat), "same")]


def test_screenshots_that_share_only_a_photo_are_no_copies_but_a_crop_is(library, tmp_path):
    chat = in_a_chat(scene(3), "white")
    held = save(chat, tmp_path / "folder" / "chat.png")
    library.index(held.parent)
    assert copies(library, in_a_chat(scene(3), "#121b22").rotate(0, translate=(-90, 200))) == []
    assert copies(library, chat.crop((0, 100, 480, 760))) == [(str(held), "same")]


def taken_at(time, fraction=""):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {
        ExifTags.Base.DateTimeOriginal: f"2020:01:02 {time}",
        ExifTags.Base.SubsecTimeOriginal: fraction,
    }
    return exif


def test_a_corrected_clock_or_the_time_of_a_screenshot_makes_no_burst(library, tmp_path):
    original = save(scene(3), tmp_path / "folder" / "photo.jpg", exif=taken_at("10:00:00"))
    library.index(original.parent)
    shifted = save(scene(3).reduce(2), tmp_path / "shifted.jpg", exif=taken_at("11:00:00"))
    chat = save(in_a_chat(scene(3), "white"), tmp_path / "chat.png", exif=taken_at("10:02:00"))
    assert copies(library, shifted) == copies(library, chat) == [(str(original), "same")]


def test_copies_first_takes_only_the_quick_way(indexed):
    for edit, kind in (EDITS["crop in a corner"], "same"), (HARDER_EDITS["a quarter"], None):
        assert indexed.search(edit(scene(3)), copies_first=True).matches[0].kind == kind


def test_filters_hold_for_every_way_of_finding(indexed, photos):
    for edit in HARDER_EDITS.values():
        assert copies(indexed, edit(scene(3)), folder=photos / "trip") == []


def test_a_hazy_photo_is_found_from_a_rough_copy(library, tmp_path):
    hazy = scene(3).point(lambda level: 150 + level // 4)
    library.index(save(hazy, tmp_path / "folder" / "hazy.jpg").parent)
    assert copies(library, save(hazy.reduce(2), tmp_path / "rough.jpg", quality=30))


@pytest.mark.parametrize("times", [("01", "", "02", ""), ("01", "10", "01", "35")])
def test_the_next_frame_of_a_burst_is_no_copy(library, tmp_path, times):
    def frame(seed, second, fraction):
        noise = np.random.default_rng(seed).normal(0, 5, (240, 320, 3))
        exif = taken_at(f"03:04:{second}", fraction)
        return Image.fromarray((scene(3) + noise).clip(0, 255).astype(np.uint8)), exif

    (first, first_exif), (second, second_exif) = frame(1, *times[:2]), frame(2, *times[2:])
    one = save(first, tmp_path / "burst" / "1.jpg", exif=first_exif, quality=92)
    two = save(second, tmp_path / "burst" / "2.jpg", exif=second_exif, quality=92)
    library.index(one.parent)
    assert copies(library, one) == [(str(one), "identical")]
    tagged = save(first.reduce(2), tmp_path / "tagged.jpg", exif=first_exif)
    assert copies(library, tagged) == copies(library, tagged.read_bytes()) == [(str(one), "same")]
    assert copies(library, second) == [(str(two), "same")]  # it has no time of its own


def test_an_original_finds_all_its_edits(library, photos):
    edits = [save(edit(scene(20)), photos / f"{name}.jpg") for name, edit in EDITS.items()]
    library.index(photos)
    matches = library.search(scene(20), by="copy").matches
    assert {match.path for match in matches} == set(map(str, edits))
    assert all(0 < match.distance < 1 for match in matches)


def test_an_original_finds_a_small_crop_beside_a_copy_that_is_wider(library, tmp_path):
    edits = EDITS["border"], HARDER_EDITS["a quarter"]
    files = [save(edit(scene(3)), tmp_path / "a" / f"{n}.jpg") for n, edit in enumerate(edits)]
    library.index(tmp_path / "a")
    assert copies(library, scene(3)) == [(str(file), "same") for file in files]


def test_identical_files_come_first_and_crops_last(library, photos):
    twin = shutil.copy(photos / "3.jpg", photos / "twin.jpg")
    crop = save(scene(3).crop((60, 40, 300, 220)), photos / "crop.jpg")
    whole = save(scene(3), photos / "whole.jpg", quality=70)
    library.index(photos)
    found = copies(library, photos / "3.jpg")
    assert set(found[:2]) == {(str(photos / "3.jpg"), "identical"), (str(twin), "identical")}
    assert found[2:] == [(str(whole), "same"), (str(crop), "same")]


def test_a_picture_without_a_copy_gets_no_match(indexed):
    assert [copies(indexed, scene(seed)) for seed in range(50, 60)] == [[]] * 10


def test_the_entropy_window_does_not_hide_the_original_of_a_gray_copy(indexed):
    assert copies(indexed, scene(3).convert("L"), epsilon=0.1)


def test_a_hundred_different_copies_are_all_found(library, photos):
    random, whole = Random(0), scene(3)
    for number in range(100):
        left, top, right, bottom = (random.randrange(30) for _ in range(4))
        save(whole.crop((left, top, 320 - right, 240 - bottom)), photos / f"crops/{number}.jpg")
    library.index(photos)
    assert len(copies(library, scene(3), k=200)) == 101


def with_person(image, left):
    image = image.copy()
    image.paste(scene(99, (30, 70)), (left, 120))
    return image


def dark(seed):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 9, (240, 320, 3), np.uint8))


DIFFERENT = {
    "the camera rolled": (scene(3), scene(3).rotate(1.5, Image.Resampling.BICUBIC)),
    "someone moved": (with_person(scene(3), 60), with_person(scene(3), 200)),
    "blank": (Image.new("RGB", (320, 240), "white"), Image.new("RGB", (200, 150), "white")),
    "dark": (dark(1), dark(2)),
    "other text": (screenshot(1), screenshot(2)),
    "another word": (screenshot(1, "1280"), screenshot(1, "paid")),
}


@pytest.mark.parametrize("name", DIFFERENT)
def test_look_alikes_are_not_copies(library, tmp_path, name):
    held, query = DIFFERENT[name]
    library.index(save(held, tmp_path / "folder" / "held.png").parent)
    assert copies(library, query) == []


def test_a_screenshot_is_found_among_others_of_the_same_program(library, tmp_path):
    files = [save(screenshot(seed), tmp_path / "shots" / f"{seed}.png") for seed in range(20)]
    library.index(tmp_path / "shots")
    query = save(screenshot(13).reduce(2), tmp_path / "query.jpg")
    assert copies(library, query) == [(str(files[13]), "same")]


def test_pictures_of_any_size_can_be_described_and_searched_for(library, tmp_path):
    sizes = [(1, 1), (2, 3), (320, 1), (1, 320), (9, 9), (320, 7)]
    for size in sizes:
        save(scene(1, size), tmp_path / "odd" / f"{size}.png")
    library.index(tmp_path / "odd")
    for size in sizes:
        file = tmp_path / "odd" / f"{size}.png"
        assert copies(library, file)[0] == (str(file), "identical")
        assert all(kind == "same" for _, kind in copies(library, scene(1, size)))
