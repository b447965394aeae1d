import io
import random
import struct
import zlib
from datetime import datetime

import brotli
import pillow_heif
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from PIL.TiffImagePlugin import IFDRational
from PIL.TiffImagePlugin import ImageFileDirectory_v2 as Directory

from cbir import metadata
from cbir.metadata import Facts, embedded
from tests.tagged import LISBON, exif, xmp

PICTURE = Image.new("RGB", (16, 16), "teal")
EXIF = exif(
    "2019:03:05 10:11:12", LISBON, {"SubsecTimeOriginal": "05"}, Make="NIKON CORP", Model="NIKON D9"
)
XMP = xmp(dc_subject=["Praia", "海"], xmp_Rating=4)


def saved(format="JPEG", **options):
    PICTURE.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def box(kind, content):
    return struct.pack(">I4s", len(content) + 8, kind) + content


def png_chunk(kind, content):
    return struct.pack(">I4s", len(content), kind) + content + bytes(4)


def png_text(**texts):
    info = PngInfo()
    for keyword, text in texts.items():
        info.add_text(keyword, text, zip=True)
    return saved("PNG", pnginfo=info)


def with_segment(marker, content, jpeg=None):
    return (
        b"\xff\xd8\xff"
        + struct.pack(">BH", marker, len(content) + 2)
        + content
        + (jpeg or saved())[2:]
    )


def iptc(*fields):
    return b"".join(struct.pack(">BBBH", 28, 2, field, len(text)) + text for field, text in fields)


def heif():
    pillow_heif.from_pillow(PICTURE).save(file := io.BytesIO(), exif=EXIF, xmp=XMP)
    return file.getvalue()


def tiff():
    tags = Image.Exif()
    tags.load(EXIF)
    tags[700] = XMP
    return saved("TIFF", exif=tags)


def cr3():
    tags = Image.Exif()
    tags.load(EXIF)
    parts = b""
    for kind, directory in {
        b"CMT1": tags,
        b"CMT2": tags.get_ifd(0x8769),
        b"CMT4": tags.get_ifd(0x8825),
    }.items():
        file = Directory(b"II*\0\x08\0\0\0", group={b"CMT4": 0x8825}.get(kind))
        file.update({tag: value for tag, value in directory.items() if tag not in (0x8769, 0x8825)})
        parts += box(kind, b"II*\0\x08\0\0\0" + file.tobytes(8))
    canon = box(b"uuid", bytes.fromhex("85c0b687820f11e08111f4ce462b6a48") + parts)
    packet = box(b"uuid", bytes.fromhex("be7acfcb97a942e89c71999491e3afac") + XMP)
    return box(b"ftyp", b"crx \0\0\0\1") + box(b"moov", canon) + packet


def jxl(wrap):
    return box(b"JXL ", b"\r\n\x87\n") + wrap(b"Exif", bytes(4) + EXIF[6:]) + wrap(b"xml ", XMP)


def hex_profile(block):
    return f"\nexif\n{len(block):8}\n{block.hex(chr(10), -36)}\n"


FILES = {
    "jpeg": lambda: saved(exif=EXIF, xmp=XMP),
    "jpeg with stray bytes": lambda: with_segment(0xFE, b"", b"..\0\0\xff" + FILES["jpeg"]()[2:]),
    "png, after its pixels": lambda: (
        saved("PNG")[:-12]
        + png_chunk(b"eXIf", EXIF[6:])
        + png_chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(XMP))
    ),
    "png by ImageMagick": lambda: png_text(
        **{"Raw profile type exif": hex_profile(EXIF), "Raw profile type xmp": hex_profile(XMP)}
    ),
    "webp": lambda: saved("WEBP", exif=EXIF, xmp=XMP),
    "avif": lambda: saved("AVIF", exif=EXIF, xmp=XMP),
    "heif": heif,
    "tiff": tiff,
    "orf": lambda: b"IIRO" + tiff()[4:],
    "raf": lambda: b"FUJIFILM".ljust(84) + (88).to_bytes(4) + FILES["jpeg"](),
    "cr3": cr3,
    "jxl": lambda: jxl(box),
    "packed jxl": lambda: jxl(lambda kind, content: box(b"brob", kind + brotli.compress(content))),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_facts(kind, tmp_path):
    facts = embedded(data := FILES[kind]())
    assert facts.date == (datetime(2019, 3, 5, 10, 11, 12), "second", "exif")
    assert facts.captured == datetime(2019, 3, 5, 10, 11, 12, 50_000)
    assert (facts.latitude, facts.longitude) == pytest.approx(LISBON)
    assert (facts.camera, facts.keywords, facts.rating) == ("NIKON D9", ("Praia", "海"), 4)
    (tmp_path / "photo").write_bytes(data)
    assert metadata.read(tmp_path / "photo") == facts


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damage_gives_fewer_facts_and_no_error(kind, tmp_path):
    rng, data = random.Random(kind), FILES[kind]()
    for _ in range(60):
        damaged = bytearray(data[: rng.choice([len(data), rng.randrange(len(data))])])
        for at in rng.sample(range(len(damaged)), min(len(damaged), 6)):
            damaged[at] = rng.choice([0, 1, 255, rng.randrange(256)])
        (tmp_path / "photo").write_bytes(damaged)
        assert metadata.read(tmp_path / "photo") == embedded(bytes(damaged))


def test_a_broken_block_costs_only_its_own_facts():
    assert embedded(saved(exif=EXIF, xmp=XMP[:-30])) == embedded(saved(exif=EXIF))
    assert embedded(saved(exif=b"Exif\0\0junk", xmp=XMP)).rating == 4


