"""What one picture may cost. Each limit is checked before the cost is paid."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from cbir.errors import BadPicture, CannotReadNow

MAX_BYTES = 512_000_000
MAX_PIXELS = 250_000_000
MAX_MEMORY = 3_000_000_000  # bytes, to decode one picture
LARGE = 256_000_000  # workers take turns with pictures that need more memory than this

# Set in worker processes only. It returns once no other worker holds a large picture.
wait_for_turn: Callable[[], None] | None = None


def in_worker() -> bool:
    """Whether other processes share the cores, so that a decoder should keep to one thread."""
    return wait_for_turn is not None


def relax_pillow() -> None:
    """Raise Pillow's own limit, which is global, until it refuses nothing that ours allows."""
    if Image.MAX_IMAGE_PIXELS is not None:
        # Its AVIF decoder stops at half of it.
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, 2 * MAX_PIXELS)


def admit_file(size: int) -> None:
    if size > MAX_BYTES:
        raise BadPicture(
            f"The file is larger than {MAX_BYTES // 10**6} MB. Save a smaller copy of it."
        )
    _reserve(size)


def admit_pixels(size: tuple[int, int], memory: int) -> None:
    """Allow a picture of this size, which takes `memory` bytes to decode, or refuse it."""
    width, height = size
    if width * height > MAX_PIXELS:
        raise too_many_pixels()
    if memory > MAX_MEMORY:
        raise BadPicture(
            f"Reading its {width}×{height} pixels would take more than {MAX_MEMORY // 10**9} GB "
            "of memory. Save a smaller copy of it, or a JPEG."
        )
    _reserve(memory)
    # Decoders report a lack of memory as they do a bad file. Asking for it first tells the two
    # apart, and costs nothing, as no page is touched.
    np.empty(memory, np.uint8)


def too_many_pixels() -> BadPicture:
    return BadPicture(
        f"The picture has more than {MAX_PIXELS // 10**6} megapixels. Save a smaller copy of it."
    )


def short_of_memory() -> CannotReadNow:
    return CannotReadNow(
        "There was not enough free memory to read it. Close other programs and try again."
    )


def _reserve(memory: int) -> None:
    if memory > LARGE and wait_for_turn:
        wait_for_turn()
