"""HEIC and HEIF, through libheif, which hands over pixels that are upright already."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pillow_heif
from PIL import Image

from cbir.images import boxes, exif, formats, limits
from cbir.images.items import Items
from cbir.images.picture import Box, Decoded

_PIXEL_BYTES = 12


def decode(data: bytes, side: int) -> Decoded:
    if limits.in_worker():
        pillow_heif.options.DECODE_THREADS = 1
    file = pillow_heif.open_heif(data, remove_stride=False)
    primary, items = file[file.primary_index], Items(BytesIO(data))
    width, height = primary.size
    limits.admit_pixels(primary.size, len(data) + _PIXEL_BYTES * width * height)
    image = primary.to_pillow()
    damaged = boxes.is_cut_off(data)
    decoded = Decoded(
        image,
        primary.size,
        replace(exif.tags_of(image), orientation=items.orientation()),
        items.profile(),
        box=_good_tiles(image) if damaged else None,
        turned=True,
        format="HEIF",
        damaged=damaged,
        compound=len(file) > 1 or formats.holds_video(data),
    )
    return replace(items.noted(decoded), bits=image.info["bit_depth"])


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
