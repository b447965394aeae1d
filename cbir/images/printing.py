"""Full-size JPEGs that any print shop takes: upright, 8-bit sRGB, and with only their date."""

from datetime import datetime
from io import BytesIO

from PIL import Image
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from cbir.images import endings, jpeg, spaces
from cbir.images.decoding import decode
from cbir.images.segments import APP0, APP1, APP2, APP14, APPS, COMMENT, segment, segments

_LONGEST_SIDE = 65_500  # that libjpeg can write
_QUALITY = 95
_SRGB = 1  # EXIF's number for it
_ONLY_PROFILE = b"ICC_PROFILE\0\1\1"  # part 1 of 1
_JFIF_BYTES, _NO_THUMBNAIL = 12, b"\0\0"  # its header, and the width and height that follow it


def for_printing(data: bytes, taken: datetime | None) -> bytes:
    """A JPEG that is fit already keeps its very pixels. No file keeps its position or its tags."""
    if not _is_fit(data):
        image, file = decode(data, _LONGEST_SIDE).image, BytesIO()
        image.save(file, "JPEG", quality=_QUALITY, subsampling="4:4:4")
        data = file.getvalue()
    file = BytesIO(data)
    coding, tables = [], []
    for marker, size in segments(file):
        content = file.read(size)
        if marker not in APPS and marker != COMMENT:
            tables.append(segment(marker, content))
        elif (marker, content[:5]) == (APP0, b"JFIF\0"):  # these two say how the colors are coded
            coding.append(segment(marker, content[:_JFIF_BYTES] + _NO_THUMBNAIL))
        elif (marker, content[:5]) == (APP14, b"Adobe"):
            coding.append(segment(marker, content))
    own = segment(APP1, _exif(taken)), segment(APP2, _ONLY_PROFILE + spaces.srgb_profile())
    return b"".join([data[:2], *coding, *own, *tables, endings.coded_pixels(data)])


def _is_fit(data: bytes) -> bool:
    picture = decode(data)
    return (
        (picture.format, picture.orientation, picture.wide_gamut) == ("JPEG", 1, False)
        and jpeg.open_header(data)[0].mode == "RGB"
        and jpeg.ends_cleanly(data)
    )


def _exif(taken: datetime | None) -> bytes:
    exif = Image.Exif()
    exif[Tag.Orientation] = 1
    details = exif.get_ifd(IFD.Exif)
    details[Tag.ColorSpace] = _SRGB
    if taken:
        details[Tag.DateTimeOriginal] = exif[Tag.DateTime] = f"{taken:%Y:%m:%d %H:%M:%S}"
    return exif.tobytes()
