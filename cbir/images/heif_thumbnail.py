"""Whether a HEIF's embedded thumbnail may stand in for its picture, at a fiftieth of the cost.

pillow-heif offers one only if its shape, crop and turn are the picture's. That leaves its colors
and its content to be checked.
"""

from io import BytesIO

import numpy as np
import pillow_heif
from PIL import Image

from cbir.images import boxes
from cbir.images.items import Items
from cbir.images.picture import UPRIGHT

# A true thumbnail lies up to half a pixel off, and may be point-sampled. So it is compared in
# cells of some ten pixels, in which both faults mostly cancel.
_CELLS = 4  # along a tile's side
_MOST_DIFFERENCE = 4  # levels, on average over the cells; true ones have shown up to 1.5
_MOST_TINT = 2  # levels, in any channel's mean; true ones have shown up to 0.9
_BLACK = 24  # a level above the black of video, which is 16, and its noise
_ZEROS = bytes(64)  # coded pixels never hold three in a row


def is_faithful(thumbnail: Image.Image, size: tuple[int, int], items: Items, data: bytes) -> bool:
    """`thumbnail` and the picture's `size` are upright."""
    if thumbnail.mode != "RGB" or _has_bars(thumbnail) or _ends_in_zeros(data):
        return False
    # libheif names no color space for the thumbnails that it makes, which are in the picture's.
    if not set(map(items.profile, items.thumbnails)) <= {items.profile(), None}:
        return False
    try:
        return not items.tiles or _matches_middle_tile(thumbnail, size, items, data)
    except Exception:  # tiles that are laid out in another way; the full decode is the judge
        return False


def _has_bars(thumbnail: Image.Image) -> bool:
    """Whether two opposite edges are black, as when a picture of another shape is fitted in."""
    pixels = np.asarray(thumbnail)
    return bool(min(pixels[[0, -1]].max(), pixels[:, [0, -1]].max()) < _BLACK)


def _ends_in_zeros(data: bytes) -> bool:
    """As a copy does that was broken off. The thumbnail comes first, and would hide that."""
    file = BytesIO(data)
    ends = (file.tell() + size for kind, size in boxes.boxes(file) if kind == b"mdat")
    return any(data.endswith(_ZEROS, 0, end) for end in ends)


def _matches_middle_tile(
    thumbnail: Image.Image, size: tuple[int, int], items: Items, data: bytes
) -> bool:
    """Phones store the picture in tiles, one of which decodes about as fast as the thumbnail."""
    width, height = size
    if (turn := items.orientation()) != 1:  # the tiles lie as the sensor did
        thumbnail = thumbnail.transpose(UPRIGHT[{6: 8, 8: 6}.get(turn, turn)])
        width, height = (height, width) if turn >= 5 else size
    tile_width, tile_height = items.size(items.tiles[0])
    column, row = width // 2 // tile_width, height // 2 // tile_height
    columns = -(-width // tile_width)
    alone = items.showing_only(items.tiles[row * columns + column], data)
    tile = pillow_heif.open_heif(alone, remove_stride=False)[0].to_pillow()
    left, top = column * tile_width, row * tile_height
    right, bottom = min(left + tile_width, width), min(top + tile_height, height)
    box = np.multiply((left, top, right, bottom), thumbnail.size * 2) / ((width, height) * 2)
    difference = _cells(thumbnail, tuple(box)) - _cells(tile, (0, 0, right - left, bottom - top))
    tint = np.abs(difference.mean(axis=(0, 1))).max()
    return bool(np.abs(difference).mean() <= _MOST_DIFFERENCE and tint <= _MOST_TINT)


def _cells(image: Image.Image, box: tuple[float, float, float, float]) -> np.ndarray:
    """The box filter alone would round each cell's edges to whole pixels."""
    fine = image.resize((4 * _CELLS, 4 * _CELLS), Image.Resampling.BILINEAR, box, reducing_gap=2)
    return np.asarray(fine.reduce(4), np.float32)
