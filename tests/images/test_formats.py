"""The same picture gives the same result, however its file stores it."""

import struct
import subprocess
import sys
from importlib import import_module

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from cbir import images
from cbir.errors import BadPicture
from tests.images.files import (
    OPTIONS,
    PHOTO,
    WITH_METADATA,
    difference,
    dng,
    encoded,
    exif,
    light_of,
    likeness,
    need_jxl,
)
from tests.pictures import scene


@pytest.mark.parametrize("format", OPTIONS)
def test_every_format_gives_the_picture(format):
    picture = images.decode(encoded(PHOTO, format))
    assert (picture.format, picture.width, picture.height) == (format, 480, 360)
    assert (picture.image.mode, picture.image.size) == ("RGB", (320, 240))
    assert (picture.damaged, picture.compound, picture.alpha) == (False, False, None)
    assert difference(picture.image) < 4


@pytest.mark.parametrize("format", ["PPM", "ICO", "EPS", "TGA", "JPEG2000", "PCX"])
def test_no_other_format_is_decoded(format):
    with pytest.raises(BadPicture, match="not a picture in a format"):
        images.decode(encoded(PHOTO, format))


@pytest.mark.parametrize(
    ("size", "reduced"),
    [((1, 1), (1, 1)), ((100, 50), (100, 50)), ((30_000, 40), (320, 1)), ((999, 2001), (160, 320))],
)
@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_pictures_are_reduced_and_never_enlarged(format, size, reduced):
    picture = images.decode(encoded(Image.new("RGB", size, "teal"), format))
    assert (picture.image.size, (picture.width, picture.height)) == (reduced, size)


@pytest.mark.parametrize(
    ("format", "orientation"),
    [("JPEG", n) for n in range(1, 9)]
    + [(name, n) for name in WITH_METADATA[1:-1] for n in (6, 7)],
)
def test_rotation_is_applied_once(format, orientation):
    stored = PHOTO.copy()
    stored.info["exif"] = exif(Orientation=orientation)
    upright = ImageOps.exif_transpose(stored)
    picture = images.decode(encoded(PHOTO, format, exif=stored.info["exif"]))
    assert (picture.width, picture.height) == upright.size
    assert difference(picture.image, upright) < 3


def test_a_jpeg_repacked_as_jpeg_xl_is_that_jpeg(tmp_path):
    PHOTO.save(tmp_path / "a.jpg", exif=exif(Orientation=6))
    with Image.open(tmp_path / "a.jpg") as image:
        repacked = images.decode(encoded(image, "JXL", lossless_jpeg=True))
    assert repacked.format == "JXL"
    assert repacked.image == images.decode(images.read(tmp_path / "a.jpg")).image


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_cmyk(format):
    assert difference(images.decode(encoded(PHOTO.convert("CMYK"), format)).image) < 3


@pytest.mark.parametrize(
    ("format", "dtype", "white"),
    [
        ("PNG", "<u2", 65535),
        ("TIFF", "<u2", 65535),
        ("TIFF", ">u2", 65535),
        ("TIFF", "i4", 65535),
        ("TIFF", "f4", 1),
    ],
)
def test_deep_gray_keeps_its_tones(format, dtype, white):
    gray = PHOTO.convert("L").resize((1600, 1200))
    deep = Image.fromarray((np.asarray(gray) / 255 * white).astype(dtype))
    assert difference(images.decode(encoded(deep, format)).image, gray) < 1.5


@pytest.mark.parametrize(
    ("format", "mode"), [("PNG", "RGBA"), ("PNG", "LA"), ("GIF", "RGBA"), ("TIFF", "RGBA")]
)
def test_transparency_lies_on_white_and_hidden_colors_stay_hidden(format, mode):
    image = PHOTO.convert(mode)
    expected = image.convert("RGB")
    image.paste((0,) * len(mode), (0, 0, 240, 360))
    expected.paste("white", (0, 0, 240, 360))
    picture = images.decode(encoded(image, format))
    assert difference(picture.image, expected) < 3
    assert (picture.alpha.getpixel((9, 9)), picture.alpha.getpixel((300, 9))) == (0, 255)


