"""JPEG XL, through libjxl, which hands over upright pixels and the ICC profile that fits them."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from pillow_jxl import Decoder

from cbir.images import boxes, color, exif, jpeg, limits
from cbir.images.jxl_header import Header
from cbir.images.picture import Decoded

_PIXEL_BYTES = 20
_DEEP_PIXEL_BYTES = 40
_ALL_CORES, _NO_THREADS = -1, 0


def decode(data: bytes, side: int) -> Decoded:
    is_bare = data.startswith(Header.SIGNATURE)
    parts = [(b"jxlc", data)] if is_bare else boxes.children(data)
    kinds = {kind for kind, _ in parts}
    # Each part of a codestream in parts begins with its number.
    codestream = b"".join(
        part[4:] if kind == b"jxlp" else part for kind, part in parts if kind in (b"jxlc", b"jxlp")
    )
    header = Header(codestream)
    width, height = header.size
    pixel_bytes = _PIXEL_BYTES if header.bits <= 8 else _DEEP_PIXEL_BYTES
    limits.admit_pixels(header.size, 4 * len(data) + pixel_bytes * width * height)
    decoder = Decoder(num_threads=_NO_THREADS if limits.in_worker() else _ALL_CORES)
    if b"jbrd" in kinds:
        # A repacked JPEG unpacks to its very bytes, which decode faster at reduced scale.
        with suppress(RuntimeError, OSError):  # it does not if its metadata has been edited
            return replace(jpeg.decode(bytes(decoder(data)[2]), side), format="JXL")
    # Without its boxes, the picture does not depend on their being sound.
    _, info, pixels, icc, *_ = decoder(codestream)
    samples, mode, bits = _samples(info, pixels)
    if header.is_animated:  # this decoder ends on the last frame; the other one tells no profile
        from imagecodecs import jpegxl_decode

        samples, bits = np.atleast_3d(jpegxl_decode(codestream, index=0)), header.bits
    image, profile = color.from_samples(samples, mode, bits, bytes(icc) or None)
    return Decoded(
        image,
        image.size,
        exif.Tags(header.orientation),
        profile,
        turned=True,
        format="JXL",
        bits=header.bits,
        lossless=header.keeps_colors and b"jbrd" not in kinds,
        compound=header.is_animated,
        gain_map=b"jhgm" in kinds,
        depth_map=header.has_depth,
    )


def _samples(info: Any, pixels: bytes) -> tuple[np.ndarray, str, int]:
    """The pixels as an array, with their mode and bits. Only gray ones come with more than 8."""
    mode = info.mode if info.mode in ("LA", "RGB", "RGBA") else "L"
    size = len(pixels) // (info.width * info.height * len(mode))
    kind = "f" if size == 4 or info.mode.startswith("F") else "u"
    samples = np.frombuffer(pixels, f"{kind}{size}").reshape(info.height, info.width, -1)
    return samples, mode, 8 * size
