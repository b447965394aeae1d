"""Choosing the decoder. All but JPEG's are imported when their first file comes."""

import os
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from io import BytesIO

from PIL import Image, ImageFile

from cbir.errors import BadPicture, CbirError, NoDecoder
from cbir.images import exif, files, formats, jpeg, limits
from cbir.images.picture import SIDE, Decoded, Picture


def decode(data: bytes, side: int = SIDE) -> Picture:
    """The picture in a file's bytes, reduced to `side`. Raises `BadPicture` with the reason."""
    limits.admit_file(len(data))
    if not data:
        raise BadPicture("The file is empty. Restore it from a backup, or delete it.")
    format = formats.identify(data)
    if format is None:
        raise BadPicture(
            "This is not a picture in a format that cbir reads. Use JPEG, PNG, WebP, GIF, TIFF, "
            "BMP, AVIF, HEIC, JPEG XL or camera RAW."
        )
    try:
        return _decode_as(format, data, side).normalized(side)
    except (CbirError, ImportError):
        raise
    except MemoryError as error:
        raise BadPicture("There is not enough memory to read it. Save a smaller copy.") from error
    except Exception as error:  # decoders raise almost anything
        raise BadPicture(
            f"This {format} file is damaged, or of a kind that cannot be read. "
            "Restore it from a backup, or save it again from a photo editor."
        ) from error


def from_pillow(image: Image.Image, side: int = SIDE) -> Picture:
    """The picture that an image's file gives or, if it has none or was edited, its pixels give."""
    limits.admit_pixels(image.size, memory=0)
    if 0 in image.size:
        raise BadPicture("The image has no pixels. Give one that is at least 1×1.")
    with suppress(BadPicture, OSError, SyntaxError, ValueError):
        if data := _unedited_file(image):
            return decode(data, side)
    try:
        image.load()
        tags = exif.tags_of(image)
        return Decoded(image, image.size, image.format or "", tags).normalized(side)
    except (OSError, ValueError) as error:
        raise BadPicture("The image is closed or damaged. Give its file instead.") from error


def _decode_as(format: str, data: bytes, side: int) -> Decoded:
    if format == "JPEG":
        return jpeg.decode(data, side)
    if format == "HEIF":
        from cbir.images import heif

        return heif.decode(data, side)
    if format == "JXL":
        if not find_spec("pillow_jxl"):
            raise NoDecoder("Reading JPEG XL needs pillow-jxl-plugin. Install it beside cbir.")
        from cbir.images import jxl

        return jxl.decode(data, side)
    from cbir.images import common

    if format == "RAW" or (format == "TIFF" and common.may_be_raw(data)):
        from cbir.images import raw

        if format == "RAW" or raw.is_known(data):
            return raw.decode(data, side)
        # From a camera that LibRaw does not know: a preview, with the sensor's data behind it.
        return replace(common.decode(format, data), compound=True)
    return common.decode(format, data)


def _unedited_file(image: Image.Image) -> bytes | None:
    """The bytes that an image was opened from, if it still shows just what they hold."""
    if not isinstance(image, ImageFile.ImageFile) or image.tell():
        return None
    if image.fp:
        position = image.fp.tell()
        image.fp.seek(0)
        data = image.fp.read(limits.MAX_BYTES + 1)
        image.fp.seek(position)
    elif image.filename:
        data = files.read(os.fsdecode(image.filename))
    else:
        return None
    if image.tile:  # not loaded yet
        return data
    return data if _same_pixels(type(image)(BytesIO(data)), image) else None


def _same_pixels(fresh: Image.Image, image: Image.Image) -> bool:
    return (
        (fresh.size, fresh.mode) == (image.size, image.mode)
        and fresh.tobytes() == image.tobytes()
        and fresh.getpalette() == image.getpalette()
    )
