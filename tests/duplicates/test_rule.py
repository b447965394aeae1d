"""A file is a spare only if its keeper holds everything that it holds."""

import io
import os
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import ExifTags, Image, ImageChops, ImageFilter, ImageOps
from sklearn.datasets import load_sample_image

from cbir import images
from tests.duplicates.checks import (
    CHINA,
    copy,
    encoded,
    exif,
    found,
    posix_only,
    spares,
    withheld,
    xmp,
)
from tests.pictures import save, scene

pytestmark = [pytest.mark.usefixtures("_no_workers"), pytest.mark.changes_photos]
pillow_heif.register_heif_opener()

PHOTO = CHINA.crop((100, 60, 420, 300))
SHOT = exif("2020:01:01 12:00:00").tobytes()


def opened(data):
    return Image.open(io.BytesIO(data)).convert("RGB")


def scaled(image, factor):
    return image.resize([round(side * factor) for side in image.size], Image.Resampling.LANCZOS)


def with_position():
    tags = Image.Exif()
    tags.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (9.0, 0, 0), 3: "E", 4: (9.0, 0, 0)})
    return tags


def sixteen_bits(image):
    file = io.BytesIO()
    tifffile.imwrite(file, np.asarray(image).astype(np.uint16) * 257, photometric="rgb")
    return file.getvalue()


FACTS = {
    "date": {"exif": SHOT},
    "GPS position": {"exif": with_position()},
    "keywords": {"xmp": xmp("<dc:subject><rdf:Bag><rdf:li>sea</rdf:li></rdf:Bag></dc:subject>")},
    "caption": {"xmp": xmp("<dc:description>The harbor</dc:description>")},
    "rating": {"xmp": xmp("<xmp:Rating>4</xmp:Rating>")},
    "other tags": {"xmp": xmp("<xmp:Label>Red</xmp:Label>")},
}
EXPOSURE = Image.Exif()
EXPOSURE.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FNumber] = 2.8
REMARKS = [
    {"exif": EXPOSURE},
    {"comment": "Granny in 1961"},
    {"xmp": xmp("<dc:date><rdf:Seq><rdf:li>1961</rdf:li></rdf:Seq></dc:date>")},
    {"xmp": xmp('<flag:Pick xmlns:flag="urn:example">3</flag:Pick>')},
]
ORIGINAL = encoded(PHOTO, quality=90)
HALF = encoded(scaled(opened(ORIGINAL), 0.5), quality=85)


def sharpened(image):
    return image.filter(ImageFilter.UnsharpMask(3, 40, 0))


def grainy(image):
    grain = np.random.default_rng(0).normal(0, 4, (image.height, image.width, 1))
    return Image.fromarray((np.asarray(image) + grain).clip(0, 255).astype(np.uint8))


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)


