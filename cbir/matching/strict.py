"""The strict judgement: are two files one picture, and what does each hold that the other lacks?

People delete by this. So whatever is not clearly absent from a file counts as its advantage.
"""

from functools import cached_property

import numpy as np
from PIL import Image, ImageChops

from cbir import images, metadata
from cbir.descriptors.planes import plane, turned_image
from cbir.images.endings import coded_pixels
from cbir.images.picture import fitted
from cbir.images.resaving import JpegSettings
from cbir.matching import holdings
from cbir.matching.derivation import Derivation, Limits
from cbir.matching.difference import Difference
from cbir.matching.pages import PAGE_SIDE, is_page
from cbir.matching.resizing import resized, resized_like
from cbir.matching.versions import NONE, Advantage, Comparison, are_two_shots, fit_one_burst

VERSION = 4  # raise it when `compare` changes: remembered comparisons are then dropped

_MOST_DECODED = 64_000_000  # pixels; two larger pictures would take gigabytes, and are halved
_MOST_COMPARED = 4_200_000  # a 4K screenshot keeps half its size, and a page 150 dpi
_PALETTE = 256  # colors

# Limits on the figures of a `Derivation`. Each lies between true copies and their look-alikes.
_EXPLAINED = 0.05  # the excess of an enlargement is below 0.04; of a soft original, above 0.1
_RESAVED = Limits(
    blur=0.02,  # camera files reach 0.01; a blur of 0.4 pixels gives 0.04 and more
    noise=1.25,  # 1 in theory, and more where pure black or white was clipped
    spread=0.44,  # 0.5 in theory; a copy of a copy of the file reaches 0.37
)
_REDUCED = Limits(
    blur=0.05,  # the crispest reductions reach 0.03; a blurred source gives 0.2
    noise=2.15,  # other programs' filters reach 2.1; a source of quality 25 gives 3.7
    spread=0.35,  # filters lower it to 0.36; sharpened enlargements are mostly near 0.25
)
_PLAIN, _DETAILED = 0.3, 1.5  # in `Derivation.detail`: a sky has less, and a street has more
_SPREAD_IN_PAGE = 0.2  # clipping lowers it to 0.28; a better copy of the file has under 0.1


class Version:
    """A file, which is decoded at the given size when its pixels are first needed."""

    def __init__(self, data: bytes, size: tuple[int, int]) -> None:
        self.data = data
        self._side = max(_halved(size, _MOST_DECODED))
        self._sources = metadata.each_embedded(data)
        self.facts = self._sources[0]
        self.settings = JpegSettings.of(data)

    @cached_property
    def picture(self) -> images.Picture:
        return images.decode(self.data, self._side)

    @property
    def pixels(self) -> int:
        return self.picture.width * self.picture.height

    @cached_property
    def is_page(self) -> bool:
        image = self.picture.image
        return is_page(plane(image.convert("L"), fitted(image.size, PAGE_SIDE)))

    @cached_property
    def has_palette(self) -> bool:
        """Whether a photo is down to the few colors of a GIF, or to grays."""
        return self.picture.image.getcolors(_PALETTE) is not None and not self.is_page

    def derivation_from(self, source: "Version", turn: int) -> Derivation:
        return Derivation(self.picture, self.settings, turned_image(source.picture.image, turn))

    def beyond(self, other: "Version") -> Advantage:
        """What it holds that the other lacks, detail aside."""
        advantages = holdings.in_format(self.picture, other.picture)
        if other.has_palette and not self.has_palette:  # the tests of pixels go by brightness
            advantages |= Advantage.GAMUT
        advantages |= holdings.at_the_end(self.data, other.data)
        return advantages | holdings.in_facts(self._sources, other._sources)


def compare(first: Version, second: Version, turn: int) -> Comparison | None:
    """None for two pictures. `turn` makes the second like the first, by `matching_turn`.

    Raises `BadPicture` if either cannot be decoded.
    """
    return _compare_retagged(first, second) or _compare_pixels(first, second, turn)


