"""From any mode, depth and color profile to 8-bit sRGB."""

from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_BITS_PER_SAMPLE = 258  # a TIFF tag
_STRIP_PIXELS = 1 << 20


def resizable(image: Image.Image) -> Image.Image:
    """The picture in an 8-bit mode whose pixels can be averaged: L, RGB, CMYK, LAB, LA or RGBA."""
    if image.mode.startswith(("I", "F")):
        return _eight_bit_gray(image)
    gray = image.mode in ("1", "L", "LA")
    if image.has_transparency_data:
        mode = "LA" if gray else "RGBA"
    elif image.mode in ("CMYK", "LAB"):
        mode = image.mode
    else:
        mode = "L" if gray else "RGB"
    return image if image.mode == mode else image.convert(mode)


def to_srgb(image: Image.Image, profile: object) -> Image.Image:
    """Convert a `resizable` picture by its ICC profile, and lay it on white if it is transparent.

    Without a usable profile the colors are taken to be sRGB already.
    """
    if image.mode in ("LA", "RGBA"):
        colors = to_srgb(image.convert(image.mode.removesuffix("A")), profile)
        white = Image.new("RGB", image.size, "white")
        return Image.composite(colors, white, image.getchannel("A"))
    if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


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
    return gray


def _white_level(image: Image.Image) -> float:
    if image.mode.startswith("I;16"):
        bits: int = getattr(image, "tag_v2", {}).get(_BITS_PER_SAMPLE, (16,))[0]
        return float(2**bits - 1)
    # Floats and 32-bit integers state no range. Highlights in floats may pass 1.
    brightest = image.getextrema()[1]
    assert not isinstance(brightest, tuple)
    if image.mode == "F" and brightest < 16:
        return 1
    return next((white for white in (255, 65535) if brightest <= white), brightest)
