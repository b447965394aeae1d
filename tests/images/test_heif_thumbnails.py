"""A HEIF's thumbnail stands in for its picture only where it is true to it."""

from functools import cache

import pillow_heif
import pytest
from PIL import ImageOps

from cbir import images
from cbir.images import heif, spaces
from tests.images.files import difference, encoded, exif
from tests.pictures import scene

PHOTO = scene(1, (720, 478))  # its thumbnail's height is rounded down


@pytest.fixture(autouse=True)
def decoded_sizes(monkeypatch):
    """The sizes of what libheif has decoded."""
    monkeypatch.setattr(heif, "_QUICK_PIXELS", 0)
    sizes, load = set(), pillow_heif.heif.BaseImage.load
    monkeypatch.setattr(
        pillow_heif.heif.BaseImage, "load", lambda self: (sizes.add(self.size), load(self))
    )
    return sizes


def heic(image=PHOTO, **options):
    return encoded(image, "HEIF", **{"thumbnails": [320], "tile_size": 128} | options)


@cache
def with_thumbnails(*sides):
    return heic(thumbnails=list(sides))


def with_thumbnail_of(edit):
    """The photo, with the thumbnail of an edited version. libheif writes that last."""
    own, other = with_thumbnails(320), heic(edit(PHOTO))
    (_, own_size), (_, other_size) = map(last_extent, (own, other))
    data = own[:-own_size] + other[-other_size:]
    at, mdat = last_extent(own)[0], own.index(b"mdat") - 4
    data = data[:at] + other_size.to_bytes(4) + data[at + 4 :]
    return data[:mdat] + (len(data) - mdat).to_bytes(4) + data[mdat + 4 :]


def last_extent(data):
    """Where the last item's length is written, and that length."""
    start = data.index(b"iloc") - 4
    at = start + int.from_bytes(data[start : start + 4]) - 4
    return at, int.from_bytes(data[at : at + 4])


@pytest.mark.parametrize("orientation", [1, 3, 5, 6, 8])
def test_a_true_thumbnail_spares_the_full_decode(orientation, decoded_sizes):
    data = heic(exif=exif(Orientation=orientation))
    quick = images.decode(data)
    assert max(map(max, decoded_sizes)) == 320
    full = images.decode(data, side=321)
    assert max(map(max, decoded_sizes)) == 720
    assert (quick.width, quick.height, quick.orientation) == (full.width, full.height, orientation)
    assert difference(quick.image, full.image) < 4


@pytest.mark.parametrize("tile_size", [0, 128])
def test_a_thumbnail_is_in_its_pictures_color_space(tile_size, decoded_sizes):
    data = heic(tile_size=tile_size, icc_profile=spaces.icc_profile(spaces.named(9, 13)))
    quick = images.decode(data)
    assert PHOTO.size not in decoded_sizes
    full = images.decode(data, side=321).image
    assert 2 * difference(quick.image, full) < difference(quick.image, PHOTO)


STALE = {
    "another photo": lambda image: scene(2, image.size),
    "brighter": lambda image: image.point(lambda level: level + 5),
    "gray": lambda image: image.convert("L").convert("RGB"),
    "mirrored": ImageOps.mirror,
    "cropped": lambda image: image.resize(image.size, box=(0, 0, 648, 430)),
    "letterboxed": lambda image: ImageOps.pad(image.crop((0, 40, 720, 438)), image.size),
}


@pytest.mark.parametrize("edit", STALE)
def test_a_false_thumbnail_is_not_used(edit):
    data = with_thumbnail_of(STALE[edit])
    thumbnail = pillow_heif.open_heif(data)[0].get_thumbnail(0).to_pillow()
    assert difference(thumbnail, STALE[edit](PHOTO)) < 5
    assert images.decode(data) == images.decode(with_thumbnails())


def test_a_thumbnail_that_is_too_small_is_not_used():
    assert images.decode(with_thumbnails(256)) == images.decode(with_thumbnails())


def test_a_thumbnail_hides_no_damage(decoded_sizes):
    data = heic(exif=exif(Make="x" * 999))  # its EXIF comes after the thumbnail
    assert images.decode(data[:-200]).damaged
    decoded_sizes.clear()
    images.decode(data[:-200] + bytes(200))
    assert PHOTO.size in decoded_sizes
