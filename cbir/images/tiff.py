"""TIFF, and telling it from the camera RAW files that are built like it.

tifffile reads gray, RGB and CMYK samples of any type, order and number. Pillow reads the older
kinds: fax, palette, YCbCr and Lab.
"""

import logging
from dataclasses import replace
from io import BytesIO
from itertools import islice
from typing import IO

import numpy as np
from PIL import Image, ImageChops
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TIFF, TiffFile, TiffPage

from cbir.images import color, common, exif, limits
from cbir.images.damage import Damaged
from cbir.images.picture import Decoded

# tifffile logs what it finds odd without naming the file, and we carry on regardless.
logging.getLogger("tifffile").addHandler(logging.NullHandler())

_MOST_PAGES = 1000
_PHOTOSHOP_LAYERS = 37724
_CR2 = b"CR\2"  # after the TIFF header
_SENSOR_DATA = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
_MODES = {
    PHOTOMETRIC.MINISWHITE: "L",
    PHOTOMETRIC.MINISBLACK: "L",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.SEPARATED: "CMYK",
}
_ALPHA_BANDS = {EXTRASAMPLE.ASSOCALPHA: "a", EXTRASAMPLE.UNASSALPHA: "A"}
_LOSSY = ("JPEG", "JP2000", "WEBP")  # as the names of compressions hold them
_IMAGE_BYTES = 8  # a pixel, for the 8-bit image and one copy


def decode(data: bytes, side: int) -> Decoded:
    if not may_be_raw(BytesIO(data)):
        return _decode(data)
    from cbir.images import raw

    if raw.is_known(data):
        return raw.decode(data, side)
    # From a camera that LibRaw does not know: a preview, with the sensor's data behind it.
    return replace(_decode(data), compound=True)


def may_be_raw(file: IO[bytes]) -> bool:
    """Most RAW files pose as a TIFF of a preview, while LibRaw takes some real TIFFs for RAW.

    One that does not name its sensor data still keeps most of its bytes outside any plain page.
    """
    try:
        return file.read(12)[8:].startswith(_CR2) or _hides_sensor_data(TiffFile(file, offset=0))
    except Exception:  # cameras bend the format in ways that raise almost anything
        return True


def _hides_sensor_data(tiff: TiffFile) -> bool:
    first, pages = tiff.pages.first, _pages(tiff)
    plain = [page for page in pages if _is_plain(page)]
    named = Tag.DNGVersion in first.tags or any(page.photometric in _SENSOR_DATA for page in pages)
    if named or not plain:
        return True
    if Tag.Make not in first.tags or any(page.bitspersample > 8 for page in plain):
        return False  # no preview is that deep
    in_pages = sum(sum(page.databytecounts) for page in plain)
    in_tags = sum(tag.valuebytecount for tag in first.tags.values())  # such as an editor's layers
    return bool(in_pages + in_tags < tiff.filehandle.size / 2)


def _pages(tiff: TiffFile) -> list[TiffPage]:
    """The pages, and after them those that hang from the first."""
    hanging = tiff.pages.first.pages or ()
    return [page.aspage() for pages in (tiff.pages, hanging) for page in islice(pages, _MOST_PAGES)]


def _is_plain(page: TiffPage) -> bool:
    """Whether a page is surely a picture. Below the first, cameras keep sensor data as gray."""
    readable = page.compression in TIFF.DECOMPRESSORS and Tag.PhotometricInterpretation in page.tags
    return readable and (not page.is_subifd or page.photometric == PHOTOMETRIC.RGB)


def _decode(data: bytes) -> Decoded:
    tiff = TiffFile(BytesIO(data))
    first, pages = tiff.pages.first, _pages(tiff)
    # Scanners put a thumbnail first.
    pictures = [page for page in pages if _is_plain(page) and not page.is_reduced] or [first]
    page = pictures[0]
    try:
        decoded = _of_samples(page, data) if _has_samples(page) else _by_pillow(page, data)
    except (OSError, RuntimeError, ValueError) as error:
        if np.add(page.dataoffsets, page.databytecounts).max() > len(data):
            raise Damaged from error
        raise
    compression = getattr(page.compression, "name", "")
    return replace(
        decoded,
        bits=max(8, page.bitspersample),
        lossless=not any(name in compression for name in _LOSSY),
        compound=decoded.compound or len(pictures) > 1 or _PHOTOSHOP_LAYERS in first.tags,
    )


def _has_samples(page: TiffPage) -> bool:
    is_jpeg = page.compression in (COMPRESSION.OJPEG, COMPRESSION.JPEG)
    return page.is_subifd or (page.photometric in _MODES and page.bitspersample > 1 and not is_jpeg)


def _of_samples(page: TiffPage, data: bytes) -> Decoded:
    size = page.imagewidth, page.imagelength
    # A page in one strip is held twice while it is unpacked.
    held = page.nbytes * (2 if len(page.dataoffsets) == 1 else 1)
    limits.admit_pixels(size, len(data) + held + _IMAGE_BYTES * size[0] * size[1])
    # Its axes are planes, depth, rows, columns and channels. There is one plane or one channel.
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
    samples = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
    mode = _MODES[PHOTOMETRIC(page.photometric)]
    # Other extra channels are an editor's masks, or a scanner's infrared.
    if mode != "CMYK" and samples.shape[2] > len(mode) and page.extrasamples:
        mode += _ALPHA_BANDS.get(EXTRASAMPLE(page.extrasamples[0]), "")
    icc = page.iccprofile or page.parent.pages.first.iccprofile
    image, profile = color.from_samples(samples[..., : len(mode)], mode, page.bitspersample, icc)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        gray, *alpha = image.split()
        image = Image.merge(mode, [ImageChops.invert(gray), *alpha])
    compound = samples.shape[2] > len(mode)
    return Decoded(image, size, exif.tags_in(data), profile, format="TIFF", compound=compound)


def _by_pillow(page: TiffPage, data: bytes) -> Decoded:
    image = TiffImageFile(BytesIO(data))
    image.seek(page.index)
    tags = exif.tags_of(image)  # loading turns it upright, and takes away its orientation
    return replace(common.load(image, data), tags=tags, turned=True)
