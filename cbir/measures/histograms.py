"""Normalized histograms, stored as whole shares of `TOTAL`, and their entropy."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array

# Fits uint16 and divides by 1024, 7 and 9, so that halves, quarters and sixths are exact.
TOTAL = 64_512


def normalize(counts: Array) -> NDArray[np.uint16]:
    """Scale counts to sum to exactly `TOTAL`; the largest remainders round up."""
    exact = counts * (TOTAL / counts.sum(dtype=np.float64))
    shares: NDArray[np.uint16] = exact.astype(np.uint16)
    short = TOTAL - int(shares.sum())
    shares[np.argsort(shares - exact, kind="stable")[:short]] += 1
    return shares


def blend_histograms(vectors: Array, weights: Array) -> NDArray[np.uint16]:
    """A weighted mean in which negative weights take bins away, but never below zero."""
    return normalize(np.maximum(weights @ vectors, 0))


def entropy(histograms: Array) -> NDArray[np.float64]:
    """Shannon's −Σ p·log₂ p along the last axis, in bits."""
    weighted = histograms * np.log2(np.maximum(histograms, 1) / TOTAL)
    return np.asarray(np.abs(weighted.sum(axis=-1)) / TOTAL)


def in_chunks(function: Callable[..., Array], *arrays: Array, rows: int = 512) -> Array:
    """`function(*arrays)`, a few rows at a time, so that its temporary arrays stay in the cache."""
    parts = [slice(start, start + rows) for start in range(0, len(arrays[0]), rows)]
    return np.concatenate([function(*(array[part] for array in arrays)) for part in parts])
