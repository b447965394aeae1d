"""The measures that suit any histogram."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from cbir.measures.divergence import EntropyDifference, MaximumRelativeEntropy, RelativeEntropy
from cbir.measures.geometric import L1, L2, Correlation, Cosine
from cbir.measures.information import InformationDistance, MutualInformation, NormalizedInformation
from cbir.methods.base import Cut, NamedMeasure


def histogram_measures(
    default: str, levels: Sequence[int], coarse_levels: Sequence[int], strong: Cut
) -> list[NamedMeasure]:
    """With `default` first, which alone has the cut: whoever picks another wants all its matches.

    The levels are the thresholds of mutual information. `mid` favors any row whose levels have
    little entropy, so it takes fewer, more even ones.
    """
    mi = partial(MutualInformation, levels=levels)
    nmi = partial(NormalizedInformation, levels=levels)
    mid = partial(InformationDistance, levels=coarse_levels)
    measures = [
        NamedMeasure("l1", "L1 distance", L1),
        NamedMeasure("l2", "L2 (Euclidean) distance", L2),
        NamedMeasure("cosine", "Cosine angle", Cosine),
        NamedMeasure("entropy", "Entropy difference", EntropyDifference),
        NamedMeasure("kld", "Kullback–Leibler divergence", RelativeEntropy),
        NamedMeasure("mre", "Maximum relative entropy", MaximumRelativeEntropy),
        NamedMeasure("nc", "Normalized correlation", Correlation),
        NamedMeasure("mi", "Mutual information", mi, joint=True),
        NamedMeasure("nmi", "Normalized mutual information", nmi, joint=True),
        NamedMeasure("mid", "Mutual information distance", mid, joint=True),
    ]
    first, *others = sorted(measures, key=lambda measure: measure.name != default)
    return [replace(first, strong=strong), *others]