@pytest.mark.parametrize(
    ("name", "better", "other", "reason"),
    [
        ("a.jpg", ORIGINAL, encoded(opened(ORIGINAL), quality=98), "original"),
        ("a.jpg", ORIGINAL, encoded(opened(ORIGINAL), "PNG"), "original"),
        ("a.jpg", ORIGINAL, encoded(PHOTO.filter(ImageFilter.GaussianBlur(0.5))), "sharper"),
        ("a.jpg", HALF, encoded(scaled(opened(HALF), 2), quality=95), "original"),
        ("a.jpg", HALF, encoded(PHOTO.filter(ImageFilter.GaussianBlur(1)), quality=95), "sharper"),
        ("a.jpg", HALF, encoded(sharpened(scaled(opened(HALF), 2)), quality=90), "original"),
        ("a.jpg", HALF, encoded(grainy(scaled(opened(HALF), 1.5)), quality=90), "original"),
        ("a.jpg", HALF + b"a voice memo", ORIGINAL, "further data"),
        ("a.jpg", HALF, ORIGINAL[:-2], "undamaged"),
        *[("a.jpg", encoded(scaled(PHOTO, 0.5), **tags), ORIGINAL, "tags") for tags in REMARKS],
        ("a.jpg", HALF, encoded(PHOTO, quality=15), "detail"),
        ("a.jpg", ORIGINAL, encoded(ImageOps.mirror(PHOTO), quality=98), "turned"),
        ("a.png", encoded(scaled(PHOTO, 0.5), "PNG"), ORIGINAL, "lossless"),
        ("a.jpg", encoded(scaled(PHOTO, 0.4)), encoded(PHOTO.quantize(), "GIF"), "colors"),
        ("a.tif", sixteen_bits(PHOTO), encoded(PHOTO, "PNG"), "bits"),
        ("a.heic", encoded(PHOTO, "HEIF", quality=60), encoded(PHOTO, quality=98), "detail"),
        *[
            ("a.jpg", encoded(scaled(PHOTO, 0.5), **tags), ORIGINAL, fact)
            for fact, tags in FACTS.items()
        ],
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_holds_more_is_no_spare(library, folder, name, better, other, reason):
    write(folder, {name: better, "b.jpg": other})
    os.utime(folder / "b.jpg", (1e9, 1e9))
    assert len(found(library, folder)) == 1
    assert name not in spares(library)
    library.duplicates.keep(folder / "b.jpg")
    (group,) = library.duplicates.groups()
    assert reason in " ".join(group.standings[1].reasons)


RATED = encoded(PHOTO, quality=90, **FACTS["rating"])
PNG, GIF, TIFF = (encoded(scaled(PHOTO, 0.4), format) for format in ("PNG", "GIF", "TIFF"))


def captioned(**more):
    tags = Image.Exif()
    tags[ExifTags.Base.ImageDescription] = "Scan 12"
    return encoded(PHOTO, quality=90, exif=tags, **more)


@pytest.mark.parametrize(
    ("whole", "lacking"),
    [
        pytest.param(ORIGINAL, RATED[:-2], id="a tagged JPEG without its end"),
        pytest.param(PNG, PNG[:-12], id="a PNG without its end"),
        pytest.param(GIF, GIF[:-1], id="a GIF without its end"),
        pytest.param(ORIGINAL + b"a voice memo", RATED, id="a tagged JPEG without the appendix"),
        pytest.param(ORIGINAL + HALF, RATED + HALF[:900], id="half of the appendix"),
        pytest.param(TIFF + b"a voice memo", TIFF, id="a TIFF without the appendix"),
        pytest.param(captioned(**FACTS["caption"]), captioned(), id="one of two captions"),
    ],
)
def test_a_file_that_lacks_a_part_never_stands_in_for_the_whole(library, folder, whole, lacking):
    write(folder / "archive", {"a.jpg": lacking})
    write(folder / "card", {"whole.jpg": whole})
    library.index(folder / "archive")
    assert [one.better != "library" for one in library.check(folder / "card").same] == [True]
    assert len(found(library, folder / "card")) == 1
    library.duplicates.prefer(folder / "archive")
    assert spares(library) == []


def test_a_tagged_twin_is_not_decoded_at_full_size(library, folder, monkeypatch):
    write(folder / "archive", {"a.jpg": encoded(CHINA, **FACTS["rating"])})
    write(folder / "card", {"a.jpg": encoded(CHINA, comment="Created with GIMP") + bytes(9)})
    library.index(folder / "archive")
    sides, decode = set(), images.decode
    monkeypatch.setattr(
        images, "decode", lambda data, side=images.SIDE: sides.add(side) or decode(data, side)
    )
    assert [one.better for one in library.check(folder / "card").same] == ["library"]
    assert sides == {images.SIDE}


def test_the_first_frame_of_a_second_is_no_spare_of_the_next(library, folder):
    frames = {f"{at}.jpg": exif(f"2020:01:01 12:00:00.{at}") for at in ("00", "25")}
    write(folder, {name: encoded(PHOTO, exif=tags) for name, tags in frames.items()})
    found(library, folder)
    assert spares(library) == []


def test_a_plain_picture_is_no_spare_of_its_slightly_blurred_source(library, folder):
    plain = Image.fromarray(load_sample_image("flower.jpg")).crop((470, 0, 640, 420))
    blurred = encoded(plain.filter(ImageFilter.GaussianBlur(1)), quality=92)
    write(folder, {"a.jpg": encoded(scaled(plain, 0.5), quality=92), "b.jpg": blurred})
    assert len(found(library, folder)) == 1
    assert spares(library) == []


def test_copies_that_hold_nothing_more_are_spares(library, folder):
    sideways = exif("2020:01:01 12:00:00.25")
    sideways[ExifTags.Base.Orientation] = 6
    stored = PHOTO.rotate(90, expand=True)
    original = encoded(stored, quality=95, exif=sideways)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(original)))
    copies = {
        "a (1).jpg": original,
        "squeezed.jpg": encoded(opened(original), quality=60, exif=sideways),
        "IMG-20230405-WA0001.jpg": encoded(scaled(upright, 0.6), quality=75),
        "whole second.jpg": encoded(scaled(upright, 0.8), exif=SHOT),
        "small.webp": encoded(scaled(upright, 0.5), "WEBP"),
    }
    write(folder, {"a.jpg": original, **copies})
    write(folder / "mail", {"elsewhere.jpg": encoded(scaled(upright, 0.4))})
    found(library, folder)
    assert spares(library) == sorted([*copies, "elsewhere.jpg"])


