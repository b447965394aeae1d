"""PNG, WebP, GIF, TIFF, BMP and AVIF, which Pillow decodes by itself."""

from dataclasses import replace
from importlib import import_module
from io import BytesIO

import numpy as np
from PIL import Image, ImageFile
from PIL.ExifTags import Base as Tag

from cbir.images import color, exif, limits
from cbir.images.picture import Decoded

# Each format's plugin, and the bytes a pixel takes at the peak of decoding and shrinking.
_PLUGINS = {
    "AVIF": ("Avif", 16),
    "BMP": ("Bmp", 8),
    "GIF": ("Gif", 9),
    "PNG": ("Png", 9),
    "TIFF": ("Tiff", 12),
    "WEBP": ("WebP", 20),
}

_PHOTOSHOP_LAYERS = 37724

# Pillow's guard is global and stops short of a 200-megapixel photo, so it is raised to ours.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, limits.MAX_PIXELS)


def _open(format: str, data: bytes) -> ImageFile.ImageFile:
    """Read the header with this format's plugin alone; `Image.open` would import them all."""
    name, _ = _PLUGINS[format]
    plugin = import_module(f"PIL.{name}ImagePlugin")
    if format == "AVIF" and limits.in_worker():
        vars(plugin)["DEFAULT_MAX_THREADS"] = 1
    image: ImageFile.ImageFile = getattr(plugin, f"{name}ImageFile")(BytesIO(data))
    return image


def decode(format: str, data: bytes) -> Decoded:
    image = _open(format, data)
    _, pixel_bytes = _PLUGINS[format]
    limits.admit_pixels(image.size, len(data) + pixel_bytes * image.width * image.height)
    compound = getattr(image, "is_animated", False)
    if format == "TIFF":
        compound = compound or _PHOTOSHOP_LAYERS in image.getexif()
        # Loading turns a TIFF upright and lets go of the file that its tags are read from.
        tags = replace(exif.tags_of(image), orientation=1)
        image.load()
    else:
        image.load()
        tags = exif.tags_of(image)
    if format == "AVIF":
        image.info.setdefault("icc_profile", color.named_profile(data))
    return Decoded(image, image.size, format, tags, compound=compound)


def may_be_raw(tiff: bytes) -> bool:
    """Most RAW files pose as a TIFF of a preview, while LibRaw takes some real TIFFs for RAW.

    What tells them apart is that a camera's file keeps most of its bytes outside the first page.
    """
    try:
        tags = _open("TIFF", tiff).getexif()
        page_bytes = np.sum(tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, 0))
    except Exception:  # Pillow knows no sensor data
        return True
    from_camera = Tag.Make in tags and _PHOTOSHOP_LAYERS not in tags
    return Tag.DNGVersion in tags or (from_camera and int(page_bytes) < len(tiff) / 2)
