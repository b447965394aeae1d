"""HEIC and HEIF, through libheif, which hands over pixels that are upright already."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pillow_heif
from PIL import Image
from PIL.ImageFile import ImageFile

from cbir.images import boxes, exif, formats, heif_thumbnail, limits
from cbir.images.items import Items
from cbir.images.picture import SIDE, Box, Decoded, fitted

_PIXEL_BYTES = 12
_ROUNDING = 2  # pixels that a thumbnail may lack: encoders round its sides down to even numbers
_QUICK_PIXELS = 1_000_000  # so few decode in full about as fast as a thumbnail is checked


def decode(data: bytes, side: int) -> Decoded:
    if limits.in_worker():
        pillow_heif.options.DECODE_THREADS = 1
    image, items, damaged = _open(data), Items(BytesIO(data)), boxes.is_cut_off(data)
    size = image.size
    limits.admit_pixels(size, len(data))
    # Whoever asks for more than the usual side wants to see the picture's own pixels.
    may_draft = side <= SIDE and not damaged and size[0] * size[1] > _QUICK_PIXELS
    width, height = fitted(size, side)
    if may_draft and image.draft(None, (width - _ROUNDING, height - _ROUNDING)):
        image.load()
        if not heif_thumbnail.is_faithful(image, size, items, data):
            image = _open(data)
    limits.admit_pixels(size, len(data) + _PIXEL_BYTES * image.width * image.height)
    image.load()
    decoded = Decoded(
        image,
        size,
        exif.Tags(items.orientation()),
        items.profile(),
        box=_good_tiles(image) if damaged else None,
        turned=True,
        format="HEIF",
        damaged=damaged,
        compound=getattr(image, "is_animated", False) or formats.holds_video(data),
    )
    return replace(items.noted(decoded), bits=image.info["bit_depth"])


def _open(data: bytes) -> ImageFile:
    return pillow_heif.HeifImageFile(BytesIO(data))  # type: ignore[no-untyped-call]


def _good_tiles(image: Image.Image) -> Box:
    """The largest band of rows or columns free of the green that stands for missing tiles."""
    red, green, blue = (np.asarray(image.getchannel(band)) for band in "RGB")
    missing = (red == 0) & (blue == 0) & (green > 70) & (green < 140)
    bands = []
    if len(rows := np.flatnonzero(missing.mean(axis=1) < 0.01)):
        bands.append((0, int(rows[0]), image.width, int(rows[-1]) + 1))
    if len(columns := np.flatnonzero(missing.mean(axis=0) < 0.01)):
        bands.append((int(columns[0]), 0, int(columns[-1]) + 1, image.height))
    if not bands:
        raise OSError("no whole row of tiles")
    return max(bands, key=lambda box: (box[2] - box[0]) * (box[3] - box[1]))