def test_the_copy_with_tags_is_kept_of_two_with_equal_pixels(library, folder):
    write(folder, {"a.jpg": ORIGINAL, "tagged.jpg": encoded(PHOTO, quality=90, **FACTS["rating"])})
    found(library, folder)
    assert spares(library) == ["a.jpg"]


@pytest.mark.parametrize(
    ("companion", "reason"),
    [
        ("IMG_1.MOV", "video"),
        ("IMG_1_HEVC.MOV", "video"),
        ("img_1.xmp", "sidecar"),
        ("IMG_O1.AAE", "sidecar"),
        ("IMG_1.jpg.pp3", "sidecar"),
        ("IMG_1.jpg.supplemental-metadata.json", "sidecar"),
        (".comments/IMG_1.jpg.xml", "sidecar"),
        ("IMG_1.CR2", "RAW"),
        pytest.param("../album/link.jpg", "link", marks=posix_only),
        ("../AlbumData.xml", "another program"),
        ("../Library.data", "another program"),
    ],
)
def test_a_file_that_another_depends_on_is_no_spare(library, folder, companion, reason):
    write(folder, {"large.jpg": ORIGINAL})
    write(folder / "old" / "Masters", {"IMG_1.jpg": HALF})
    path = Path(os.path.normpath(folder / "old" / "Masters" / companion))
    path.parent.mkdir(exist_ok=True)
    if reason == "link":
        path.symlink_to(folder / "old" / "Masters" / "IMG_1.jpg")
    else:
        path.touch()
    found(library, folder)
    assert spares(library) == []
    assert reason in withheld(library)["IMG_1.jpg"]
    library.duplicates.keep(folder / "large.jpg")
    assert spares(library) == ([] if reason == "another program" else ["IMG_1.jpg"])


def test_a_file_in_an_album_is_no_spare(library, folder):
    write(folder, {"large.jpg": ORIGINAL, "small.jpg": HALF})
    found(library, folder)
    library.albums.add("Best", [folder / "small.jpg"])
    assert withheld(library) == {"small.jpg": "It is in an album."}


@pytest.mark.parametrize("name", ["Photos.photoslibrary/originals", "iPhoto Library/Masters"])
def test_files_of_another_programs_library_are_withheld(library, folder, name):
    write(folder, {"large.jpg": ORIGINAL})
    write(folder / name / "2009", {"small.jpg": HALF})
    found(library, folder)
    assert "another program" in withheld(library)["small.jpg"]


@pytest.mark.parametrize("name", ["photos", "junk"])
def test_the_place_of_a_file_counts(library, tmp_path, name):
    folder = tmp_path / name
    for seed, (first, second) in enumerate([("a", "b"), ("Trash", "album")]):
        copy(save(scene(seed), folder / first / f"{first}.jpg"), folder / second / f"{second}.jpg")
    for seed, place in ((2, folder / "_to_delete 2020"), (3, tmp_path / "card")):
        save(scene(seed), place / "large.jpg", quality=95)
        save(scene(seed).reduce(2), folder / f"small {seed}.jpg")
    assert len(found(library, folder, tmp_path / "card")) == 4
    assert spares(library) == ["Trash.jpg"]


class Version(NamedTuple):
    """A file, and what it holds by the way it was made."""

    data: bytes
    line: tuple[str, ...]  # the steps that led to its pixels; it holds less than their beginnings
    facts: frozenset[str] = frozenset()
    lossless: bool = False


