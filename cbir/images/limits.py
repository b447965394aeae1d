"""What one picture may cost. Each limit is checked before the cost is paid."""

from collections.abc import Callable

from cbir.errors import BadPicture

MAX_BYTES = 512_000_000
MAX_PIXELS = 250_000_000
MAX_MEMORY = 3_000_000_000  # bytes, to decode one picture
LARGE = 256_000_000  # workers take turns with pictures that need more memory than this

# Set in worker processes only. It returns once no other worker holds a large picture.
wait_for_turn: Callable[[], None] | None = None


def in_worker() -> bool:
    """Whether other processes share the cores, so that a decoder should keep to one thread."""
    return wait_for_turn is not None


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
        raise BadPicture(
            f"The picture has {width}×{height} pixels, more than {MAX_PIXELS // 10**6} "
            "megapixels. Save a smaller copy of it."
        )
    if memory > MAX_MEMORY:
        raise BadPicture(
            f"Reading its {width}×{height} pixels would take more than {MAX_MEMORY // 10**9} GB "
            "of memory. Save a smaller copy of it, or a JPEG."
        )
    _reserve(memory)


def _reserve(memory: int) -> None:
    if memory > LARGE and wait_for_turn:
        wait_for_turn()
