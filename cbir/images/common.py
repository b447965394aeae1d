"""PNG, WebP, GIF, TIFF, BMP and AVIF, which Pillow decodes by itself."""

from dataclasses import replace
from importlib import import_module
from io import BytesIO

from PIL import Image, ImageFile

from cbir.images import exif, limits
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

# Pillow's guard is global and stops short of a 200-megapixel photo, so it is raised to ours.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, limits.MAX_PIXELS)


def open_as(format: str, data: bytes) -> ImageFile.ImageFile:
    """Read the header with this format's plugin alone; `Image.open` would import them all."""
    name, _ = _PLUGINS[format]
    plugin = import_module(f"PIL.{name}ImagePlugin")
    if format == "AVIF" and limits.in_worker():
        vars(plugin)["DEFAULT_MAX_THREADS"] = 1
    image: ImageFile.ImageFile = getattr(plugin, f"{name}ImageFile")(BytesIO(data))
    return image


def decode(format: str, data: bytes) -> Decoded:
    image = open_as(format, data)
    _, pixel_bytes = _PLUGINS[format]
    limits.admit_pixels(image.size, len(data) + pixel_bytes * image.width * image.height)
    compound = getattr(image, "is_animated", False)
    if format == "TIFF":
        # Loading turns a TIFF upright and lets go of the file that its tags are read from.
        tags = replace(exif.tags_of(image), orientation=1)
        image.load()
    else:
        image.load()
        tags = exif.tags_of(image)
    return Decoded(image, image.size, format, tags, compound=compound)
