"""The first paper's run times: its formulas, applied to every histogram."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cbir.evaluation.scoring import median_ms
from cbir.measures.base import Array
from cbir.measures.divergence import SMOOTHING
from cbir.measures.histograms import in_chunks

_CHUNK = 128  # rows; with more, allocating arrays takes longer than the formula


def plain_scans(histograms: Array, entropies: Array, epsilon: float) -> dict[str, float]:
    """Milliseconds for a query, with the histograms in memory in order of entropy."""
    histograms, entropies = histograms[entropies.argsort()], np.sort(entropies)
    smoothed = (1 - SMOOTHING) * histograms + SMOOTHING / histograms.shape[1]

    def scan(distances: Callable[[Array, Array], Array], own: Array, rows: Array) -> object:
        return in_chunks(partial(distances, own), rows, rows=_CHUNK).argsort()

    def window(row: int) -> slice:
        low = entropies.searchsorted(entropies[row] - epsilon)
        return slice(low, entropies.searchsorted(entropies[row] + epsilon))

    searches = {
        "EELN": lambda row: scan(_l1, histograms[row], histograms[window(row)]),
        "L1": lambda row: scan(_l1, histograms[row], histograms),
        "MRE": lambda row: scan(_mre, smoothed[row], smoothed),
    }
    return {name: median_ms(search, range(len(entropies))) for name, search in searches.items()}


def _l1(own: Array, rows: Array) -> Array:
    return np.asarray(np.abs(rows - own).sum(axis=1))


def _mre(own: Array, rows: Array) -> Array:
    logs = np.log2(rows / own)
    return np.asarray(np.maximum((rows * logs).sum(axis=1), -(own * logs).sum(axis=1)))
