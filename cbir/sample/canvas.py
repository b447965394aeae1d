"""Brushes for landscapes. Places and lengths are fractions of the picture; y grows downward."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

Line = NDArray[np.float64]  # a y for each column of pixels

_FINE = 2  # shapes are drawn this much larger and reduced, which smooths their edges


def mix(first: str, second: str, share: float) -> str:
    """The color that lies this share of the way from the first to the second."""
    pairs = zip(ImageColor.getrgb(first), ImageColor.getrgb(second), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


class Canvas:
    def __init__(self, size: tuple[int, int], seed: str) -> None:
        self.image = Image.new("RGB", size)
        self.width, self.height = size
        self.random = np.random.default_rng(list(seed.encode()))
        self.between = self.random.uniform
        self.x = np.linspace(0, 1, self.width)

    def wash(self, colors: list[str], top: float = 0, bottom: float = 1) -> None:
        """Fill a band with colors that run into each other from top to bottom."""
        first, last = self._row(top), self._row(bottom)
        self.image.paste(self._gradient(colors, last - first), (0, first))

    def glow(self, x: float, y: float, radius: float, color: str, strength: float = 1) -> None:
        down, across = np.ogrid[0:1:48j, 0:1:48j]
        distance = np.hypot((across - x) * self.width / self.height, down - y)
        self.veil(color, strength * np.exp(-((distance / radius) ** 1.4)))

    def clouds(self, color: str, bottom: float, strength: float = 0.8, stretch: int = 4) -> None:
        noise = self.noise(2, 2 * stretch)
        thinning = np.linspace(1.6, 0, len(noise)).clip(0, 1)[:, None]
        self.veil(color, strength * (noise * 1.5).clip(0, 1) * thinning, bottom=bottom)

    def veil(self, color: str, opacity: NDArray[np.float64], bottom: float = 1) -> None:
        """Lay a color over the picture, through a coarse grid of opacities."""
        mask = Image.fromarray((opacity.clip(0, 1) * 255).astype(np.uint8))
        size = self.width, self._row(bottom)
        self.image.paste(color, (0, 0), mask.resize(size, Image.Resampling.BILINEAR))

    def noise(self, across: int, down: int) -> NDArray[np.float64]:
        """A cloudy field around 0, with about this many large features each way."""
        field = np.zeros((120, 160))
        for octave in range(5):
            knots = self.between(-1, 1, (1 + down * 2**octave, 1 + across * 2**octave))
            layer = Image.fromarray(knots.astype(np.float32)).resize((160, 120))
            field += np.asarray(layer) * 0.6 ** (octave + 1)
        return field

    def stars(self, count: int, bottom: float = 1) -> None:
        with self.shapes("#ffffff", 0, bottom) as pen:
            for x, y, size in self.random.random((count, 3)):
                pen.disc(x, y * bottom, 0.0007 + 0.0026 * size**7)

    def disc(self, x: float, y: float, radius: float, color: str) -> None:
        with self.shapes(color, y - radius, y + radius) as pen:
            pen.disc(x, y, radius)

    def hills(self, level: float, relief: float) -> Line:
        waves = [(n, self.between(0.7, 1.3) * n, self.between(0, 7)) for n in (1, 2)]
        swell = sum(np.sin(4 * rate * self.x + phase) / n for n, rate, phase in waves)
        return np.asarray(level + relief * swell / 1.5)

    def peaks(self, level: float, relief: float) -> Line:
        line = np.full(self.width, float(level))
        for octave in range(6):
            knots = self.between(-1, 1, 1 + 5 * 2**octave)
            line += relief * 0.5**octave * np.interp(self.x, np.linspace(0, 1, len(knots)), knots)
        return line

    def land(self, line: Line, color: str, foot: str | None = None, bottom: float = 1) -> None:
        """Fill what lies below a line, fading from `color` to `foot`."""
        first, last = self._row(line.min()), self._row(bottom)
        if first < last:
            rows = np.arange(first, last, dtype=np.float32)[:, None]
            cover = (rows - (line * self.height).astype(np.float32)).clip(0, 1) * 255
            fill = self._gradient([color, foot or color], last - first)
            self.image.paste(fill, (0, first), Image.fromarray(cover.astype(np.uint8)))

    def pines(self, line: Line, count: int, size: float, color: str) -> None:
        with self.shapes(color, line.min() - size, line.max() + 0.02) as pen:
            for x in self.random.random(count):
                tall = size * self.between(0.45, 1)
                pen.pine(x, self.on(line, x) + 0.015, tall)

    def on(self, line: Line, x: float) -> float:
        return float(np.interp(x, self.x, line))

    def reflect(self, shore: float, water: str, depth: float = 0.35) -> None:
        """Turn what is below the shore into rippled water that mirrors what is above."""
        first = self._row(shore)
        rows = np.arange(self.height - first)
        ripple = self.random.normal(0, 1, len(rows)) * (0.6 + rows / 45)
        source = (first - 1 - 1.15 * rows + 1.5 * ripple).clip(0, first - 1).astype(int)
        mirrored = Image.fromarray(np.asarray(self.image)[source])
        tint = Image.new("RGB", mirrored.size, water)
        self.image.paste(Image.blend(mirrored, tint, depth), (0, first))

    @contextmanager
    def shapes(self, color: str, top: float = 0, bottom: float = 1) -> Iterator["Pen"]:
        """Draw in one color, within a band of the picture."""
        first, last = self._row(top - 0.005), self._row(bottom + 0.005)
        mask = Image.new("L", (self.width * _FINE, max(1, last - first) * _FINE))
        yield Pen(mask, self.height * _FINE, first * _FINE)
        self.image.paste(color, (0, first), mask.reduce(_FINE))

    def _row(self, y: float) -> int:
        return min(max(int(y * self.height), 0), self.height)

    def _gradient(self, colors: list[str], rows: int) -> Image.Image:
        channels = np.transpose([ImageColor.getrgb(color) for color in colors])
        places = np.linspace(0, len(colors) - 1, rows)
        column = np.transpose([np.interp(places, range(len(colors)), each) for each in channels])
        strip = Image.fromarray(column[:, None].astype(np.uint8))
        return strip.resize((self.width, rows), Image.Resampling.NEAREST)


class Pen:
    """Draws shapes around a place. Their lengths, across too, are fractions of the height."""

    def __init__(self, mask: Image.Image, height: int, first_row: int) -> None:
        self._draw = ImageDraw.Draw(mask)
        self._width, self._height, self._first_row = mask.width, height, first_row

    def polygon(self, x: float, y: float, size: float, corners: list[tuple[float, float]]) -> None:
        self._draw.polygon(self._points(x, y, size, corners), fill=255)

    def disc(self, x: float, y: float, radius: float, wide: float = 1) -> None:
        self._draw.ellipse(self._points(x, y, radius, [(-wide, -1), (wide, 1)]), fill=255)

    def block(self, x: float, y: float, wide: float, tall: float) -> None:
        self._draw.rectangle(self._points(x, y, 1, [(-wide / 2, 0), (wide / 2, tall)]), fill=255)

    def pine(self, x: float, y: float, tall: float) -> None:
        self.block(x, y - tall / 4, tall / 30, tall / 4)
        for tier in range(6):
            tip, half = 0.13 * tier - 1, 0.05 + 0.028 * tier
            self.polygon(x, y, tall, [(0, tip), (half, tip + 0.24), (-half, tip + 0.24)])

    def _points(
        self, x: float, y: float, size: float, offsets: list[tuple[float, float]]
    ) -> list[tuple[float, float]]:
        x, y, size = x * self._width, y * self._height - self._first_row, size * self._height
        return [(x + across * size, y + down * size) for across, down in offsets]
