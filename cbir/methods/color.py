"""The same colors: the method of the first paper."""

from cbir.descriptors import color
from cbir.measures.histograms import blend_histograms
from cbir.measures.palette import Palette
from cbir.measures.rgb import Quadratic
from cbir.methods.base import Cut, Method, NamedMeasure
from cbir.methods.histograms import histogram_measures

# Most bins are empty and the others span four decades, so each level is four times the last.
_LEVELS = (1, 4, 16, 64, 256, 1024, 4096)

_STRONG = Cut(worst=1.3)  # the two pictures share 35% of their colors
_STRONG_PALETTE = Cut(worst=0.85)  # a single color covers about 2% of the picture

COLOR = Method(
    name="color",
    label="Same colors",
    hint="Photos with the same mix of colors",
    order=20,
    descriptor=color.DESCRIPTOR,
    measures=[
        *histogram_measures("l1", _LEVELS, _LEVELS[1::2], _STRONG),
        NamedMeasure("quadratic", "Quadratic form", Quadratic),
    ],
    implied_by=("l1", "l2", "cosine", "quadratic", "entropy", "kld", "mre"),
    blend=blend_histograms,
    palette=NamedMeasure("palette", "Share of the colors", Palette, strong=_STRONG_PALETTE),
)
