"""Arrays in, distances out. The table below lists the measures for any histogram."""

from collections.abc import Callable, Sequence
from functools import partial

from cbir.measures.base import Array, Measure
from cbir.measures.divergence import EntropyDifference, MaximumRelativeEntropy, RelativeEntropy
from cbir.measures.geometric import L1, L2, Correlation, Cosine
from cbir.measures.information import InformationDistance, MutualInformation, NormalizedInformation

# These take `parzen=True` to estimate joint probabilities with a Parzen window.
JOINT_MEASURES = ("mi", "nmi", "mid")


def histogram_measures(
    default: str, levels: Sequence[int], coarse_levels: Sequence[int]
) -> dict[str, Callable[..., Measure]]:
    """The measures by name, `default` first. The levels are the thresholds of mutual information.

    `mid` favors any row whose levels have little entropy, so it takes fewer, more even ones.
    """
    measures: dict[str, Callable[[Array], Measure]] = {
        "l1": L1,
        "l2": L2,
        "cosine": Cosine,
        "entropy": EntropyDifference,
        "kld": RelativeEntropy,
        "mre": MaximumRelativeEntropy,
        "nc": Correlation,
        "mi": partial(MutualInformation, levels=levels),
        "nmi": partial(NormalizedInformation, levels=levels),
        "mid": partial(InformationDistance, levels=coarse_levels),
    }
    return {default: measures[default]} | measures