def test_a_deep_scan_in_which_zero_is_white_is_no_negative():
    gray = PHOTO.convert("L")
    data = encoded(Image.fromarray(65535 - np.asarray(gray, dtype=np.uint16) * 257), "TIFF")
    black_is_zero, white_is_zero = (struct.pack("<HHIH", 262, 3, 1, value) for value in (1, 0))
    assert difference(images.decode(data.replace(black_is_zero, white_is_zero)).image, gray) < 1


def test_an_opaque_alpha_channel_changes_nothing():
    with_alpha = images.decode(encoded(PHOTO.convert("RGBA"), "PNG"))
    assert with_alpha == images.decode(encoded(PHOTO, "PNG"))


@pytest.mark.parametrize(("orientation", "turn"), [(1, 0), (6, -90), (8, 90), (3, 180)])
def test_raw_is_developed_upright(orientation, turn):
    upright = PHOTO.rotate(turn, expand=True)
    picture = images.decode(dng(PHOTO, orientation))
    assert (picture.format, (picture.width, picture.height)) == ("RAW", upright.size)
    assert likeness(picture.image, upright) > 0.95


def test_raw_can_be_had_at_full_size():
    assert images.decode(dng(PHOTO), side=9999).image.size == PHOTO.size


def test_a_deep_tiff_from_a_camera_is_not_taken_for_raw():
    deep = Image.fromarray(np.asarray(PHOTO.convert("L"), dtype=np.uint16) * 257)
    assert images.decode(encoded(deep, "TIFF", exif=exif(Make="Canon"))).format == "TIFF"


@pytest.mark.parametrize("orientation", range(1, 9))
def test_jpeg_xl_is_turned_by_its_header(orientation):
    need_jxl()
    jpeg = encoded(PHOTO, "JPEG", exif=exif(Orientation=orientation))
    # Without the box from which the JPEG is restored, the pixels are decoded.
    picture = images.decode(imagecodecs.jpegxl_encode_jpeg(jpeg).replace(b"jbrd", b"free"))
    assert picture.orientation == orientation
    assert difference(picture.image, images.decode(jpeg).image) < 2


@pytest.mark.parametrize("dtype", ["u2", "f2", "f4"])
@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_deep_jpeg_xl(mode, dtype):
    need_jxl()
    image = PHOTO.reduce(4).convert(mode)

    def saved(levels):
        samples = (levels * (65535 if dtype == "u2" else 1)).astype(dtype)
        return bytes(imagecodecs.jpegxl_encode(samples, effort=1))

    # Which types this encoder declares to be linear depends on its version.
    data = saved(np.asarray(image) / 255)
    if "_Lin".encode("utf-16-be") in bytes(import_module("pillow_jxl").Decoder()(data)[3]):
        data = saved(light_of(image))
    picture = images.decode(data)
    assert (picture.bits, picture.alpha) == (8 * np.dtype(dtype).itemsize, None)
    assert difference(picture.image, image) < 1.5


def test_an_animated_jpeg_xl_is_described_by_its_first_frame():
    need_jxl()
    frames = np.stack([PHOTO, scene(2, PHOTO.size)])
    picture = images.decode(imagecodecs.jpegxl_encode(frames, effort=1))
    assert picture.compound
    assert difference(picture.image) < 1


def test_a_stale_embedded_thumbnail_is_not_described():
    block = exif(Make="Acme") + encoded(scene(2, (320, 240)), "JPEG")
    assert difference(images.decode(encoded(PHOTO, "JPEG", exif=block)).image) < 3


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "MPO"])
def test_several_frames_are_compound_and_the_first_is_described(format):
    second = scene(2, PHOTO.size)
    picture = images.decode(encoded(PHOTO, format, save_all=True, append_images=[second]))
    assert (picture.format, picture.compound) == (format, True)
    assert difference(picture.image) < 4


