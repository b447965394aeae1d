"""Which reader this is, so that a library knows what to read again after an upgrade."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from io import BufferedReader
from typing import IO

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from cbir.images import chunks, exif, files, formats, spaces
from cbir.images.items import Items
from cbir.paths import AnyPath

# Raise it when any file comes to give another picture, or a picture where it gave none.
VERSION = 2

_DECODERS = ("imagecodecs", "pillow", "pillow-heif", "pillow-jxl-plugin", "rawpy", "tifffile")
_HEAD_BYTES = 1 << 18  # of a PNG or RAW file: its color space is named well before


@cache
def reader_version() -> str:
    """A text that changes with `VERSION`, and when a decoder is installed, removed or upgraded."""
    from importlib import metadata

    versions = [f"cbir {VERSION}"]
    for name in _DECODERS:
        with suppress(metadata.PackageNotFoundError):
            versions.append(f"{name} {metadata.version(name)}")
    return ", ".join(versions)


def reads_differently(format: str, damaged: bool, path: AnyPath) -> bool:
    """Whether a photo that version 1 stored with this format and flag may now come out otherwise.

    It reads only the file's header, and errs toward yes. Raises `OSError` if it cannot be read.
    """
    if damaged or format in ("JXL", "TIFF"):  # these have new decoders
        return True
    if format not in _CHANGES:
        return False
    with files.regular_file(path) as (file, _):
        try:
            return _CHANGES[format](BufferedReader(file))
        except Exception:  # a broken header raises almost anything
            return True


def _jpeg_changes(file: IO[bytes]) -> bool:
    image = JpegImageFile(file)
    return _has_new_colors(image.info.get("icc_profile"), exif.tags_of(image))


def _png_changes(file: IO[bytes]) -> bool:
    png = chunks.Png(file.read(_HEAD_BYTES))
    image = Image.Image()
    image.info.update(png.metadata())
    profile = png.profile()
    named = isinstance(profile, spaces.ColorSpace) and profile != spaces.SRGB
    return named or _has_new_colors(profile, exif.tags_of(image))


def _webp_changes(file: IO[bytes]) -> bool:
    from PIL.WebPImagePlugin import WebPImageFile

    image = WebPImageFile(file)
    return _has_new_colors(image.info.get("icc_profile"), exif.tags_of(image))


def _heif_changes(file: IO[bytes]) -> bool:
    """Version 1 took the first gamut that any item named, and no curve."""
    items = Items(file)
    profile = items.profile()
    if isinstance(profile, bytes):
        return spaces.hdr_space(profile) is not None
    return bool(items.all_named_spaces() - {spaces.SRGB})


def _raw_changes(file: IO[bytes]) -> bool:
    """Some TIFFs were taken for RAW, and a preview can be in Adobe RGB."""
    from cbir.images import tiff

    head = file.read(_HEAD_BYTES)
    file.seek(0)
    is_tiff = formats.identify(head) == "TIFF" and not tiff.may_be_raw(file)
    return is_tiff or exif.ADOBE_RGB_INDEX.encode() + b"\0" in head


def _has_new_colors(profile: spaces.Profile, tags: exif.Tags) -> bool:
    return (spaces.hdr_space(profile) if profile else tags.space) is not None


_CHANGES: dict[str, Callable[[IO[bytes]], bool]] = {
    "AVIF": _heif_changes,
    "HEIF": _heif_changes,
    "JPEG": _jpeg_changes,
    "MPO": _jpeg_changes,
    "PNG": _png_changes,
    "RAW": _raw_changes,
    "WEBP": _webp_changes,
}
