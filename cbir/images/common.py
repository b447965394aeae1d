"""PNG, WebP, AVIF, GIF and BMP, whose pixels Pillow decodes.

Each is opened by its own plugin, since `Image.open` would import them all. Pillow gives up on a
whole file over its metadata, so where it does, it is given the file without.
"""

from dataclasses import replace
from io import BytesIO

from PIL.ImageFile import ImageFile

from cbir.images import chunks, limits
from cbir.images.items import Items
from cbir.images.picture import Decoded, of_image

# The bytes that a pixel takes at the peak of decoding and shrinking.
_PIXEL_BYTES = {"AVIF": 16, "BMP": 8, "GIF": 9, "PNG": 9, "TIFF": 12, "WEBP": 20}


def load(image: ImageFile, data: bytes) -> Decoded:
    """The first frame of an image that was opened from these bytes."""
    format = image.format or ""
    _admit(format, image.size, data)
    image.load()
    return of_image(image, format)


def _admit(format: str, size: tuple[int, int], data: bytes) -> None:
    limits.admit_pixels(size, len(data) + _PIXEL_BYTES[format] * size[0] * size[1])


def png(data: bytes, side: int) -> Decoded:
    from PIL.PngImagePlugin import PngImageFile

    parts = chunks.Png(data)
    image = PngImageFile(BytesIO(parts.pixels))
    image.info.update(parts.metadata())
    return replace(
        load(image, data),
        profile=parts.profile(),
        bits=max(8, parts.bits),
        lossless=True,
        compound=parts.is_animated(),
    )


def webp(data: bytes, side: int) -> Decoded:
    from PIL.WebPImagePlugin import WebPImageFile

    _admit("WEBP", chunks.webp_size(data), data)  # opening it takes half of the memory already
    whole, kinds = chunks.whole_webp(data)
    image = WebPImageFile(BytesIO(whole))
    return replace(load(image, data), lossless=b"VP8L" in kinds, compound=image.is_animated)


def avif(data: bytes, side: int) -> Decoded:
    from PIL import AvifImagePlugin

    if limits.in_worker():
        AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    items = Items(BytesIO(data))
    try:
        image = AvifImagePlugin.AvifImageFile(BytesIO(data))
    except Exception:  # broken metadata raises almost anything
        image = AvifImagePlugin.AvifImageFile(BytesIO(items.hiding_metadata(data)))
    decoded = load(image, data)
    return replace(
        items.noted(decoded),
        profile=items.profile() or decoded.profile,  # an animation need have no items
        compound=image.is_animated,
    )


def gif(data: bytes, side: int) -> Decoded:
    from PIL.GifImagePlugin import GifImageFile

    decoded = load(GifImageFile(BytesIO(data)), data)
    try:
        compound = GifImageFile(BytesIO(data)).is_animated
    except Exception:  # a broken second frame
        compound = True
    return replace(decoded, lossless=True, compound=compound)


def bmp(data: bytes, side: int) -> Decoded:
    from PIL.BmpImagePlugin import BmpImageFile

    return replace(load(BmpImageFile(BytesIO(data)), data), lossless=True)
