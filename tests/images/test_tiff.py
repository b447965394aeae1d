"""The layouts that editors and scanners write."""

import numpy as np
import pytest
from PIL import Image

from cbir import images
from cbir.images import spaces
from tests.images.files import PHOTO, difference, encoded, exif, light_of, tiff
from tests.pictures import scene

SMALL = PHOTO.reduce(3)
RGB = np.asarray(SMALL)
OTHER = np.asarray(scene(2, SMALL.size))
WHITES = {"u1": 255, "u2": 65535, "u4": 2**32 - 1, "f2": 1, "f4": 1, "f8": 1}
PHOTOMETRIC = {"L": "minisblack", "RGB": "rgb", "CMYK": "separated"}
SCANNER = {"extratags": [(271, "s", 0, "Nikon"), (272, "s", 0, "LS-50 ED")]}


def samples(image, dtype):
    return (np.atleast_3d(image) / 255 * WHITES[dtype]).astype(dtype)


def shows(data, expected=SMALL, within=1):
    picture = images.decode(data)
    assert (picture.format, (picture.width, picture.height)) == ("TIFF", expected.size)
    assert difference(picture.image, expected) < within
    return picture


@pytest.mark.parametrize("dtype", WHITES)
@pytest.mark.parametrize("mode", PHOTOMETRIC)
@pytest.mark.parametrize("extras", [[], ["unassalpha"], ["unspecified"], ["assocalpha", 0, 0]])
def test_samples_of_any_type_and_number_in_either_order(mode, dtype, extras):
    image = SMALL.convert(mode)
    planes = [Image.new("L", image.size, 255 * ("alpha" in str(extra))) for extra in extras]
    chunky = np.dstack([samples(each, dtype) for each in (image, *planes)])
    options = {"photometric": PHOTOMETRIC[mode], "extrasamples": extras, **SCANNER}
    picture = shows(tiff(chunky.squeeze(), **options), image)
    assert picture.bits == 8 * chunky.itemsize
    if chunky.shape[2] > 1:
        planar = tiff(np.moveaxis(chunky, 2, 0), planarconfig="separate", **options)
        assert images.decode(planar) == picture


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("u2", {"compression": "lzw", "predictor": True, "byteorder": ">"}),
        ("f4", {"compression": "zlib", "predictor": True}),
        ("u2", {"compression": "zstd", "tile": (64, 64)}),
        ("u1", {"compression": "packbits"}),
        ("u1", {"compression": "jpeg"}),
    ],
)
def test_compressions(dtype, options):
    picture = shows(tiff(samples(SMALL, dtype), photometric="rgb", **options), within=6)
    assert picture.lossless == (options["compression"] != "jpeg")


@pytest.mark.parametrize("mode", ["1", "P", "YCbCr"])
def test_older_kinds_are_turned_too(mode):
    image = SMALL.convert(mode)
    data = encoded(image, "TIFF", exif=exif(Orientation=6), compression="tiff_lzw")
    assert shows(data, image.rotate(-90, expand=True), within=2).orientation == 6


@pytest.mark.parametrize("kind", ["unassalpha", "assocalpha"])
def test_half_transparent_pixels_lie_on_white(kind):
    color = samples(SMALL, "u2") // (2 if kind == "assocalpha" else 1)
    data = tiff(np.dstack([color, np.full_like(color[..., 0], 32768)]), extrasamples=[kind])
    shows(data, Image.blend(SMALL, Image.new("RGB", SMALL.size, "white"), 0.5), within=1.5)


def test_a_mask_or_an_infrared_channel_hides_nothing():
    picture = shows(tiff(np.dstack([RGB, OTHER[..., 0]]), extrasamples=["unspecified"]))
    assert (picture.compound, picture.alpha) == (True, None)


@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_linear_samples_keep_their_shadows(dtype):
    dark = SMALL.point(lambda level: level // 8)
    light = (light_of(dark) * WHITES[dtype]).astype(dtype)
    if dtype == "f4":
        light[0, 0] = 500  # the sun
    profile = spaces.icc_profile(spaces.named(1, 8))
    shows(tiff(light, photometric="rgb", iccprofile=profile), dark)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_scanners_pages_are_not_taken_for_raw(mode, dtype):
    first, other = (samples(Image.fromarray(each).convert(mode), dtype) for each in (RGB, OTHER))
    data = tiff(first.squeeze(), *[other.squeeze()] * 3, photometric=PHOTOMETRIC[mode], **SCANNER)
    assert shows(data, SMALL.convert(mode)).compound


@pytest.mark.parametrize("hanging", [0, 1])
def test_a_thumbnail_before_the_scan_is_passed_over(hanging):
    thumbnail = (RGB[::8, ::8], {"subfiletype": 1, "subifds": hanging or None})
    assert not shows(tiff(thumbnail, samples(SMALL, "u2"), photometric="rgb", **SCANNER)).compound
