"""Colors come out in sRGB, however the file names its own space."""

import struct
from io import BytesIO

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from cbir import images
from cbir.images import spaces
from tests.images.files import (
    PHOTO,
    WITH_METADATA,
    adobe_exif,
    difference,
    encoded,
    light_of,
    of_levels,
    with_chunk,
)

VIVID = Image.new("RGB", (64, 64), (230, 30, 40))
P3_PROFILE = spaces.icc_profile(spaces.named(12, 13))
# From linear sRGB, by the matrices of CSS Color 4.
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
TO_ADOBE = np.array([[0.7152, 0.2848, 0], [0, 1, 0], [0, 0.0412, 0.9588]])
TO_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
PQ, HLG = 16, 18


def in_p3(image):
    light = light_of(image) @ TO_P3.T
    return of_levels(
        np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    )


def in_adobe_rgb(image):
    return of_levels((light_of(image) @ TO_ADOBE.T) ** (256 / 563))


def hdr_levels(light, transfer):
    """Linear sRGB as BT.2100 encodes it, with white at 203 nits."""
    nits = 203 * light @ TO_2020.T
    if transfer == PQ:
        power = (nits / 10_000) ** (2610 / 16384)
        return ((3424 + 77216 * power) / (4096 + 76544 * power)) ** (2523 / 32)
    luminance = nits @ [[0.2627], [0.6780], [0.0593]] / 1000
    scene = nits / 1000 * np.maximum(luminance, 1e-9) ** (1 / 1.2 - 1)
    bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


def hdr_heif(levels, transfer):
    samples = (levels * 65535).astype("<u2").tobytes()
    pillow_heif.from_bytes("RGB;16", levels.shape[1::-1], samples).save(
        file := BytesIO(),
        quality=90,
        enc_params={"preset": "ultrafast"},
        chroma=444,
        color_primaries=9,
        transfer_characteristics=transfer,
        matrix_coefficients=9,
        full_range_flag=1,
    )
    return file.getvalue()


def hdr_avif(levels, transfer):
    samples = (levels * 1023).round().astype(np.uint16)
    options = {"speed": 10, "bitspersample": 10, "primaries": 9, "transfer": transfer, "matrix": 9}

    options["pixelformat"] = imagecodecs.AVIF.PIXEL_FORMAT.YUV444
    return bytes(imagecodecs.avif_encode(samples, 95, **options))


def hdr_png(levels, transfer):
    return with_chunk(encoded(of_levels(levels), "PNG"), b"cICP", bytes([9, transfer, 0, 1]))


def hdr_by_profile(levels, transfer):
    """JPEG XL's decoder hands over such a profile too."""
    at = P3_PROFILE.index(b"cprt")
    (offset,) = struct.unpack_from(">I", P3_PROFILE, at + 4)
    profile = bytearray(P3_PROFILE.replace(b"cprt", b"cicp"))
    profile[offset : offset + 12] = b"cicp\0\0\0\0" + bytes([9, transfer, 0, 1])
    return encoded(of_levels(levels), "TIFF", icc_profile=bytes(profile))


@pytest.mark.parametrize("format", WITH_METADATA[:-1])
def test_a_color_profile_is_applied(format):
    assert difference(in_p3(VIVID), VIVID) > 15
    picture = images.decode(encoded(in_p3(VIVID), format, icc_profile=P3_PROFILE))
    assert picture.wide_gamut
    assert difference(picture.image, VIVID) < 3


def test_a_gamut_that_is_only_named_is_converted():
    heif = encoded(in_p3(VIVID), "HEIF", color_primaries=12)
    avif = bytes(imagecodecs.avif_encode(np.asarray(in_p3(VIVID)), 90, primaries=12, transfer=13))
    png = with_chunk(encoded(in_p3(VIVID), "PNG"), b"cICP", b"\x0c\x0d\0\1")
    for data in (heif, avif, png):
        assert difference(images.decode(data).image, VIVID) < 3


def two_items(primary_index):
    """A HEIF of one color twice: in Display P3, and then in sRGB."""
    file = pillow_heif.HeifFile()
    for image, primaries in [(in_p3(VIVID), 12), (VIVID, 1)]:
        file.add_from_pillow(image).info["nclx_profile"] = {
            "color_primaries": primaries,
            "transfer_characteristics": 13,
            "matrix_coefficients": 6,
            "full_range_flag": 1,
        }
    file.save(buffer := BytesIO(), primary_index=primary_index, quality=90)
    assert b"nclx\0\x0c" in buffer.getvalue()
    return buffer.getvalue()


@pytest.mark.parametrize("primary_index", [0, 1])
def test_a_heif_takes_no_other_items_gamut(primary_index):
    picture = images.decode(two_items(primary_index))
    assert picture.wide_gamut == (primary_index == 0)
    assert difference(picture.image, VIVID) < 3


def test_a_tiled_heif_has_the_gamut_of_its_tiles(monkeypatch):
    monkeypatch.setattr("pillow_heif.options.GRID_TILE_SIZE", 64)
    data = encoded(in_p3(VIVID.resize((128, 128))), "HEIF", color_primaries=12)
    assert difference(images.decode(data).image, VIVID) < 3


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("block", [adobe_exif(), adobe_exif(2, "")], ids=["DCF", "by number"])
def test_adobe_rgb_may_be_named_in_exif_alone(format, block):
    assert difference(in_adobe_rgb(VIVID), VIVID) > 10
    picture = images.decode(encoded(in_adobe_rgb(VIVID), format, exif=block))
    assert picture.wide_gamut
    assert difference(picture.image, VIVID) < 2


@pytest.mark.parametrize(
    "options",
    [
        {"exif": adobe_exif(index="R98")},
        {"exif": adobe_exif(color_space=1)},  # an editor converted it, and left the index
        {"exif": adobe_exif(), "icc_profile": spaces.icc_profile(spaces.SRGB)},
    ],
)
def test_other_exif_leaves_the_colors_alone(options):
    picture = images.decode(encoded(VIVID, "JPEG", **options))
    assert not picture.wide_gamut
    assert difference(picture.image, VIVID) < 1


@pytest.mark.parametrize("transfer", [PQ, HLG])
@pytest.mark.parametrize("saved", [hdr_heif, hdr_avif, hdr_png, hdr_by_profile])
def test_hdr_without_highlights_looks_like_its_jpeg(saved, transfer):
    small = PHOTO.reduce(2)
    picture = images.decode(saved(hdr_levels(light_of(small), transfer), transfer))
    assert picture.wide_gamut
    assert difference(picture.image, small) < 4


@pytest.mark.parametrize("transfer", [PQ, HLG])
def test_highlights_stay_apart_and_middle_tones_stay_put(transfer):
    steps = np.array([0, 0.18, 0.4, 1, 2, 4.5])
    light = np.broadcast_to(steps[None, :, None], (8, 6, 3))
    grays = np.asarray(images.decode(hdr_png(hdr_levels(light, transfer), transfer)).image)[0, :, 1]
    assert grays[:3].tolist() == pytest.approx([0, 118, 170], abs=2)
    assert grays[2] + 10 < grays[3] < grays[4] - 5
    assert grays[4] + 5 < grays[5] >= 254