@pytest.mark.parametrize(
    ("text", "expected", "precision"),
    [
        ("2019-03-05T10:11:12+09:00", "2019-03-05 10:11:12", "second"),
        ("2019/3/5 9:11", "2019-03-05 09:11:00", "second"),
        ("2019:03:05 24:10:00", "2019-03-05 00:10:00", "second"),
        ("2019:03:05 15:08:70", "2019-03-05 00:00:00", "day"),
        ("1975:07:     :  :  ", "1975-07-01 00:00:00", "month"),
        ("1975:07:00 00:00:00", "1975-07-01 00:00:00", "month"),
        ("1975:00:00 00:00:00", "1975-01-01 00:00:00", "year"),
        ("1970", "1970-01-01 00:00:00", "year"),
    ],
)
def test_a_date_is_as_precise_as_it_was_written(text, expected, precision):
    date = embedded(saved(exif=exif(text))).date
    assert (str(date.time), date.precision) == (expected, precision)


@pytest.mark.parametrize(
    "text",
    [
        "0000:00:00 00:00:00",
        "    :  :  ",
        "1970:01:01 00:00:00",
        "2099:01:01",
        "2019:02:30",
        "1399982400",
    ],
)
def test_an_implausible_date_gives_way_to_the_next(text):
    assert embedded(saved(exif=exif(text, DateTime="2020:01:02 03:04:05"))).date.source == "saved"


def test_xmp_is_read_past_a_jpeg_segment_and_a_gifs_head():
    packet = xmp(dc_source="x" * 100_000, dc_subject=["last"])
    jpeg = saved(xmp=xmp(xmp_Rating=4))
    for at in (0, 60_000):  # each is put first, so they end up out of order
        header = b"http://ns.adobe.com/xmp/extension/\0" + b"A" * 32 + len(packet).to_bytes(4)
        jpeg = with_segment(0xE1, header + at.to_bytes(4) + packet[at : at + 60_000], jpeg)
    assert embedded(jpeg) == Facts(keywords=("last",), rating=4)
    assert embedded(saved("GIF") + b"XMP DataXMP" + packet + b"\1\xff\xfe").keywords == ("last",)


def test_iptc_is_read_in_both_encodings():
    records = iptc(
        (55, b"19850600"),
        (25, "café".encode()),
        (25, b"ma\xf1ana"),
        (120, b"At\r\nhome"),
        (90, b"Mainz"),
    )
    resource = b"8BIM\x04\x04\0\0" + len(records).to_bytes(4) + records
    facts = embedded(with_segment(0xED, b"Photoshop 3.0\0" + resource))
    assert facts.date == (datetime(1985, 6, 1), "month", "iptc")
    assert (facts.keywords, facts.caption) == (("café", "mañana"), "At home")
    assert metadata.place_of(facts) == "Mainz"
    assert embedded(saved("TIFF", tiffinfo={33723: records})) == facts


def test_xmp_gives_people_and_the_levels_of_keywords():
    faces = (
        '<mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag>'
        '<rdf:li><rdf:Description mwg-rs:Name="Inês"/></rdf:li>'
        '<rdf:li rdf:parseType="Resource"><mwg-rs:Name>Rui</mwg-rs:Name></rdf:li>'
        "</rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>"
        '<dc:title><rdf:Alt><rdf:li xml:lang="pt">Praia</rdf:li>'
        '<rdf:li xml:lang="x-default">Beach</rdf:li></rdf:Alt></dc:title>'
    )
    packet = xmp(
        faces,
        lr_hierarchicalSubject=["Trips|Algarve", "darktable|format|jpg"],
        exif_GPSLatitude="33,51.42S",
        exif_GPSLongitude="151,12,54E",
    )
    facts = embedded(saved(xmp=packet + b"\0\0"))
    assert (facts.people, facts.keywords) == (("Inês", "Rui"), ("Trips", "Algarve"))
    assert facts.title == "Beach"
    assert (facts.latitude, facts.longitude) == pytest.approx((-33.857, 151.215))


def test_what_windows_writes_is_read_and_a_cameras_stock_caption_is_not():
    tags = exif(
        XPKeywords="Oma;Köln\0".encode("utf-16-le"),
        Rating=5,
        ImageDescription="OLYMPUS DIGITAL CAMERA  ",
    )
    assert embedded(saved(exif=tags)) == Facts(keywords=("Oma", "Köln"), rating=5)


@pytest.mark.parametrize("text", ["Tue, 05 Mar 2019 10:11:12 +0100", "2019:03:05 10:11:12"])
def test_a_pngs_creation_time_is_read(text):
    date = embedded(png_text(**{"Creation Time": text})).date
    assert date == (datetime(2019, 3, 5, 10, 11, 12), "second", "created")


def test_gps_time_becomes_the_time_on_the_spot():
    tags = exif(position=LISBON, gps={29: "2019:07:05", 7: (23.0, 30.0, 0.0)})
    assert embedded(saved(exif=tags)).date == (datetime(2019, 7, 6, 0, 30), "second", "gps")


@pytest.mark.parametrize("degrees", [(0.0, 0.0, 0.0), (IFDRational(0, 0),) * 3, (200.0, 0.0, 0.0)])
def test_an_empty_position_is_none(degrees):
    assert embedded(saved(exif=exif(gps={1: "N", 2: degrees, 3: "E", 4: degrees}))) == Facts()
