"""HEIC and HEIF, through libheif, which hands over pixels that are upright already."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pillow_heif
from PIL import Image
from PIL.ImageFile import ImageFile

from cbir.images import color, exif, formats, limits
from cbir.images.boxes import boxes
from cbir.images.picture import Box, Decoded

_PIXEL_BYTES = 12


def decode(data: bytes, side: int) -> Decoded:
    if limits.in_worker():
        pillow_heif.options.DECODE_THREADS = 1
    image: ImageFile = pillow_heif.HeifImageFile(BytesIO(data))  # type: ignore[no-untyped-call]
    size = image.size
    limits.admit_pixels(size, len(data) + _PIXEL_BYTES * image.width * image.height)
    damaged = any(kind == b"mdat" and end > len(data) for kind, _, end in boxes(data))
    image.load()
    image.info.setdefault("icc_profile", color.named_profile(data))
    return Decoded(
        image,
        size,
        "HEIF",
        replace(exif.tags_of(image), orientation=1),
        box=_good_tiles(image) if damaged else None,
        damaged=damaged,
        compound=getattr(image, "is_animated", False) or formats.holds_video(data),
    )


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
