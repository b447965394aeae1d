"""Full-size JPEGs that any print shop takes: upright, 8-bit sRGB, and with their date."""

from datetime import datetime
from io import BytesIO

from PIL import Image, ImageCms
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from cbir.images import jpeg
from cbir.images.decoding import decode

_LONGEST_SIDE = 65_500  # that libjpeg can write
_QUALITY = 95
_SRGB = 1  # EXIF's number for it


def is_plain_jpeg(data: bytes) -> bool:
    """Whether a file is such a JPEG already, but perhaps for its date."""
    picture = decode(data)
    return (
        (picture.format, picture.bits, picture.orientation) == ("JPEG", 8, 1)
        and not (picture.wide_gamut or picture.compound)
        and jpeg.open_header(data)[0].mode == "RGB"
    )


def full_jpeg(data: bytes, taken: datetime | None) -> bytes:
    exif = Image.Exif()
    exif[Tag.Orientation] = 1
    details = exif.get_ifd(IFD.Exif)
    details[Tag.ColorSpace] = _SRGB
    if taken:
        details[Tag.DateTimeOriginal] = exif[Tag.DateTime] = f"{taken:%Y:%m:%d %H:%M:%S}"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    buffer = BytesIO()
    decode(data, _LONGEST_SIDE).image.save(
        buffer, "JPEG", quality=_QUALITY, subsampling="4:4:4", exif=exif, icc_profile=profile
    )
    return buffer.getvalue()
