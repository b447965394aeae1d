"""From any mode and color profile to 8-bit sRGB."""

from collections.abc import Callable
from functools import lru_cache, partial
from io import BytesIO

import numpy as np
from PIL import Image

from cbir.images import hdr, samples, spaces
from cbir.images.spaces import ColorSpace, Profile

Conversion = Callable[[Image.Image], Image.Image]

_GAMMA = 2.2  # for linear samples, whose shadows would fall between the lowest of 256 levels
_LINEAR_MIDDLE = 188  # in sRGB: half the light of white


def resizable(image: Image.Image) -> Image.Image:
    """The picture in an 8-bit mode whose pixels can be averaged: L, RGB, CMYK, LAB, La or RGBa."""
    if image.mode.startswith(("I", "F")):
        return _eight_bit_gray(image)
    if image.mode in ("CMYK", "LAB", "La", "RGBa"):
        return image
    gray = image.mode in ("1", "L", "LA")
    if image.has_transparency_data:
        return _in_mode(image, "LA" if gray else "RGBA").convert("La" if gray else "RGBa")
    return _in_mode(image, "L" if gray else "RGB")


def from_samples(
    pixels: np.ndarray, mode: str, bits: int, icc: bytes | None
) -> tuple[Image.Image, Profile]:
    """An 8-bit image of an array (rows, columns, channels), and the profile that then fits it."""
    white = samples.white_level(pixels, bits)
    if (
        bits > 8
        and icc
        and mode in ("L", "LA", "RGB", "RGBA")
        and (linear := linear_space(icc, mode))
    ):
        white = 1 if pixels.dtype.kind == "f" else white  # however bright its highlights are
        return samples.to_image(pixels, mode, white, _GAMMA), linear._replace(curve=_GAMMA)
    return samples.to_image(pixels, mode, white), icc


def conversion(profile: Profile, mode: str) -> Conversion | None:
    """What brings a `resizable` picture to sRGB; None if it is there, or its profile is broken."""
    if space := spaces.hdr_space(profile):
        return partial(_through_rgb, partial(hdr.tone_mapped, space))
    if isinstance(profile, ColorSpace) and profile != spaces.SRGB:
        convert = _icc_conversion(spaces.icc_profile(profile), "RGB")
        return convert and partial(_through_rgb, convert)
    if isinstance(profile, bytes):
        return _icc_conversion(profile, mode.removesuffix("a"))
    return None


def to_srgb(
    image: Image.Image, convert: Conversion | None
) -> tuple[Image.Image, Image.Image | None]:
    """A `resizable` picture converted and laid on white, and its opacity."""
    alpha = None
    if image.mode in ("La", "RGBa"):
        alpha = image.getchannel("a")
        image = image.convert(image.mode.upper()).convert(image.mode.removesuffix("a"))
    image = convert(image) if convert else _in_mode(image, "RGB")
    if alpha is None or alpha.getextrema() == (255, 255):
        return image, None
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha), alpha


def _through_rgb(convert: Conversion, image: Image.Image) -> Image.Image:
    return convert(_in_mode(image, "RGB"))


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)  # which would copy it


@lru_cache(maxsize=8)
def _icc_conversion(profile: bytes, mode: str) -> Conversion | None:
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
    return transform.apply


def linear_space(icc: bytes, mode: str) -> ColorSpace | None:
    """The space of a profile whose levels are in proportion to the light."""
    from PIL import ImageCms

    middle = Image.new(mode.removesuffix("A"), (1, 1), "gray")
    convert = _icc_conversion(icc, middle.mode)
    if not convert or abs(np.asarray(convert(middle)).mean() - _LINEAR_MIDDLE) > 1:
        return None
    if middle.mode == "L":
        return ColorSpace(spaces.SRGB.primaries, 1)
    profile = ImageCms.ImageCmsProfile(BytesIO(icc)).profile
    colorants = profile.red_colorant, profile.green_colorant, profile.blue_colorant
    primaries = tuple(colorant[0] for colorant in colorants if colorant)
    return ColorSpace(primaries, 1) if len(primaries) == 3 else None


def _eight_bit_gray(image: Image.Image) -> Image.Image:
    levels = np.asarray(image)
    white = samples.white_level(levels, 8 * levels.itemsize)
    gray = samples.to_image(levels[..., None], "L", white)
    if (transparent := image.info.get("transparency")) is not None:
        gray.paste(255, mask=Image.fromarray(levels == transparent))
    return gray
