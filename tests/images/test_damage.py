"""Damaged files give what is good in them or a clear reason, and huge ones are refused unread."""

import os
import struct
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from cbir import images
from cbir.errors import BadPicture, CannotReadNow
from cbir.images import limits
from tests.images.files import (
    OPTIONS,
    PHOTO,
    box,
    difference,
    dng,
    encoded,
    exif,
    need_jxl,
    tiff,
    with_chunk,
    with_segment,
)

LARGER = PHOTO.resize((1440, 1080))
VIDEO = b"\0\0\0\x18ftypmp42" + np.random.default_rng(0).bytes(20_000)
ENDINGS = {
    "nothing": b"",
    "zeros": bytes(200_000),
    "an end marker": b"\xff\xd9",
    "another file": b"\xff\xa7" + np.random.default_rng(0).bytes(5000),
    "text": b"Dear diary, " * 50_000,
    "a video": VIDEO,
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_cut_jpeg_is_described_from_its_good_rows(mode, ending):
    data = encoded(LARGER.convert(mode), "JPEG")
    picture = images.decode(data[: len(data) // 2] + ENDINGS[ending])
    assert (picture.damaged, picture.width, picture.height) == (True, 1440, 1080)
    assert 80 < picture.image.height < 150
    top = LARGER.convert(mode).crop((0, 0, 1440, picture.image.height * 4.5))
    assert difference(picture.image, top) < 3
    assert np.asarray(picture.image)[-1].std(axis=0).min() > 5  # no gray line is left


def test_a_cut_mpo_is_described_from_its_good_rows():
    data = encoded(LARGER, "MPO", save_all=True, append_images=[Image.new("L", (8, 8))])
    picture = images.decode(data[: len(data) // 2])
    assert (picture.damaged, picture.width) == (True, 1440)


def test_a_cut_progressive_jpeg_is_whole_but_coarse():
    data = encoded(LARGER, "JPEG", progressive=True)
    in_a_header = data.rindex(b"\xff\xc4") + 9
    between_scans, in_the_last_scan = data.rindex(b"\xff\xc4"), len(data) - 999
    for end in (len(data) // 2, in_a_header, between_scans, in_the_last_scan):
        picture = images.decode(data[:end])
        assert (picture.damaged, picture.image.size) == (True, (320, 240))
        assert difference(picture.image) < 4


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_that_lacks_only_its_end_marker_is_whole(options, ending):
    data = encoded(PHOTO, "JPEG", **options)
    picture = images.decode(data[:-2] + ENDINGS[ending])
    assert (picture.damaged, picture.compound) == (False, ending == "a video")
    assert picture.image == images.decode(data).image


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"subsampling": "4:4:4"}])
def test_a_jpeg_that_lacks_its_last_few_bytes_is_damaged(options):
    data = encoded(PHOTO, "JPEG", **options)
    assert all(images.decode(data[:-lost], side=60).damaged for lost in (4, 5, 7, 12))


@pytest.mark.parametrize("progressive", [False, True])
def test_it_is_whole_whatever_its_last_bytes_are(progressive):
    for quality in range(30, 100):
        data = encoded(PHOTO.reduce(5), "JPEG", quality=quality, progressive=progressive)
        assert not images.decode(data[:-2]).damaged


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
@pytest.mark.parametrize("trailer", [b"", bytes(999), b"\xff\xd8 maker's notes"])
def test_trailing_bytes_and_real_gray_are_no_damage(trailer, options):
    image = PHOTO.copy()
    image.paste((128, 128, 128), (0, 200, 480, 360))
    picture = images.decode(encoded(image, "JPEG", **options) + trailer)
    assert (picture.damaged, picture.compound, picture.image.size) == (False, False, (320, 240))


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"optimize": True}])
def test_a_plain_gray_jpeg_is_whole(options):
    picture = images.decode(encoded(Image.new("RGB", (64, 48), "gray"), "JPEG", **options))
    assert (picture.damaged, picture.image.size) == (False, (64, 48))


def test_a_broken_profile_does_not_cost_the_rotation():
    data = encoded(PHOTO, "JPEG", exif=exif(Orientation=6))
    picture = images.decode(data[:2] + b"\xff\xe2\0\x0eICC_PROFILE\0" + data[2:])
    assert (picture.width, picture.height) == (360, 480)


