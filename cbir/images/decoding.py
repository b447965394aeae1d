"""Choosing the decoder. Each is imported when its first file comes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pkgutil import resolve_name

from PIL import Image, ImageFile

from cbir.errors import BadPicture, CannotReadNow, CbirError
from cbir.images import damage, files, formats, limits
from cbir.images.picture import SIDE, Decoded, Picture, of_image

_DECODERS = {
    "AVIF": "common:avif",
    "BMP": "common:bmp",
    "GIF": "common:gif",
    "HEIF": "heif:decode",
    "JPEG": "jpeg:decode",
    "JXL": "jxl:decode",
    "PNG": "common:png",
    "RAW": "raw:decode",
    "TIFF": "tiff:decode",
    "WEBP": "common:webp",
}


def decode(data: bytes, side: int = SIDE) -> Picture:
    """The picture in a file's bytes, reduced to `side`. Raises `BadPicture` with the reason."""
    return next(decode_at(data, side))


def decode_at(data: bytes, side: int, *larger: int) -> Iterator[Picture]:
    """That picture, and then at larger sides too if all its pixels had to be decoded anyway."""
    limits.admit_file(len(data))
    if not data:
        raise BadPicture("The file is empty. Restore it from a backup, or delete it.")
    format = formats.identify(data)
    if format is None:
        raise BadPicture(
            "This is not a picture in a format that cbir reads. Use JPEG, PNG, WebP, GIF, TIFF, "
            "BMP, AVIF, HEIC, JPEG XL or camera RAW."
        )
    limits.relax_pillow()
    try:
        decoded = _decode_as(format, data, side)
        yield decoded.normalized(side)
        if decoded.image.size == decoded.size:
            yield from map(decoded.normalized, larger)
    except CbirError:
        raise
    except Exception as error:  # decoders raise almost anything
        raise _explained(error, format, data) from error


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
        return of_image(image, image.format or "").normalized(side)
    except (OSError, ValueError) as error:
        raise BadPicture("The image is closed or damaged. Give its file instead.") from error


def _decode_as(format: str, data: bytes, side: int) -> Decoded:
    decoded: Decoded = resolve_name(f"cbir.images.{_DECODERS[format]}")(data, side)
    return decoded


def _explained(error: Exception, format: str, data: bytes) -> BadPicture:
    """Whose fault a failure is. A decoder's word is no proof that the file is damaged."""
    if isinstance(error, MemoryError):
        return limits.short_of_memory()
    if isinstance(error, Image.DecompressionBombError | Image.DecompressionBombWarning):
        return limits.too_many_pixels()
    if isinstance(error, ImportError):
        return CannotReadNow(
            f"The decoder for this {format} file cannot be loaded ({error}). "
            "Install it beside cbir."
        )
    if isinstance(error, damage.Damaged) or damage.is_evident(format, data):
        return BadPicture(
            f"This {format} file is damaged: a part of it is missing or has changed. "
            "Restore it from a backup."
        )
    return BadPicture(
        f"cbir cannot decode this {format} file. If a photo editor opens it, save it again "
        "from there; if not, restore it from a backup."
    )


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
