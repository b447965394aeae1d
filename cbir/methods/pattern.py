"""The same visual patterns: the method of the second paper."""

from functools import lru_cache

from cbir.descriptors import pattern
from cbir.measures.histograms import blend_histograms
from cbir.methods.base import Cut, Method
from cbir.methods.histograms import histogram_measures


@lru_cache(maxsize=4)
def _with_codebook(codebook: bytes | None) -> Method:
    return Method(
        name="pattern",
        label="Same texture",
        hint="Photos with the same visual patterns",
        order=30,
        descriptor=pattern.descriptor(codebook),
        measures=histogram_measures("nmi", *pattern.thresholds(codebook), strong=Cut(worst=0.88)),
        implied_by=("nc", "mi", "nmi", "mid"),
        blend=blend_histograms,
        learn=pattern.train,
        with_recorded=_with_codebook,
    )


PATTERN = _with_codebook(None)
