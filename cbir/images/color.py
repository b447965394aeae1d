"""From any mode, depth and color profile to 8-bit sRGB."""

import re
import struct
from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageChops
from PIL.ExifTags import Base as Tag

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_WHITE_IS_ZERO = 0
_STRIP_PIXELS = 1 << 20
_HEADER_BYTES = 1 << 16
_NAMED_PRIMARIES = re.compile(rb"colrnclx\0(.)", re.DOTALL)
# Red, green and blue in XYZ under D50, by their code in ITU-T H.273: BT.2020 and Display P3.
_WIDE_GAMUTS = {
    b"\x09": ((0.6735, 0.2790, -0.0019), (0.1657, 0.6753, 0.0300), (0.1250, 0.0456, 0.7969)),
    b"\x0c": ((0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)),
}


def resizable(image: Image.Image) -> Image.Image:
    """The picture in an 8-bit mode whose pixels can be averaged: L, RGB, CMYK, LAB, La or RGBa."""
    if image.mode.startswith(("I", "F")):
        return _eight_bit_gray(image)
    gray = image.mode in ("1", "L", "LA")
    if image.has_transparency_data:
        return _in_mode(image, "LA" if gray else "RGBA").convert("La" if gray else "RGBa")
    if image.mode in ("CMYK", "LAB"):
        return image
    return _in_mode(image, "L" if gray else "RGB")


def to_srgb(image: Image.Image, profile: object) -> tuple[Image.Image, Image.Image | None]:
    """A `resizable` picture converted by its ICC profile and laid on white, and its opacity.

    Without a usable profile the colors are taken to be sRGB already.
    """
    alpha = None
    if image.mode in ("La", "RGBa"):
        alpha = image.getchannel("a")
        image = image.convert(image.mode.upper()).convert(image.mode.removesuffix("a"))
    transform = _transform(profile, image.mode) if isinstance(profile, bytes) else None
    image = transform.apply(image) if transform else _in_mode(image, "RGB")
    if alpha is None or alpha.getextrema() == (255, 255):
        return image, None
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha), alpha


def named_profile(data: bytes) -> bytes | None:
    """The profile for a HEIF or AVIF file that only names a wide gamut, in its `colr` box."""
    named = _NAMED_PRIMARIES.search(data, 0, _HEADER_BYTES)
    colorants = _WIDE_GAMUTS.get(named[1]) if named else None
    return _matrix_profile(colorants) if colorants else None


@lru_cache
def _matrix_profile(colorants: tuple[tuple[float, float, float], ...]) -> bytes:
    """The sRGB profile with other primaries."""
    from PIL import ImageCms

    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, xyz in zip((b"rXYZ", b"gXYZ", b"bXYZ"), colorants, strict=True):
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(part * 65536) for part in xyz))
    return bytes(profile)


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)  # which would copy it


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """The conversion to sRGB, or None if the profile is broken or would change nothing."""
    from PIL import ImageCms

    try:
        transform = ImageCms.buildTransform(
            BytesIO(profile),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # its one-pixel cache is not safe between threads
        )
    except ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        # Most profiles are one of the many spellings of sRGB, and applying one costs a millisecond.
        probe = np.mgrid[:256:15, :256:15, :256:15].T.reshape(1, -1, 3)
        moved = np.asarray(transform.apply(Image.fromarray(probe.astype(np.uint8))))
        if np.abs(moved - probe).max() <= 1:
            return None
    return transform


def _eight_bit_gray(image: Image.Image) -> Image.Image:
    """Scale deep gray levels; Pillow's own conversion clips them, which turns a scan white."""
    white = _white_level(image)
    transparent = image.info.get("transparency")
    gray = Image.new("L", image.size)
    rows = max(1, _STRIP_PIXELS // image.width)
    for top in range(0, image.height, rows):
        strip = np.asarray(image.crop((0, top, image.width, min(top + rows, image.height))))
        levels = np.nan_to_num(strip * np.float32(255 / white)).clip(0, 255).round()
        if transparent is not None:
            levels[strip == transparent] = 255
        gray.paste(Image.fromarray(levels.astype(np.uint8)), (0, top))
    negative = getattr(image, "tag_v2", {}).get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO
    return ImageChops.invert(gray) if negative else gray


def _white_level(image: Image.Image) -> float:
    if image.mode.startswith("I;16"):
        bits: int = getattr(image, "tag_v2", {}).get(Tag.BitsPerSample, (16,))[0]
        return float(2**bits - 1)
    # Floats and 32-bit integers state no range. Highlights in floats may pass 1.
    brightest = image.getextrema()[1]
    assert not isinstance(brightest, tuple)
    if image.mode == "F" and brightest < 16:
        return 1
    return next((white for white in (255, 65535) if brightest <= white), brightest)
