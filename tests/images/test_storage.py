"""What clean-up must know of how a file holds its picture, and what an upgrade reads again."""

from importlib import metadata

import numpy as np
import pytest
from PIL import Image

from cbir import images
from cbir.images import spaces, versions
from tests.images.files import (
    OPTIONS,
    PHOTO,
    WITH_METADATA,
    adobe_exif,
    box,
    dng,
    encoded,
    exif,
    tiff,
    with_segment,
)
from tests.images.test_color import PQ, hdr_avif, hdr_by_profile, hdr_heif, hdr_png, two_items

SMALL = PHOTO.reduce(4)
GRAY = np.full((64, 64, 3), 0.5)
XMP = b"http://ns.adobe.com/xap/1.0/\0"
ULTRA_HDR = b'<x xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0"/>'


@pytest.mark.parametrize("format", OPTIONS)
def test_a_plain_file_has_nothing_more(format):
    picture = images.decode(encoded(SMALL, format))
    assert (picture.bits, picture.orientation) == (8, 1)
    assert picture.lossless == (format in ("PNG", "TIFF", "GIF", "BMP"))
    assert (picture.gain_map, picture.depth_map, picture.wide_gamut) == (False, False, False)


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("WEBP", {"lossless": True}),
        ("JXL", {"lossless": True}),
        ("HEIF", {"quality": -1, "chroma": 444, "matrix_coefficients": 0}),
    ],
)
def test_a_lossy_format_may_be_used_without_loss(format, options):
    picture = images.decode(encoded(SMALL, format, **options))
    assert (picture.lossless, picture.image.tobytes()) == (True, SMALL.tobytes())


def test_bits():
    deep_png = encoded(Image.new("I;16", (9, 9)), "PNG")
    files = [hdr_heif(GRAY, PQ), hdr_avif(GRAY, PQ), deep_png, dng(SMALL)]
    assert [images.decode(data).bits for data in files] == [10, 10, 16, 16]


@pytest.mark.parametrize("format", WITH_METADATA[:-1])
def test_the_turn_that_was_applied(format):
    for turn in range(1, 9):
        data = encoded(SMALL, format, exif=exif(Orientation=turn))
        assert images.decode(data).orientation == turn


def test_a_jpegs_gain_map_counts_only_while_it_is_there():
    data = encoded(SMALL, "MPO", save_all=True, append_images=[SMALL.convert("L")])
    data = with_segment(data, 0xE1, XMP + ULTRA_HDR)
    assert images.decode(data).gain_map
    assert not images.decode(data[: data.rindex(b"\xff\xd8")]).gain_map


@pytest.mark.parametrize(
    ("name", "maps"),
    [
        (b"urn:com:apple:photo:2020:aux:hdrgainmap", (True, False)),
        (b"http://ns.apple.com/depthData/1.0/", (False, True)),
        (b"a preview", (False, False)),
    ],
)
def test_a_map_may_name_itself(name, maps):
    attached = SMALL.convert("L")
    attached.encoderinfo = {"xmp": name}
    picture = images.decode(encoded(PHOTO, "MPO", save_all=True, append_images=[attached]))
    assert (picture.gain_map, picture.depth_map) == maps


def test_a_depth_map_in_xmp_or_in_a_trailer():
    plain = encoded(SMALL, "JPEG")
    google = with_segment(plain, 0xE1, XMP + b'<x GDepth:Data="iVBOR"/>')
    samsung = plain + b"DualShot_1" + plain + b"DualShot_DepthMap_1" + bytes(99) + b"SEFT"
    assert all(images.decode(data).depth_map for data in (google, samsung))


def test_maps_in_boxes():
    alpha = b"urn:mpeg:hevc:2015:auxid:1"
    heif = encoded(SMALL.convert("RGBA"), "HEIF")
    depth = images.decode(heif.replace(alpha, b"urn:mpeg:hevc:2015:auxid:2"))
    gain = images.decode(heif.replace(alpha, b"aux:hdrgainmap".rjust(len(alpha), b":")))
    assert (depth.depth_map, depth.gain_map) == (True, False)
    assert (gain.depth_map, gain.gain_map) == (False, True)
    assert images.decode(encoded(SMALL, "JXL", use_container=True) + box(b"jhgm", b"")).gain_map


def reads_differently(tmp_path, data, format=None, damaged=False):
    (tmp_path / "photo").write_bytes(data)
    return images.reads_differently(
        format or images.decode(data).format, damaged, tmp_path / "photo"
    )


def test_ordinary_photos_need_not_be_read_again(tmp_path):
    p3 = spaces.icc_profile(spaces.named(12, 13))
    for format in OPTIONS.keys() - {"JXL"}:
        for options in ({}, {"icc_profile": p3, "exif": exif(Make="Acme")}):
            assert not reads_differently(tmp_path, encoded(SMALL, format, **options)), format
    assert not reads_differently(tmp_path, dng(SMALL))
    assert not reads_differently(tmp_path, encoded(SMALL, "HEIF", color_primaries=12))


def test_photos_whose_colors_or_format_have_changed_are_read_again(tmp_path):
    hdr = [saved(GRAY, PQ) for saved in (hdr_heif, hdr_avif, hdr_png, hdr_by_profile)]
    adobe = [encoded(SMALL, format, exif=adobe_exif()) for format in ("JPEG", "PNG", "WEBP")]
    pixels = np.asarray(SMALL)
    thumbnail_first = tiff((pixels[::4, ::4], {"subfiletype": 1}), pixels)
    for data in [*hdr, *adobe, two_items(1), thumbnail_first]:
        assert reads_differently(tmp_path, data)
    assert reads_differently(tmp_path, tiff(pixels.astype("u2")), "RAW")
    assert reads_differently(tmp_path, encoded(SMALL, "JPEG")[:-2], damaged=True)


def test_the_readers_version_follows_its_decoders(monkeypatch):
    current = versions.reader_version.__wrapped__
    assert current() == images.reader_version()
    monkeypatch.setattr(metadata, "version", lambda name: "99")
    assert current() != images.reader_version()
