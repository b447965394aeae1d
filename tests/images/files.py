"""Picture files of every kind, made in memory."""

import struct
import sys
import zlib
from importlib import import_module
from io import BytesIO

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import ExifTags, Image, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from tests.pictures import scene
from tests.wine import ON_WINE

pillow_heif.register_heif_opener()

PHOTO = scene(1, (480, 360))
OPTIONS = {
    "JPEG": {"quality": 95},
    "PNG": {},
    "WEBP": {"quality": 95, "method": 0},
    "TIFF": {},
    "AVIF": {"quality": 90, "speed": 10},
    "HEIF": {"quality": 70, "enc_params": {"preset": "ultrafast"}},
    "JXL": {"quality": 95, "effort": 1},
    "GIF": {},
    "BMP": {},
}
WITH_METADATA = list(OPTIONS)[:-2]


def need_jxl():
    """Importing the plugin also lets Pillow write the format."""
    if ON_WINE:
        pytest.skip("the JPEG XL decoder needs bcryptprimitives.dll, which Wine 8 lacks")
    if sys.version_info >= (3, 15):
        pytest.importorskip("pillow_jxl")
    import_module("pillow_jxl")


def encoded(image, format, **options):
    if format == "JXL":
        need_jxl()
    buffer = BytesIO()
    image.save(buffer, format, **OPTIONS.get(format, {}) | options)
    return buffer.getvalue()


def exif(details=None, **tags):
    block = Image.Exif()
    block.update({Tag[name]: value for name, value in tags.items()})
    if details:
        block[ExifTags.IFD.Exif] = {Tag[name]: value for name, value in details.items()}
    return block.tobytes()


def difference(image, expected=PHOTO):
    """In levels of 255, on average."""
    expected = expected.convert("RGB").resize(image.size, Image.Resampling.HAMMING)
    return np.abs(np.asarray(image, dtype=int) - np.asarray(expected)).mean()


def likeness(image, expected=PHOTO):
    """Of the shapes alone, up to 1, since a RAW developer chooses its own tones."""
    shapes = [np.ravel(each.convert("L").resize((32, 32))) for each in (image, expected)]
    return np.corrcoef(shapes)[0, 1]


def dng(image, orientation=1):
    """A RAW file: the picture as an RGGB sensor would have seen it."""
    light = (np.asarray(image) / 255) ** 2.2 * 65535
    rows, columns = np.indices(light.shape[:2])
    sensor = light[rows, columns, rows % 2 + columns % 2].astype("<u2").tobytes()
    directory = TiffImagePlugin.ImageFileDirectory_v2()
    for tag, kind, value in [
        (Tag.ImageWidth, 4, image.width),
        (Tag.ImageLength, 4, image.height),
        (Tag.BitsPerSample, 3, 16),
        (Tag.Compression, 3, 1),
        (Tag.PhotometricInterpretation, 3, 32803),
        (Tag.Make, 2, "Acme"),
        (Tag.Model, 2, "Mosaic"),
        (Tag.StripOffsets, 4, 0),
        (Tag.Orientation, 3, orientation),
        (Tag.StripByteCounts, 4, len(sensor)),
        (Tag.DateTime, 2, "2019:04:05 06:07:08"),
        (Tag.CFARepeatPatternDim, 3, (2, 2)),
        (33422, 1, b"\0\1\1\2"),  # the pattern
        (Tag.DNGVersion, 1, b"\1\4\0\0"),
    ]:
        directory.tagtype[tag] = kind
        directory[tag] = value
    return b"II*\0" + struct.pack("<I", 8) + directory.tobytes(8) + sensor


def with_chunk(png, kind, content, at=33, length=None, checksum=None):
    """A PNG with one more chunk, by default after its header."""
    length = len(content) if length is None else length
    checksum = zlib.crc32(kind + content) if checksum is None else checksum
    return png[:at] + length.to_bytes(4) + kind + content + checksum.to_bytes(4) + png[at:]


def with_segment(jpeg, marker, content):
    return jpeg[:2] + struct.pack(">BBH", 0xFF, marker, len(content) + 2) + content + jpeg[2:]


def box(kind, content):
    return (len(content) + 8).to_bytes(4) + kind + content


def tiff(*pages, **options):
    """A TIFF of these arrays, each of which may come with options of its own."""
    buffer = BytesIO()
    with tifffile.TiffWriter(buffer, byteorder=options.pop("byteorder", None)) as writer:
        for page in pages:
            samples, own = page if isinstance(page, tuple) else (page, {})
            writer.write(samples, metadata=None, **options | own)
    return buffer.getvalue()


def light_of(image):
    """Linear sRGB, with white at 1."""
    levels = np.asarray(image) / 255
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def of_levels(levels):
    return Image.fromarray((levels * 255).round().astype(np.uint8))


def adobe_exif(color_space=0xFFFF, index="R03"):
    block = Image.Exif()
    block[ExifTags.IFD.Exif] = {Tag.ColorSpace: color_space, ExifTags.IFD.Interop: {1: index}}
    return block.tobytes()
