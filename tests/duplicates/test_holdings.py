"""Whatever one file says or stores that its twin does not is its advantage."""

import struct

import pytest
from PIL import Image, ImageChops
from PIL.PngImagePlugin import PngInfo

from cbir.images import spaces
from cbir.matching import strict
from cbir.matching.versions import NONE, Advantage
from tests.duplicates.checks import encoded
from tests.pictures import scene
from tests.tagged import exif, xmp

PHOTO = scene(1, (64, 48))
EDITORS = (
    'xmlns:mm="http://ns.adobe.com/xap/1.0/mm/" xmlns:crs="urn:crs"'
    ' xmlns:event="http://ns.adobe.com/xap/1.0/sType/ResourceEvent#"'
)


def compared(*files):
    return strict.compare(*(strict.Version(data, PHOTO.size) for data in files), turn=0)


def details(**tags):
    return {"exif": exif(details=tags)}


def listed(name, *items):
    return {"xmp": xmp(f"<{name} {EDITORS}><rdf:Seq>{''.join(items)}</rdf:Seq></{name}>")}


def maker_note(lens, offset=800, gap=4):
    entries = [(1, 2, 8, offset), (2, 3, 1, 7), (3, 3, 1, 9), (4, 2, 8, offset + 8)]
    directory = struct.pack("<H", 4) + b"".join(struct.pack("<HHII", *one) for one in entries)
    return details(MakerNote=directory + bytes(gap) + b"A camera" + lens)


def png_text(keyword, text):
    return png_chunk(b"tEXt", f"{keyword}\0{text}".encode())


def png_chunk(kind, content):
    chunks = PngInfo()
    chunks.add(kind, content)
    return {"format": "PNG", "pnginfo": chunks}


def segment(marker, content):
    return {"extra": struct.pack(">BBH", 0xFF, marker, len(content) + 2) + content}


def iptc(field, text):
    return segment(0xED, b"Photoshop 3.0\0" + struct.pack(">BBBH", 0x1C, 2, field, 1) + text)


CROPPED = '<rdf:li event:action="cropped"/>'
MASK = '<rdf:li crs:Exposure="{}" crs:Contrast="{}"/>'


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (details(FNumber=2.8), details(FNumber=8.0)),
        (details(LensModel="50mm"), details(LensModel="85mm")),
        (details(BodySerialNumber="1234567"), details(BodySerialNumber="1234568")),
        (details(UserComment=b"ASCII\0\0\0hdr=1"), details(UserComment=b"ASCII\0\0\0hdr=0")),
        (details(MakerNote=b"portrait"), details(MakerNote=b"landscape")),
        (maker_note(b"50mm f/2"), maker_note(b"85mm f/2")),
        ({"exif": exif(gps={17: 90.0})}, {"exif": exif(gps={17: 180.0})}),
        ({"xmp": xmp(exif_FNumber="28/10")}, details(FNumber=8.0)),
        ({"xmp": xmp(dc_title=["Sea", "Meer"])}, {"xmp": xmp(dc_title=["Sea", "Mer"])}),
        (listed("mm:History", CROPPED), listed("mm:History", '<rdf:li event:action="saved"/>')),
        (listed("crs:Masks", MASK.format(1, 2)), listed("crs:Masks", MASK.format(2, 1))),
        ({"xmp": b"<broken>Granny"}, {"xmp": b"<broken>Grandpa"}),
        ({"comment": "Granny, mended in GIMP"}, {"comment": "Grandpa, mended in GIMP"}),
        [{"xmp": xmp(dc_rights="Terms " * 50 + ending)} for ending in ("apply", "expired")],
        (png_chunk(b"mkBF", b"a layer"), png_chunk(b"mkBF", b"another")),
        (iptc(103, b"A"), iptc(103, b"B")),
        (segment(0xEB, b"signed by one"), segment(0xEB, b"signed by another")),
        [segment(0xED, b"Photoshop 3.0\x008BIM\x07\xd0" + path) for path in (b"o", b"x")],
        (png_text("parameters", "a fox"), png_text("parameters", "a dog")),
    ],
)
def test_a_value_that_differs_is_held_by_neither_twin(one, other):
    assert compared(encoded(PHOTO, **one), encoded(PHOTO, **other)) == (Advantage.TAGS,) * 2


@pytest.mark.parametrize(
    ("copy", "keeper"),
    [
        ({"xmp": xmp(exif_FNumber="28/10")}, details(FNumber=2.8)),
        (maker_note(b"50mm f/2", offset=900, gap=0), maker_note(b"50mm f/2")),
        (listed("mm:History", CROPPED), listed("mm:History", CROPPED, MASK.format(1, 2))),
        ({"exif": exif(Software="An editor", XResolution=300, details={"ColorSpace": 1})}, {}),
        (png_text("Software", "An editor"), {"format": "PNG"}),
    ],
)
def test_another_spelling_or_a_note_of_the_saving_is_no_advantage(copy, keeper):
    assert compared(encoded(PHOTO, **copy), encoded(PHOTO, **keeper)).first == NONE


def test_inks_are_more_than_the_colors_that_they_give():
    inks = encoded(PHOTO.convert("CMYK"), "TIFF")
    assert compared(inks, encoded(PHOTO, "TIFF")) == (Advantage.GAMUT, NONE)
    gray, blank = ImageChops.invert(PHOTO.convert("L")), Image.new("L", PHOTO.size)
    mixes = [gray, gray, gray, blank], [blank, blank, blank, gray]
    assert all(compared(*(encoded(Image.merge("CMYK", mix), "TIFF") for mix in mixes)))


def test_one_wide_color_space_does_not_hold_another():
    gray = PHOTO.convert("L").convert("RGB")
    profiles = (spaces.icc_profile(spaces.named(primaries, 13)) for primaries in (9, 12))
    files = [encoded(gray, "PNG", icc_profile=profile) for profile in profiles]
    assert all(Advantage.GAMUT in holds for holds in compared(*files))
