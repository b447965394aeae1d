"""What EXIF says about showing the pixels. Cameras and editors write all kinds of junk there."""

import warnings
from contextlib import suppress
from dataclasses import dataclass

from PIL import ExifTags, Image
from PIL.ExifTags import Base as Tag

from cbir.images.spaces import ADOBE_RGB, ColorSpace

# Pillow warns about broken metadata without naming the file, and we carry on regardless.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")

ADOBE_RGB_INDEX = "R03"
_ADOBE_RGB, _UNCALIBRATED = 2, 0xFFFF  # values of ColorSpace


@dataclass(frozen=True)
class Tags:
    orientation: int = 1
    space: ColorSpace | None = None  # it counts where the file has no profile


def tags_of(image: Image.Image) -> Tags:
    try:
        exif = image.getexif()
        orientation = exif.get(Tag.Orientation)
    except Exception:  # broken EXIF raises almost anything
        return Tags()
    return Tags(
        orientation=orientation if isinstance(orientation, int) else 1,
        space=ADOBE_RGB if _names_adobe_rgb(exif) else None,
    )


def tags_in(tiff: bytes) -> Tags:
    """The tags of a block of EXIF or of a TIFF file, which are built alike."""
    carrier = Image.Image()
    carrier.info["exif"] = tiff
    return tags_of(carrier)


def as_tiff(header: bytes) -> bytes:
    """The start of a RAW file with TIFF's magic number. Some differ from a TIFF only in that."""
    return (b"II*\0" if header.startswith(b"II") else b"MM\0*") + header[4:]


def _names_adobe_rgb(exif: Image.Exif) -> bool:
    """Cameras embed no profile. They say "uncalibrated", and give the index of DCF's option."""
    with suppress(Exception):  # a broken directory below must not cost us the orientation
        color_space = exif.get_ifd(ExifTags.IFD.Exif).get(Tag.ColorSpace)
        if color_space != _UNCALIBRATED:
            return color_space == _ADOBE_RGB
        index = exif.get_ifd(ExifTags.IFD.Interop)[ExifTags.Interop.InteropIndex]
        return bool(index.startswith(ADOBE_RGB_INDEX))
    return False
