"""Camera RAW: the camera's own preview where it is large enough, else the developed sensor data."""

from contextlib import suppress
from dataclasses import replace
from io import BytesIO

import rawpy
from PIL import Image

from cbir.images import exif, jpeg, limits
from cbir.images.picture import Decoded

_PIXEL_BYTES = 12
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # EXIF's numbers for LibRaw's
_AMPLE_PREVIEW = 1024  # pixels: for showing a photo, not worth a second of developing


def decode(data: bytes, side: int) -> Decoded:
    with rawpy.imread(BytesIO(data)) as raw:
        sizes = raw.sizes
        size = sizes.width, sizes.height
        limits.admit_pixels(size, 2 * len(data))
        decoded = _preview(raw, side)
        if decoded is None or max(decoded.image.size) < min(side, _AMPLE_PREVIEW):
            limits.admit_pixels(size, 2 * len(data) + _PIXEL_BYTES * size[0] * size[1])
            pixels = raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
            image = Image.fromarray(pixels.squeeze())
            decoded = Decoded(image, image.size, "RAW", exif.Tags())
    tags = replace(decoded.tags, orientation=_ORIENTATIONS[sizes.flip & 7])
    return replace(decoded, format="RAW", tags=tags, compound=False)


def _preview(raw: rawpy.RawPy, side: int) -> Decoded | None:
    with suppress(rawpy.LibRawError, OSError, SyntaxError):
        preview = raw.extract_thumb()
        if preview.format == rawpy.ThumbFormat.JPEG:
            return jpeg.decode(preview.data, side)
        image = Image.fromarray(preview.data)
        return Decoded(image, image.size, "RAW", exif.Tags())
    return None
