"""What we take from EXIF. Cameras and editors write all kinds of junk there."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from PIL import ExifTags, Image
from PIL.ExifTags import Base as Tag

from cbir.images.spaces import ADOBE_RGB, ColorSpace

# Pillow warns about broken metadata without naming the file, and we carry on regardless.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")

_DATE = re.compile(r"(\d{4})[-:/.](\d\d)[-:/.](\d\d)(?:[ T](\d\d)[:.](\d\d)(?:[:.](\d\d))?)?")
_YEARS = range(1826, 2100)  # from the first photograph
_LONGEST_NAME = 64
_ADOBE_RGB, _UNCALIBRATED = 2, 0xFFFF  # values of ColorSpace
ADOBE_RGB_INDEX = "R03"


@dataclass(frozen=True)
class Tags:
    orientation: int = 1
    taken: datetime | None = None
    camera: str | None = None
    space: ColorSpace | None = None  # it counts where the file has no profile


def tags_of(image: Image.Image) -> Tags:
    try:
        return _parse(image.getexif())
    except Exception:  # broken EXIF raises almost anything
        return Tags()


def tags_in(tiff: bytes) -> Tags:
    """The tags of a block of EXIF or of a TIFF file, which are built alike."""
    carrier = Image.Image()
    carrier.info["exif"] = tiff
    return tags_of(carrier)


def _parse(exif: Image.Exif) -> Tags:
    details = {}
    with suppress(Exception):  # a broken second directory must not cost us the orientation
        details = exif.get_ifd(ExifTags.IFD.Exif)
    dates = (
        details.get(Tag.DateTimeOriginal),
        exif.get(Tag.DateTimeOriginal),
        details.get(Tag.DateTimeDigitized),
        exif.get(Tag.DateTime),
    )
    orientation = exif.get(Tag.Orientation)
    return Tags(
        orientation=orientation if isinstance(orientation, int) else 1,
        taken=next(filter(None, map(_date, dates)), None),
        camera=_camera(_text(exif.get(Tag.Make)), _text(exif.get(Tag.Model))),
        space=ADOBE_RGB if _names_adobe_rgb(exif, details.get(Tag.ColorSpace)) else None,
    )


def _names_adobe_rgb(exif: Image.Exif, color_space: object) -> bool:
    """Cameras embed no profile. They say "uncalibrated", and give the index of DCF's option."""
    with suppress(Exception):  # the third directory is missing or broken
        if color_space == _UNCALIBRATED:
            index = exif.get_ifd(ExifTags.IFD.Interop)[ExifTags.Interop.InteropIndex]
            return bool(index.startswith(ADOBE_RGB_INDEX))
    return color_space == _ADOBE_RGB


def _text(value: object) -> str:
    if isinstance(value, bytes):
        value = value.decode("latin-1")
    if not isinstance(value, str):
        return ""
    text = value.partition("\0")[0]
    with suppress(UnicodeError):  # Pillow reads as Latin-1 what phones write as UTF-8
        text = text.encode("latin-1").decode()
    text = " ".join(text.split())
    readable = text.isprintable() and re.search("[A-Za-z0-9\u0100-\uffef]", text)
    return text if readable and len(text) <= _LONGEST_NAME else ""


def _date(value: object) -> datetime | None:
    match = _DATE.match(_text(value))
    if not match or int(match[1]) not in _YEARS:
        return None
    year, month, day, hour, minute, second = map(int, match.groups("0"))
    try:
        return datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None


def _camera(make: str, model: str) -> str | None:
    """One name: "NIKON CORPORATION" and "NIKON D90" make "NIKON D90"."""
    if set(make.lower().split()) & set(model.lower().split()[:1]):
        return model
    return f"{make} {model}".strip() or None