@pytest.mark.parametrize("extra", [PHOTO.reduce(2), PHOTO.convert("L")], ids=["preview", "map"])
def test_a_preview_or_gain_map_is_not_compound(extra):
    picture = images.decode(encoded(PHOTO, "MPO", save_all=True, append_images=[extra]))
    assert (picture.format, picture.compound) == ("JPEG", False)


@pytest.mark.parametrize(
    ("format", "joint"), [("JPEG", b""), ("JPEG", b"MotionPhoto_Data"), ("HEIF", b"\0\0\0\x20mpvd")]
)
def test_a_motion_photo_is_compound(format, joint):
    video = b"\0\0\0\x18ftypmp42\0\0\0\0isommp42"
    picture = images.decode(encoded(PHOTO, format) + joint + video)
    assert (picture.compound, picture.damaged) == (True, False)


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "HEIF", "WEBP"])
def test_a_pillow_image_gives_what_its_file_gives(tmp_path, format, loaded):
    path = tmp_path / "photo"
    path.write_bytes(encoded(scene(1, (900, 700)), format, exif=exif(Orientation=6)))
    with Image.open(path) as image, Image.open(path) as untouched:
        if loaded:
            image.load()
        assert images.from_pillow(image) == images.decode(images.read(path))
        assert (image.size, image.tobytes()) == (untouched.size, untouched.tobytes())


def test_an_edited_pillow_image_is_described_as_edited(tmp_path):
    PHOTO.save(tmp_path / "a.jpg")
    with Image.open(tmp_path / "a.jpg") as image:
        ImageDraw.Draw(image).rectangle((0, 0, 480, 360), fill="red")
        assert images.from_pillow(image).image.getpixel((9, 9)) == (255, 0, 0)


@pytest.mark.parametrize(
    "mode", ["1", "L", "LA", "P", "PA", "RGB", "RGBA", "CMYK", "HSV", "I", "F"]
)
def test_an_image_made_in_memory_is_left_as_it_was(mode):
    image = PHOTO.reduce(2).convert(mode)
    image.info["note"] = "mine"
    before = image.copy()
    picture = images.from_pillow(image)
    assert picture.image is not image
    assert image == before
    assert difference(picture.image, image) < 1


def test_an_empty_or_closed_pillow_image_is_refused():
    closed = PHOTO.copy()
    closed.close()
    for image in (closed, Image.new("RGB", (0, 5))):
        with pytest.raises(BadPicture):
            images.from_pillow(image)


def test_thumbnails_are_small_whatever_they_show():
    noise = np.random.default_rng(0).choice([0, 255], (320, 320, 3)).astype(np.uint8)
    assert len(images.thumbnail(Image.fromarray(noise))) <= 14_000
    small = images.from_pillow(PHOTO).image
    assert difference(images.open_thumbnail(images.thumbnail(small))) < 6


def test_thumbnails_carry_no_metadata():
    secret = encoded(PHOTO, "JPEG", comment="secret", xmp=b"secret", exif=exif(Make="secret"))
    assert b"secret" not in images.thumbnail(images.decode(secret).image)


def test_names_are_told_by_extension_in_any_case():
    assert all(map(images.is_picture_name, ["a.JPG", "b.c.HeIc", "d.CR3", "é.jxl", "e.insp"]))
    assert not any(map(images.is_picture_name, ["a.mov", "a.jpg.xmp", "jpg", "a.eps"]))


def test_a_jpeg_loads_no_other_decoder():
    script = (
        "import sys; from cbir import images; images.decode(sys.stdin.buffer.read());"
        "print(*sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "-c", script],
        input=encoded(PHOTO, "JPEG"),
        capture_output=True,
        check=True,
    )
    others = {
        "rawpy",
        "pillow_heif",
        "pillow_jxl",
        "PIL._avif",
        "PIL._webp",
        "PIL.ImageCms",
        "tifffile",
    }
    assert not others & set(run.stdout.decode().split())