@pytest.mark.filterwarnings("ignore:.*(Corrupt EXIF|Tag data larger|Truncated File|malformed MPO)")
@pytest.mark.parametrize(
    ("marker", "content"),
    [
        (0xE1, b"Exif\0\0junk"),
        (0xE1, b"Exif\0\0II*\0\xff\xff\xff\x7f"),
        (0xE1, exif(Make="Acme", Orientation=77)[:-9]),
        (0xE2, b"ICC_PROFILE\0"),
        (0xE2, b"ICC_PROFILE\0\1\1junk"),
        (0xE2, b"MPF\0junk"),
        (0xED, b"Photoshop 3.0\x008BIM\x04\x04"),
    ],
)
def test_broken_metadata_costs_no_picture(marker, content):
    data = encoded(PHOTO, "JPEG")
    picture = images.decode(with_segment(data, marker, content))
    assert (picture.image, picture.damaged) == (images.decode(data).image, False)


HUGE_TEXT = zlib.compress(b"layer " * 5_000_000, 1)
SIDE_CHUNKS = {
    "large text": (b"zTXt", b"Comment\0\0" + HUGE_TEXT, {}),
    "large XMP": (b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + HUGE_TEXT, {}),
    "large profile": (b"iCCP", b"icc\0\0" + HUGE_TEXT, {}),
    "broken profile": (b"iCCP", b"icc\0\7junk", {}),
    "broken EXIF": (b"eXIf", b"junk", {}),
    "short resolution": (b"pHYs", b"\1", {}),
    "short transparency": (b"tRNS", b"\1", {}),
    "stray frame": (b"fcTL", b"junk", {}),
    "wrong checksum": (b"tEXt", b"a\0b", {"checksum": 0}),
    "length too short": (b"tEXt", b"a\0\1\2\3\4\5\6", {"length": 1}),
    "length too long": (b"tEXt", b"a\0b", {"length": 2**31}),
}


@pytest.mark.parametrize("before", [b"IDAT", b"IEND"])
@pytest.mark.parametrize("fault", SIDE_CHUNKS)
def test_no_side_chunk_costs_a_png_its_pixels_or_its_rotation(fault, before):
    kind, content, options = SIDE_CHUNKS[fault]
    data = encoded(PHOTO.reduce(4), "PNG", exif=exif(Orientation=6))
    at = data.index(before) - 4
    assert images.decode(with_chunk(data, kind, content, at, **options)) == images.decode(data)


def test_a_png_is_turned_by_xmp_of_any_length():
    xmp = b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b'tiff:Orientation="6"' + b" " * 2**21)
    assert images.decode(with_chunk(encoded(PHOTO, "PNG"), b"iTXt", xmp)).width == 360


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", ["WEBP", "AVIF", "HEIF", "JXL", "PNG"])
def test_broken_exif_costs_no_picture_in_any_format(format):
    data = encoded(PHOTO, format, exif=exif(Make="Acme"))
    assert b"MM\0*" in data
    assert images.decode(data.replace(b"MM\0*", b"junk")).image == images.decode(data).image


def test_metadata_that_is_cut_off_costs_no_picture():
    webp = encoded(PHOTO, "WEBP", xmp=b"x" * 999)
    jxl = encoded(PHOTO, "JXL", use_container=True) + box(b"brob", b"Exif" + bytes(range(99)))
    for data in (webp, jxl):
        assert images.decode(data[:-9]) == images.decode(data)


