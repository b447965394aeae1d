"""EXIF, through Pillow's TIFF directories. Cameras and editors write all kinds of junk there."""

import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from typing import IO, Any, NamedTuple

from PIL.ExifTags import GPS, GPSTAGS, IFD, TAGS
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import ImageFileDirectory_v2 as Directory

from cbir.images.exif import as_tiff
from cbir.metadata import dates, maker_notes, remarks
from cbir.metadata.dates import Date
from cbir.metadata.facts import Facts, camera_name, decoded
from cbir.records import DateSource

_BIG_TIFF = b"+"
_LONGEST_CAMERA_NAME = 64
# The tags that have a fact of their own.
_NAMED = {
    *("Make", "Model", "DateTimeOriginal", "DateTimeDigitized", "Rating", "Artist", "Copyright"),
    *("ImageDescription", "XPComment", "XPSubject", "XPKeywords", "XPTitle"),
    *("GPSLatitude", "GPSLatitudeRef", "GPSLongitude", "GPSLongitudeRef"),
    *("GPSDateStamp", "GPSTimeStamp"),
}
_TAG_NAMES = TAGS | {0xEA1C: "Padding", 0xEA1D: "OffsetSchema"}  # which Windows adds
_CHARSET_BYTES = 8  # before a user's comment
# Phones keep their own settings in the user's comment, in forms such as "filter: 0; hdr=1".
_SETTINGS = re.compile(r"[=;{]|^\S{24,}$")


class Directories(NamedTuple):
    main: Directory
    details: Directory
    gps: Directory


def directories(tiff: IO[bytes]) -> Directories:
    """The directories of a TIFF structure. Each value is read from `tiff` when it is asked for."""
    main = directory(tiff)
    details, gps = (
        directory(tiff, group, offset) if (offset := value(main, group)) else Directory()
        for group in (IFD.Exif, IFD.GPSInfo)
    )
    return Directories(main, details, gps)


def directory(tiff: IO[bytes], group: int | None = None, offset: int | None = None) -> Directory:
    """The directory at an offset, or else the first one. A broken one is empty."""
    tiff.seek(0)
    header = tiff.read(16)
    if _BIG_TIFF not in header[2:4]:
        header = as_tiff(header[:8])
    with suppress(Exception):  # broken EXIF raises almost anything
        tags = Directory(header, group=group)
        tiff.seek(offset or tags.next)
        tags.load(tiff)
        return tags
    return Directory()


def value(tags: Directory, tag: int) -> Any:
    with suppress(Exception):  # a broken value costs only itself
        return tags.get(tag)
    return None


def facts(found: Directories) -> Facts:
    main, details, gps = found
    original = _date(details, Tag.DateTimeOriginal, "exif")
    original = original or _date(main, Tag.DateTimeOriginal, "exif")
    others = _date(details, Tag.DateTimeDigitized, "created"), _date(main, Tag.DateTime, "saved")
    rating = value(main, Tag.Rating)
    captions = (
        _windows_text(main, Tag.XPComment),
        _text(main, Tag.ImageDescription),
        _windows_text(main, Tag.XPSubject),
        _user_comment(details),
    )
    caption, *more_captions = [text for text in captions if text] or [""]
    return Facts(
        dates=dates.ranked(original, *others, _gps_date(gps)),
        captured=original and _with_fraction(original.time, details),
        camera=camera_name(_name(main, Tag.Make), _name(main, Tag.Model)),
        latitude=_degrees(gps, GPS.GPSLatitude, GPS.GPSLatitudeRef),
        longitude=_degrees(gps, GPS.GPSLongitude, GPS.GPSLongitudeRef),
        keywords=tuple(_windows_text(main, Tag.XPKeywords).split(";")),
        caption=caption,
        title=_windows_text(main, Tag.XPTitle),
        rating=rating if isinstance(rating, int) else None,
        creator=_text(main, Tag.Artist),
        rights=_text(main, Tag.Copyright),
        remarks=chain(more_captions, _remarks(found)),
    )


def _remarks(found: Directories) -> Iterator[Hashable]:
    for tags, names in zip(found, (_TAG_NAMES, _TAG_NAMES, GPSTAGS), strict=True):
        for tag in tags:
            name = names.get(tag, str(tag))
            if name == "MakerNote":
                yield from maker_notes.parts(raw_bytes(tags, tag))
            elif name == "UserComment":
                yield from remarks.of_values(name, [raw_bytes(tags, tag)[_CHARSET_BYTES:]])
            elif name not in _NAMED and remarks.is_of_the_photo(name):
                values = value(tags, tag)
                yield from remarks.of_values(name, values if type(values) is tuple else [values])


def raw_bytes(tags: Directory, tag: int) -> bytes:
    found = value(tags, tag)
    if isinstance(found, tuple) and found:  # Pillow wraps the values of some tags
        found = found[0]
    if isinstance(found, str):
        return found.encode("latin-1", "replace")  # as Pillow decoded it
    return found if isinstance(found, bytes) else b""


def _text(tags: Directory, tag: int) -> str:
    return decoded(raw_bytes(tags, tag)).strip()


def _windows_text(tags: Directory, tag: int) -> str:
    return raw_bytes(tags, tag).decode("utf-16-le", "ignore").partition("\0")[0].strip()


def _name(tags: Directory, tag: int) -> str:
    name = " ".join(_text(tags, tag).split())
    readable = name.isprintable() and re.search("[A-Za-z0-9\u0100-\uffef]", name)
    return name if readable and len(name) <= _LONGEST_CAMERA_NAME else ""


def _user_comment(details: Directory) -> str:
    comment = raw_bytes(details, Tag.UserComment)
    charset, content = comment[:_CHARSET_BYTES], comment[_CHARSET_BYTES:]
    if charset == b"UNICODE\0":
        order = "le" if details.prefix == b"II" else "be"
        text = content.decode(f"utf-16-{order}", "ignore").partition("\0")[0]
    else:
        text = decoded(content) if charset == b"ASCII\0\0\0" else ""
    return "" if _SETTINGS.search(text) else text


def _date(tags: Directory, tag: int, source: DateSource) -> Date | None:
    return dates.parse(_text(tags, tag), source)


def _with_fraction(time: datetime, details: Directory) -> datetime:
    digits = re.match("[0-9]{1,6}", _text(details, Tag.SubsecTimeOriginal))
    return time.replace(microsecond=int(digits[0].ljust(6, "0"))) if digits else time


def _gps_date(gps: Directory) -> Date | None:
    day = _date(gps, GPS.GPSDateStamp, "gps")
    if not day or day.precision != "day":
        return None
    with suppress(TypeError, ValueError, ArithmeticError):
        hour, minute, second = map(int, value(gps, GPS.GPSTimeStamp))
        time = day.time.replace(hour=hour, minute=minute, second=second, tzinfo=UTC)
        return Date(time, "second", "gps")
    return day


def _degrees(gps: Directory, tag: int, side: int) -> float | None:
    parts = value(gps, tag)
    with suppress(TypeError, ValueError, ArithmeticError):
        whole, *fractions = map(float, parts if isinstance(parts, tuple) else [parts])
        # Some receivers write 0/0, which is NaN, for seconds that they do not give.
        degrees = abs(whole) + sum(
            part / 60**place for place, part in enumerate(fractions[:2], 1) if part > 0
        )
        return -degrees if whole < 0 or _text(gps, side).upper()[:1] in ("S", "W") else degrees
    return None
