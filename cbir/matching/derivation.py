"""Could this file have been made from that picture? What its compression left behind tells.

JPEG rounds each cosine coefficient of each 8×8 block to a multiple of a step. The coefficients of
the file's source therefore lie anywhere within half a step of the file's own. Those of a picture
that was made from the file lie right on them, and those of any other version lie further off.
Amounts are in gray levels, of 255.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from cbir.descriptors.planes import tiled, turned_image
from cbir.images import Picture
from cbir.images.resaving import JpegSettings
from cbir.matching import retouching
from cbir.matching.cosines import ACROSS, BLOCK, DOWN, coefficients, whole_blocks
from cbir.matching.difference import slope
from cbir.matching.resizing import Filter, likeliest_filter, resized
from cbir.measures.base import Array

_MOST_BLOCKS = 8_000  # an even sample of this many settles every figure here
_COARSE = DOWN + ACROSS <= 3  # the frequencies that every way of resizing leaves alone
# The share of each frequency that a slight blur takes, for each square pixel of its variance.
_LOSS_BY_BLUR = 2 * np.pi**2 * (DOWN**2 + ACROSS**2) / (2 * BLOCK) ** 2
# The turn that undoes each EXIF orientation.
_AS_STORED = {2: 1, 3: 3, 4: 2, 5: 4, 6: 5, 7: 7, 8: 6}

_USUAL_STEP = 10  # for WebP, HEIC and AVIF, whose steps are not known: as in a JPEG of quality 75
_PIXEL_ROUNDING = 0.5  # what rounding to whole levels in both pictures does to a coefficient
_SMALLEST_STEP = 3  # a smaller one drowns in that rounding
_FEWEST_COEFFICIENTS = 200  # of which a share is known to a few hundredths
_STRONG = 2  # steps, and as many levels; compression drops or inflates a weaker coefficient
_COARSE_STEPS = (_SMALLEST_STEP, 6, 12)  # the larger a step, the more noise its multiples outlast
_CHANCE = 3  # standard errors
_NEAR_EQUAL = 2  # two decoders, or two orders of resizing, can differ by this much
_VISIBLE = 6  # a smaller change in one spot is not worth a word
_SPOT = 0.03  # of the blocks that show anything; another source changes a tenth of them or more


class Limits(NamedTuple):
    """The most blur and noise, and the least spread, that a true source may show."""

    blur: float
    noise: float
    spread: float


class Derivation:
    """A file beside a possible source, which lies the same way up and may have any size."""

    def __init__(self, file: Picture, settings: JpegSettings | None, source: Image.Image) -> None:
        # Blocks and steps belong to the pixels as they are stored.
        turn = _AS_STORED.get(file.orientation, 0)
        self.file, self._source = turned_image(file.image, turn), turned_image(source, turn)
        self._settings = settings
        step = 0 if file.lossless else _USUAL_STEP
        tables = np.array(settings.tables if settings else [[step] * BLOCK**2], np.float32)
        self._steps, self._color_steps = tables[0], tables[-1]

    @cached_property
    def _filter(self) -> Filter:
        return likeliest_filter(self._source, self.file, self._steps)

    @cached_property
    def resized(self) -> Image.Image:
        """The source at the size of `file`, and lying as that does."""
        return resized(self._source, self.file.size, self._filter)

    @cached_property
    def _remade(self) -> Image.Image:
        """The source, resized and saved as the file was."""
        return self._settings.resaved(self.resized) if self._settings else self.resized

    @cached_property
    def _own(self) -> Array:
        return self._sampled(self.file)

    @cached_property
    def _theirs(self) -> Array:
        if self._source.width >= self.file.width:
            return self._sampled(self.resized)
        return self._sampled(self._source, self._filter)  # enlarging all of it would be slow

    @cached_property
    def _errors(self) -> Array:
        return np.asarray(np.abs(self._own - self._theirs))

    def excess(self) -> float:
        """What the file has that neither the source nor compression explains; 0 if nothing."""
        beyond = np.maximum(self._errors - self._steps / 2 - 2 * _PIXEL_ROUNDING, 0)
        return float(np.sqrt(np.mean(beyond**2)))

    def noise(self) -> float:
        """The errors in the coarse frequencies, where 1 is what the file's compression causes."""
        expected = np.mean(self._steps[_COARSE] ** 2) / 12 + _PIXEL_ROUNDING**2
        return float(np.sqrt(np.mean(self._errors[:, _COARSE] ** 2) / expected))

    @cached_property
    def spread(self) -> float | None:
        """The share of errors between a quarter and half a step: 0.5 for a true source.

        None if the file has no steps to tell by.
        """
        telling = (np.abs(self._own) > self._steps / 2) & (self._steps >= _SMALLEST_STEP)
        telling[:, 0] = False  # in a plain area, every block has the same mean
        if not self._settings or telling.sum() < _FEWEST_COEFFICIENTS:
            return None
        outer = (self._errors > self._steps / 4) & (
            self._errors <= self._steps / 2 + _PIXEL_ROUNDING
        )
        return float(outer[telling].mean())

    def is_within(self, limits: Limits) -> bool:
        return (
            self.noise() <= limits.noise
            and self.blur <= limits.blur
            and not self.spreads_less(limits.spread)
        )

    def spreads_less(self, limit: float) -> bool:
        return self.spread is not None and self.spread < limit

    def is_retouched(self) -> bool:
        steps = self._steps, self._color_steps
        return retouching.is_retouched(self.file, self.resized, self._remade, steps)

    def source_shows_its_steps(self) -> bool:
        """Whether the source's coefficients gather at multiples of the file's steps.

        A true source knows nothing of them. A picture made from the file shows them through much
        noise, once each frequency is scaled back by what blurring or sharpening did to it.
        """
        if not self._settings:
            return False
        steps, theirs = self._steps, self._theirs
        large = theirs * (np.abs(theirs) > steps)
        gains = ((self._own * large).sum(axis=0) + steps**2) / ((large**2).sum(axis=0) + steps**2)
        multiples = (theirs * gains / steps)[:, 1:]
        for least in _COARSE_STEPS:
            nearness = np.cos(
                2 * np.pi * multiples[(np.abs(multiples) > 0.5) & (steps[1:] >= least)]
            )
            if nearness.sum() > _CHANCE * np.sqrt(nearness.size / 2):
                return True
        return False

    def detail(self) -> float:
        """How many strong, fine coefficients a block has in both pictures, on average."""
        strong = np.abs(self._own) > (_STRONG - 0.5) * self._steps + 1
        confirmed = strong & (np.abs(self._theirs) > self._steps)
        return float(confirmed[:, ~_COARSE].sum() / len(confirmed))

    @cached_property
    def blur(self) -> float:
        """By how much the source is softer than the file: a blur's variance, in square pixels."""
        # No other filter reduces as crisply without sharpening.
        if self._filter == Image.Resampling.LANCZOS:
            theirs = self._theirs
        else:
            theirs = self._sampled(self._source.convert("L"), Image.Resampling.LANCZOS)
        strong = (np.abs(theirs) > _STRONG * (self._steps + 1)) & (_LOSS_BY_BLUR > 0)
        if not strong.any():
            return 0
        return slope((self._own - theirs)[strong], (theirs * _LOSS_BY_BLUR)[strong], _STRONG)

    def is_reproduced(self) -> bool:
        """Whether saving the source as the file was saved gives the file, pixel for pixel."""
        return bool(self._unreproduced.max() <= _NEAR_EQUAL)

    def differs_in_a_spot(self) -> bool:
        """Whether it gives the file but for a few blocks, as when one digit is another."""
        if self._unreproduced.max() <= _VISIBLE:
            return False
        gray = np.asarray(self.file.convert("L"))
        showing = tiled(np.maximum, gray, BLOCK) - tiled(np.minimum, gray, BLOCK) > _VISIBLE
        return bool(np.count_nonzero(self._unreproduced) <= _SPOT * showing.sum())

    @cached_property
    def _unreproduced(self) -> Array:
        """The largest difference in each block between the file and the remade source."""
        errors = ImageChops.difference(self._remade.convert("L"), self.file.convert("L"))
        return tiled(np.maximum, whole_blocks(np.asarray(errors)), BLOCK)

    def _sampled(self, image: Image.Image, filter: Filter = Image.Resampling.NEAREST) -> Array:
        """The coefficients of its brightness at the file's size, from every so many rows."""
        size = self.file.size
        columns, rows = size[0] // BLOCK, size[1] // BLOCK
        tops = range(0, rows * BLOCK, BLOCK * (rows * columns // _MOST_BLOCKS + 1))
        strips = [resized(image, size, filter, range(top, top + BLOCK)) for top in tops]
        pixels = np.vstack([np.asarray(strip.convert("L")) for strip in strips])
        return coefficients(pixels[:, : columns * BLOCK])