def _compare_retagged(first: Version, second: Version) -> Comparison | None:
    """Of two JPEGs with the same compressed pixels, as on a card and in a tagged archive."""
    if not (coded := coded_pixels(first.data)) or coded != coded_pixels(second.data):
        return None
    # A small size is enough to show that their tables, profiles and orientations agree too.
    one, other = (Version(file.data, (images.SIDE, images.SIDE)) for file in (first, second))
    if one.settings != other.settings or one.picture.image != other.picture.image:
        return None
    return Comparison(one.beyond(other), other.beyond(one))


def _compare_pixels(first: Version, second: Version, turn: int) -> Comparison | None:
    if first.pixels < second.pixels:
        comparison = _compare_pixels(second, first, _undoing(turn))
        return comparison and comparison.swapped()
    pair = _Pair(first, second, turn)
    if not pair.is_one_picture():
        return None
    pixels, turned = pair.advantages(), Advantage.ORIENTATION if turn else NONE
    return Comparison(
        pixels.first | turned | first.beyond(second), pixels.second | turned | second.beyond(first)
    )


class _Pair:
    """The pixels of two versions, of which the first has at least as many."""

    def __init__(self, first: Version, second: Version, turn: int) -> None:
        self._first, self._second, self._turn = first, second, turn
        self._resized = first.pixels != second.pixels
        self._forward = second.derivation_from(first, _undoing(turn))
        self._backward = first.derivation_from(second, turn)

    def is_one_picture(self) -> bool:
        first, second = self._first.picture, self._second.picture
        # Flattening loses the transparency, so neither can stand in for the other.
        if (first.alpha is None) != (second.alpha is None):
            return False
        if not self._differ_by_noise(self._forward.resized, self._forward.file):
            return False
        if first.alpha:
            source, target = turned_image(_on_black(first), _undoing(self._turn)), _on_black(second)
            if not self._differ_by_noise(resized_like(source, target), target):
                return False
        return not self._forward.differs_in_a_spot() and (
            self._resized or not self._backward.differs_in_a_spot()
        )

    def advantages(self) -> Comparison:
        if self._second.pixels > _MOST_DECODED:  # their finest detail was not seen
            return Comparison(Advantage.UNPROVEN, Advantage.UNPROVEN)
        if self._resized:
            return Comparison(NONE, self._of_the_smaller())
        return self._of_equal_pixels() if self._have_equal_pixels() else self._of_one_size()

    def _differ_by_noise(self, *pair: Image.Image) -> bool:
        size = _halved(pair[0].size, _MOST_COMPARED)
        difference = Difference(*(resized(image, size, Image.Resampling.BOX) for image in pair))
        scale = max(size) / max(self._first.picture.width, self._first.picture.height)
        return (
            difference.is_noise(self._first.is_page, scale)
            and (self._resized or not difference.has_moved())
            and (difference.is_rounding() or not self._may_be_two_shots())
        )

    def _may_be_two_shots(self) -> bool:
        """From a tripod, two shots differ only by noise, as two copies do. Their EXIF tells."""
        one, other = self._first, self._second
        times = one.facts.captured, other.facts.captured
        if are_two_shots(*times):
            return True
        if all(time and time.microsecond for time in times):  # one shot, to the millisecond
            return False
        # A burst fits several shots into one second. They are alike in everything but their noise.
        return (
            one.facts.camera is not None
            and not (self._turn or self._resized)
            and (one.facts.camera, one.picture.format) == (other.facts.camera, other.picture.format)
            and fit_one_burst(len(one.data), len(other.data))
        )

    def _have_equal_pixels(self) -> bool:
        first, second = self._first.picture, self._second.picture
        return self._forward.resized == self._forward.file and first.alpha == (
            second.alpha and turned_image(second.alpha, self._turn)
        )

    def _of_equal_pixels(self) -> Comparison:
        first, second = self._first.picture, self._second.picture
        if first.lossless != second.lossless:  # the lossless one is the other, unpacked
            return _with_source(first=second.lossless)
        # Pixels are compared as 8-bit sRGB, in which many mixes of inks give one color.
        in_inks = all(one.space and one.space[0] == "CMYK" for one in (first, second))
        unseen = in_inks or min(first.bits, second.bits) > holdings.COMPARED_BITS
        return Comparison(*[Advantage.UNPROVEN if unseen else NONE] * 2)

    def _of_one_size(self) -> Comparison:
        """Neither may go without proof that it was made from the other."""
        forward, backward = self._forward, self._backward
        second_is_copy = _is_resaved(self._second, forward, backward)
        if second_is_copy != _is_resaved(self._first, backward, forward):
            return _with_source(first=second_is_copy)
        return Comparison(
            Advantage.UNPROVEN | _signs_of_an_original(backward, forward),
            Advantage.UNPROVEN | _signs_of_an_original(forward, backward),
        )

    def _of_the_smaller(self) -> Advantage:
        """Programs resize in too many ways for proof. It may go if no sign speaks for it."""
        forward, backward = self._forward, self._backward
        advantages = _signs_of_an_original(forward, backward)
        if backward.excess() < _EXPLAINED:  # the larger one may be an enlargement
            advantages |= Advantage.UNPROVEN
        if self._first.is_page and not forward.is_reproduced():  # no figure would show one digit
            return advantages | Advantage.SMALL_PRINT
        if forward.is_retouched():
            advantages |= Advantage.SPOT
        if self._first.is_page:  # clipped ringing spoils its other figures
            return advantages
        if forward.source_shows_its_steps():
            advantages |= Advantage.SOURCE
        if not forward.is_within(_limits_if_reduced(forward.detail())):
            advantages |= Advantage.UNPROVEN
        return advantages