STEPS = {
    "reduced": lambda image, random: encoded(scaled(image, random.uniform(0.5, 0.8)), quality=85),
    "squeezed": lambda image, random: encoded(image, quality=random.randint(40, 70)),
    "resaved": lambda image, random: encoded(image, quality=random.randint(96, 100)),
    "blurred": lambda image, random: encoded(
        image.filter(ImageFilter.GaussianBlur(random.uniform(0.4, 1))), quality=95
    ),
    "enlarged": lambda image, random: encoded(scaled(image, random.uniform(1.3, 2)), quality=92),
    "turned": lambda image, _: encoded(image.rotate(90, expand=True), quality=95),
    "unpacked": lambda image, _: encoded(image, "PNG"),
}


def family(number, random):
    left, top = random.randrange(380), random.randrange(100, 230)
    photo = CHINA.crop((left, top, left + 256, top + 192))
    photo = Image.blend(photo, scene(number, photo.size), 0.4)
    versions = [Version(encoded(photo, quality=90), ())]
    for fact in random.sample(list(FACTS), 2):
        if random.random() < 0.5:
            versions.append(
                Version(encoded(photo, quality=90, **FACTS[fact]), (), frozenset([fact]))
            )
    for index in range(random.randint(2, 4)):
        parent, step = random.choice(versions), random.choice([*STEPS, "reduced", "copied"])
        if step == "copied" or len(parent.line) > 1:
            versions.append(parent)
        else:
            data = STEPS[step](opened(parent.data), random)
            line = (*parent.line, f"{step} {index}")
            versions.append(Version(data, line, lossless=step == "unpacked"))
    return versions


def holds_all_of(keeper, file):
    def turns(version):
        return sum(step.startswith("turned") for step in version.line)

    return (
        keeper.line == file.line[: len(keeper.line)]
        and keeper.facts >= file.facts
        and keeper.lossless >= file.lossless
        and turns(keeper) == turns(file)
    )


def test_nothing_exported_has_anything_that_the_kept_files_lack(library, folder):
    random, made = Random(0), {}
    folder.mkdir()
    for number in range(30):
        for version in family(number, random):
            path = folder / f"{random.randbytes(random.randint(3, 8)).hex()}.jpg"
            path.write_bytes(version.data)
            os.utime(path, (random.uniform(1e9, 1.7e9),) * 2)
            made[str(path)] = number, version
    found(library, folder)
    exported = {spare.path for spare in library.duplicates.spares().spares}
    assert len(exported) > 30
    for path in exported:
        number, file = made[path]
        kept = [one for other, (n, one) in made.items() if n == number and other not in exported]
        assert any(holds_all_of(keeper, file) for keeper in kept), file.line


RETOUCHES = {
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(0.8)),
    "cloned": lambda image: ImageChops.offset(image, 1, 0),
    "darkened": lambda image: image.point(lambda level: level - 4),
    "tinted": lambda image: ImageChops.add(image, Image.new("RGB", image.size, (8, 0, 0))),
}


@pytest.mark.parametrize("in_the_larger", [True, False])
@pytest.mark.parametrize(
    ("retouch", "spot"),
    [
        ("blurred", (20, 200, 44, 224)),
        ("cloned", (280, 215, 300, 235)),
        ("darkened", (280, 10, 300, 30)),
        ("tinted", (250, 10, 290, 50)),
    ],
)
def test_a_faint_retouch_in_either_file_is_seen(library, folder, retouch, spot, in_the_larger):
    retouched = PHOTO.copy()
    retouched.paste(RETOUCHES[retouch](PHOTO).crop(spot), spot)
    large, small = (retouched, PHOTO) if in_the_larger else (PHOTO, retouched)
    save(large, folder / "large.jpg", quality=95)
    save(scaled(small, 0.6), folder / "small.jpg", quality=85)
    found(library, folder)
    assert withheld(library) == {"small.jpg": "It differs in one spot, as after a retouch."}


def test_of_equal_files_the_one_with_a_date_in_its_name_stays(library, folder):
    write(folder, {"scan.jpg": ORIGINAL, "1991-07-04 scan.jpg": ORIGINAL})
    found(library, folder)
    assert spares(library) == ["scan.jpg"]


@posix_only
def test_a_link_of_any_name_protects_its_target(library, folder, twins):
    (folder / "wallpaper").symlink_to(twins[1])
    found(library, folder)
    assert str(twins[1]) not in [spare.path for spare in library.duplicates.spares().spares]