def test_a_broken_second_frame_costs_a_gif_no_picture():
    first = encoded(PHOTO, "GIF")
    picture = images.decode(first[:-1] + b",\0\0")
    assert (picture.image, picture.compound) == (images.decode(first).image, True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF", "AVIF", "HEIF", "JXL", "GIF", "BMP"])
def test_a_file_that_is_cut_off_is_called_damaged(format):
    data = encoded(PHOTO, format, use_container=True)
    with pytest.raises(BadPicture, match="is damaged"):
        images.decode(data[: len(data) // 2])


def test_a_sound_file_that_we_cannot_decode_is_not_called_damaged():
    twelve_bits = imagecodecs.jpeg8_encode(np.full((64, 64), 999, np.uint16), bitspersample=12)
    unknown_compression = tiff(np.asarray(PHOTO)).replace(
        *(struct.pack("<HHIH", 259, 3, 1, code) for code in (1, 34661))
    )
    for data in (bytes(twelve_bits), unknown_compression):
        with pytest.raises(BadPicture, match="cannot decode") as refusal:
            images.decode(data)
        assert "damaged" not in str(refusal.value)
        assert not isinstance(refusal.value, CannotReadNow)


def test_a_missing_decoder_is_no_fault_of_the_file(monkeypatch):
    monkeypatch.setitem(sys.modules, "rawpy", None)
    monkeypatch.delitem(sys.modules, "cbir.images.raw", raising=False)
    monkeypatch.delattr(images, "raw", raising=False)
    with pytest.raises(CannotReadNow, match="rawpy"):
        images.decode(dng(PHOTO))


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_a_lack_of_memory_is_no_fault_of_the_file():
    script = """
import resource, sys
from cbir import errors, images
import PIL.WebPImagePlugin
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + int(sys.argv[1]),) * 2)
try:
    images.decode(sys.stdin.buffer.read())
except errors.CannotReadNow as error:
    print(error)
"""
    data = encoded(Image.new("RGB", (4000, 3000)), "WEBP", quality=0)
    for spare in (30_000_000, 120_000_000):  # too little to open it, and too little to decode it
        said = subprocess.check_output([sys.executable, "-c", script, str(spare)], input=data)
        assert b"not enough free memory" in said


def test_a_cut_heic_is_described_from_its_good_tiles(monkeypatch):
    monkeypatch.setattr("pillow_heif.options.GRID_TILE_SIZE", 128)
    image = PHOTO.resize((512, 512))
    data = encoded(image, "HEIF")
    assert not images.decode(data).damaged
    picture = images.decode(data[: len(data) * 2 // 3], side=512)
    assert picture.damaged
    assert picture.image.height in (128, 256, 384)
    assert difference(picture.image, image.crop((0, 0, *picture.image.size))) < 3


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", [*OPTIONS, "RAW"])
def test_any_cut_gives_a_picture_or_a_reason(format):
    small = PHOTO.reduce(4)
    data = dng(small) if format == "RAW" else encoded(small, format)
    refused = 0
    for end in [0, 3, 12, 40, *range(100, len(data), len(data) // 12)]:
        try:
            images.decode(data[:end])
        except BadPicture:
            refused += 1
    assert refused >= 4


def jpeg_claiming(width, height):
    data = encoded(PHOTO, "JPEG")
    at = data.index(b"\xff\xc0") + 5
    return data[:at] + struct.pack(">HH", height, width) + data[at + 4 :]


def png_claiming(width, height):
    data = encoded(PHOTO, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def jxl_claiming(width, height):
    need_jxl()
    thirty_bits = 3
    fields = thirty_bits << 1 | height - 1 << 3 | thirty_bits << 36 | width - 1 << 38
    return b"\xff\x0a" + fields.to_bytes(32, "little")


def webp_claiming(width, height):
    sides = b"".join((side - 1).to_bytes(3, "little") for side in (width, height))
    data = encoded(PHOTO, "WEBP", exif=exif())
    return data[:24] + sides + data[30:]


def bmp_claiming(width, height):
    data = encoded(PHOTO, "BMP")
    return data[:18] + struct.pack("<ii", width, height) + data[26:]


@pytest.mark.parametrize(
    "claiming", [jpeg_claiming, png_claiming, jxl_claiming, webp_claiming, bmp_claiming]
)
def test_too_many_pixels_are_refused_from_the_header(claiming):
    with pytest.raises(BadPicture, match="more than 250 megapixels"):
        images.decode(claiming(60_000, 50_000))


def test_too_much_memory_is_refused_from_the_header():
    with pytest.raises(BadPicture, match="3 GB of memory"):
        images.decode(jxl_claiming(16_000, 15_000))


@pytest.mark.filterwarnings("error")
def test_a_200_megapixel_photo_is_read(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 89_478_485)  # as in a new process
    picture = images.decode(encoded(Image.new("L", (16_320, 12_240), 200), "JPEG"))
    assert (picture.width, picture.image.getpixel((9, 9))) == (16_320, (200, 200, 200))


def test_pillow_refuses_no_avif_that_our_limit_allows(monkeypatch):
    data = encoded(PHOTO, "AVIF")
    monkeypatch.setattr(limits, "MAX_PIXELS", PHOTO.width * PHOTO.height)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert images.decode(data).width == PHOTO.width


def test_too_many_bytes_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    (tmp_path / "a.jpg").write_bytes(bytes(1_000_001))
    with pytest.raises(BadPicture, match="larger than 1 MB"):
        images.read(tmp_path / "a.jpg")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")
@pytest.mark.parametrize("reader", [images.read, images.file_digest])
def test_a_pipe_is_refused_without_waiting(tmp_path, reader):
    os.mkfifo(tmp_path / "a.jpg")
    with pytest.raises(BadPicture, match="pipe"):
        reader(tmp_path / "a.jpg")


def test_read_errors_pass_through(tmp_path):
    with pytest.raises(FileNotFoundError):
        images.read(tmp_path / "gone.jpg")


def test_the_streamed_digest_is_the_digest(tmp_path):
    data = np.random.default_rng(0).bytes(2_500_000)
    (tmp_path / "a").write_bytes(data)
    assert images.file_digest(tmp_path / "a") == images.digest(data) != images.digest(data[1:])