def _with_source(first: bool) -> Comparison:
    return Comparison(Advantage.SOURCE, NONE) if first else Comparison(NONE, Advantage.SOURCE)


def _is_resaved(file: Version, derivation: Derivation, reverse: Derivation) -> bool:
    """Whether a JPEG is proven to be the other version, compressed."""
    if not file.settings or reverse.excess() < _EXPLAINED or derivation.blur > _RESAVED.blur:
        return False
    if file.is_page:
        return derivation.is_reproduced() and not derivation.spreads_less(_SPREAD_IN_PAGE)
    fits = derivation.spread is not None and derivation.is_within(_RESAVED)
    return fits and not derivation.is_retouched()


def _limits_if_reduced(detail: float) -> Limits:
    """A plain picture shows no sign either way, so it must fit as closely as a re-save."""
    ranges = zip(_RESAVED, _REDUCED, strict=True)
    return Limits(*(float(np.interp(detail, (_PLAIN, _DETAILED), ends)) for ends in ranges))


def _signs_of_an_original(derivation: Derivation, reverse: Derivation) -> Advantage:
    """Those for a file, against a version that is at least as large."""
    signs = Advantage.SHARPNESS if derivation.blur > _REDUCED.blur else NONE
    if reverse.excess() < _EXPLAINED and (
        derivation.excess() >= _EXPLAINED or derivation.spreads_less(_REDUCED.spread)
    ):
        signs |= Advantage.SOURCE
    return signs


def _on_black(picture: images.Picture) -> Image.Image:
    """A transparent picture lies on white, where its white parts do not show."""
    assert picture.alpha
    return ImageChops.subtract(picture.image, ImageChops.invert(picture.alpha).convert("RGB"))


def _undoing(turn: int) -> int:
    """The turn that undoes a turn. Only the two quarter turns are not their own undoing."""
    return {5: 6, 6: 5}.get(turn, turn)


def _halved(size: tuple[int, int], most_pixels: int) -> tuple[int, int]:
    width, height = size
    while width * height > most_pixels:
        width, height = (width + 1) // 2, (height + 1) // 2
    return width, height
