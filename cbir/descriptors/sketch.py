"""The sketch of a picture: all that is stored to find its copies."""

import zlib

import numpy as np
from PIL import Image

from cbir.descriptors.base import Descriptor, WorkingImage
from cbir.descriptors.planes import TURNS, area, bands, cut_out, turned
from cbir.descriptors.screens import shown_photo
from cbir.measures.base import Array

GRID = 20
LENGTH = 127  # of a layout and of the colors, so that a dot product over LENGTH² is a cosine

_DOWN, _ACROSS = np.array([(v, u) for v in range(6) for u in range(6) if 0 < v + u < 9]).T
_COSINES = np.cos(np.pi / GRID * np.outer(range(6), np.arange(GRID) + 0.5))
_COSINES /= np.linalg.norm(_COSINES, axis=1, keepdims=True)
# Amplitude falls with frequency in photos. Unweighted, any two with a sky would look alike.
_WAVES = np.einsum("k,ky,kx->kyx", np.hypot(_DOWN, _ACROSS), _COSINES[_DOWN], _COSINES[_ACROSS])
_WAVES = _WAVES.reshape(len(_WAVES), -1)
_TURNINGS = np.rint(
    [
        _WAVES @ turned(_WAVES.reshape(-1, GRID, GRID), turn).reshape(_WAVES.shape).T
        for turn in TURNS
    ]
    / (_WAVES**2).sum(axis=1)
).astype(np.int8)

SKETCH = np.dtype(
    [
        ("layouts", "i1", (2, len(_WAVES))),  # of the whole picture, and of its inside
        ("colors", "i1", 256),  # for a screenshot, those of the photo that it shows
        ("grid", "u1", (GRID, GRID)),  # brightness
        ("inside", "<f2", 4),  # the box of that photo, or inside a plain border, as fractions
        ("shape", "<f4"),  # width over height
        ("checksum", "<u4"),  # makes equal sketches mean equal pixels
    ]
)

# Three tables whose sum, modulo 256, spreads fine cells of Y, Cb and Cr over the bins. A photo
# fills few cells, so few of its own collide, and a gray one still has 32.
_LEVELS = np.arange(256)
_BIN_PARTS = np.array([_LEVELS // 8, (_LEVELS + 1) // 6 * 37, (_LEVELS + 1) // 6 * 101])

_PLAIN = 12  # gray levels by which a border may vary, for the ringing of JPEG


def sketch(working: WorkingImage) -> Array:
    """The bytes of one `SKETCH`."""
    gray = working.image.convert("L")
    pixels = np.asarray(gray)
    grid = inner = _grid(gray)
    shown = working.shared(shown_photo)
    inside = np.array(shown) if shown else np.divide(_inside_border(pixels), gray.size * 2)
    if area(inside) < 1:
        inner = _grid(cut_out(gray, inside))
    fields = (
        [_layout(grid), _layout(inner)],
        _colors(cut_out(working.image, shown) if shown else working.image),
        grid,
        inside,
        gray.width / gray.height,
        zlib.crc32(pixels.data),
    )
    return np.array([fields], SKETCH).view(np.uint8)


def unpacked(vectors: Array) -> Array:
    """Stored bytes as `SKETCH` records: one for a vector, and one a row for rows of them."""
    return np.ascontiguousarray(vectors).view(SKETCH)[..., 0]


def all_turns(layouts: Array) -> Array:
    """(..., 32) to (..., 8, 32): the t-th matches a picture that needs turn t to match."""
    return np.asarray(np.einsum("tkj,...k->...tj", _TURNINGS, layouts))


def _grid(gray: Image.Image) -> Array:
    return np.asarray(gray.resize((GRID, GRID), Image.Resampling.BILINEAR))


def _layout(grid: Array) -> Array:
    """The lowest frequencies of the cosine transform; zeros for a blank picture."""
    amplitudes = _WAVES @ grid.ravel()
    return np.asarray(np.rint(amplitudes * LENGTH / max(float(np.linalg.norm(amplitudes)), 1)))


def _colors(image: Image.Image) -> Array:
    """The square roots of a histogram, so that the dot product is Bhattacharyya's coefficient."""
    small = image.reduce((-(-image.width // 64), -(-image.height // 64)))
    luma, blue, red = map(np.take, _BIN_PARTS, bands(small.convert("YCbCr")))
    counts = np.bincount((luma + blue + red).ravel() & 255, minlength=256)
    return np.asarray(np.rint(np.sqrt(counts / luma.size) * LENGTH))


def _inside_border(pixels: Array) -> tuple[int, int, int, int]:
    """The box left when the first corner's color is trimmed from two opposite sides or all four."""
    height, width = pixels.shape
    corner = int(pixels[0, 0])
    content = (pixels < corner - _PLAIN) | (pixels > corner + _PLAIN)
    left, right = _span(content)
    top, bottom = _span(content.T)
    if 10 * (right - left) * (bottom - top) < width * height:
        return 0, 0, width, height
    return left, top, right, bottom


def _span(content: Array) -> tuple[int, int]:
    columns = np.asarray(content.any(axis=0))
    before, after = int(columns.argmax()), int(columns[::-1].argmax())
    return (before, len(columns) - after) if before and after else (0, len(columns))


DESCRIPTOR = Descriptor(version=1, dtype=np.uint8, describe=sketch)
