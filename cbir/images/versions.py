"""Which reader this is, so that a library knows what to read again after an upgrade."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from io import BufferedReader
from typing import IO

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from cbir.images import chunks, color, exif, files, formats, spaces
from cbir.images.items import Items
from cbir.paths import AnyPath

# Raise it when any file comes to give another picture, or a picture where it gave none.
VERSION = 2

_DECODERS = ("imagecodecs", "pillow", "pillow-heif", "pillow-jxl-plugin", "rawpy", "tifffile")
_KNOWN_TO_VERSION_1 = {spaces.named(primaries, transfer=13) for primaries in (1, 9, 12)}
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
    if damaged or format == "JXL":  # a rare format, in which too much has changed to list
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
    own = profile or spaces.SRGB
    return own not in _KNOWN_TO_VERSION_1 or bool(items.all_named_spaces() - {own})


def _tiff_changes(file: IO[bytes]) -> bool:
    """All may have but the usual kind: whole pixels of 8 or 16 bits, on the first page."""
    from PIL.TiffImagePlugin import TiffImageFile
    from tifffile import TiffFile

    page = TiffFile(file).pages.first
    if page.is_reduced or page.extrasamples or page.dtype not in (bool, "u1", "u2"):
        return True
    icc, mode = page.iccprofile, "L" if page.samplesperpixel == 1 else "RGB"
    if page.dtype == "u2" and (page.shaped[0] > 1 or (icc and color.linear_space(icc, mode))):
        return True
    file.seek(0)
    return _has_new_colors(icc, exif.tags_of(TiffImageFile(file)))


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
    "TIFF": _tiff_changes,
    "WEBP": _webp_changes,
}
