"""Camera RAW: the camera's own preview where it is large enough, else the developed sensor data."""

from contextlib import suppress
from dataclasses import replace
from io import BytesIO

import numpy as np
import rawpy
from PIL import Image

from cbir.images import exif, jpeg, limits
from cbir.images.picture import Decoded, of_image

_PIXEL_BYTES = 20
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # EXIF's numbers for LibRaw's
_AMPLE_PREVIEW = 1024  # pixels: enough to show a photo, where developing takes a second
_FULL_PREVIEW = 0.95  # of the sensor's side, whose margins a full-size preview leaves out
_HEADER_BYTES = 1 << 20
_SENSOR_BITS = 16  # LibRaw tells their number only once it has unpacked the data


def is_known(data: bytes) -> bool:
    with suppress(rawpy.LibRawError), _open(data):
        return True
    return False


def decode(data: bytes, side: int) -> Decoded:
    with _open(data) as raw:
        sizes = raw.sizes
        width = sizes.crop_width or round(sizes.width * sizes.pixel_aspect)
        height = sizes.crop_height or sizes.height
        limits.admit_pixels((width, height), len(data))
        decoded = _preview(raw, data, side)
        longest = max(width, height)
        ample = _FULL_PREVIEW * longest if side >= longest else min(side, _AMPLE_PREVIEW)
        if decoded is None or max(decoded.size) < ample:
            sensor = sizes.raw_width, sizes.raw_height
            limits.admit_pixels(sensor, len(data) + _PIXEL_BYTES * sensor[0] * sensor[1])
            half = side <= longest / 2
            decoded = _of_pixels(raw.postprocess(half_size=half, use_camera_wb=True, user_flip=0))
    return Decoded(
        decoded.image,
        (width, height),
        exif.Tags(_ORIENTATIONS[sizes.flip & 7]),
        decoded.profile,
        decoded.box,
        format="RAW",
        bits=_SENSOR_BITS,
        lossless=True,
        damaged=decoded.damaged,
    )


def _open(data: bytes) -> rawpy.RawPy:
    """Read the header, and leave the sensor data packed."""
    raw = rawpy.RawPy()
    raw.open_buffer(BytesIO(data))
    return raw


def _preview(raw: rawpy.RawPy, data: bytes, side: int) -> Decoded | None:
    with suppress(rawpy.LibRawError, OSError, SyntaxError):
        preview = raw.extract_thumb()
        if preview.format != rawpy.ThumbFormat.JPEG:
            return _of_pixels(preview.data)
        decoded = jpeg.decode(preview.data, side)
        # It is in the color space that the camera was set to, and may leave that unsaid.
        profile = decoded.profile or decoded.tags.space
        profile = profile or exif.tags_in(exif.as_tiff(data[:_HEADER_BYTES])).space
        return replace(decoded, profile=profile)
    return None


def _of_pixels(pixels: np.ndarray) -> Decoded:
    return of_image(Image.fromarray(pixels.squeeze()), "RAW")  # one channel if it is monochrome
