"""Pictures for tests to index."""

import hashlib

import numpy as np
from PIL import Image, ImageDraw

SAVED = {}  # what `save` wrote, for conftest.py to check after each test


def scene(seed, size=(320, 240)):
    """A picture with its own colors, shapes and grain. One seed is one scene at any size."""
    rng = np.random.default_rng(seed)
    tint = rng.integers(30, 226, 3)

    def colors(*shape):
        return np.clip(tint + rng.normal(0, 50, (*shape, 3)), 0, 255).astype(np.uint8)

    image = Image.fromarray(colors(3, 4)).resize((480, 360), Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    for color in colors(int(rng.integers(15, 60))):
        x, y, width, height = rng.integers((-40, -40, 10, 10), (480, 360, 130, 130)).tolist()
        shape = draw.ellipse if rng.random() < 0.5 else draw.rectangle
        shape((x, y, x + width, y + height), fill=tuple(color.tolist()))
    grain = Image.fromarray(colors(60, 80)).resize(image.size, Image.Resampling.BICUBIC)
    return Image.blend(image, grain, rng.uniform(0.05, 0.25)).resize(size, Image.Resampling.LANCZOS)


def save(image, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)
    SAVED[path] = fingerprint(path)
    return path


def fingerprint(path):
    """A file's bytes and modification time; a folder's time; None if it is gone."""
    if not path.exists():
        return None
    return path.is_file() and hashlib.sha256(path.read_bytes()).digest(), path.stat().st_mtime_ns
