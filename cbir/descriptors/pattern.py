"""Histograms of visual patterns (Hou, Fan and Li, "Image retrieval using mutual information")."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL.Image import Image

from cbir.descriptors.base import Descriptor, WorkingImage
from cbir.descriptors.pyramid import pyramid
from cbir.errors import BadLibrary, BadOption
from cbir.measures.base import Array
from cbir.measures.histograms import normalize

SHIPPED_CODEBOOK = Path(__file__).with_name("data") / "codebook.bin"

WORDS = 64
BLOCK = 4
STRIDES = (4, 2, 2)  # blocks overlap at the coarser levels, which would have too few otherwise
# Added to every luma, so that a black block is flat and noise in the shadows is no strong pattern.
LUMA_FLOOR = 16
LEVELS, COARSE_LEVELS = 8, 4  # to which mutual information reduces a bin's share

TRAINING_PICTURES = 400
_TRAINING_BLOCKS = 100_000
# Words learned from blank pictures would all be one, and so would all histograms.
_FEWEST_PATTERNED_BLOCKS = 8 * WORDS
_PATTERNED = 0.05  # a block's range of brightness over its mean; less is noise or a gradient

_STORED = np.dtype(
    [
        ("achromatic", "<f4", (WORDS, BLOCK**2)),
        ("chromatic", "<f4", (WORDS, BLOCK**2 // 2)),
        ("thresholds", "<u2", (LEVELS - 1,)),
        ("coarse_thresholds", "<u2", (COARSE_LEVELS - 1,)),
    ]
)


@dataclass(frozen=True, eq=False)
class Codebook:
    """The words of both kinds, one a row."""

    achromatic: Array
    chromatic: Array

    def histograms(self, working: WorkingImage) -> NDArray[np.uint16]:
        """The achromatic histogram of each level, finest first, then the chromatic ones."""
        achromatic, chromatic = zip(*_blocks_by_level(working), strict=True)
        shares = [_word_shares(vectors, self.achromatic) for vectors in achromatic]
        shares += [_word_shares(vectors, self.chromatic) for vectors in chromatic]
        return normalize(np.concatenate(shares))


def descriptor(codebook: bytes | None = None) -> Descriptor:
    """The descriptor for a codebook that `train` made, or for the shipped one."""
    return Descriptor(version=1, dtype=np.uint16, describe=partial(histograms, codebook=codebook))


def histograms(working: WorkingImage, codebook: bytes | None = None) -> NDArray[np.uint16]:
    words, *_ = _parse(codebook or _shipped())
    return working.shared(words.histograms)


def thresholds(codebook: bytes | None) -> tuple[list[int], list[int]]:
    """The shares at which a bin reaches each of `LEVELS`, and each of `COARSE_LEVELS`."""
    return _parse(codebook or _shipped())[1:]


def train(images: Iterable[Image], seed: int = 0) -> bytes:
    """Learn a codebook, with the thresholds that turn a bin's share into a level."""
    random = np.random.default_rng(seed)
    pictures = _draw(images, TRAINING_PICTURES, random)
    if not pictures:
        raise BadOption("There are no photos to learn patterns from. Index some first.")
    achromatic, chromatic = [], []
    for picture in pictures:
        luma, chroma = map(
            np.concatenate, zip(*_blocks_by_level(WorkingImage(picture)), strict=True)
        )
        chosen = random.permutation(len(luma))[: _TRAINING_BLOCKS // len(pictures)]
        achromatic.append(luma[chosen])
        chromatic.append(chroma[chosen])
    blocks = np.concatenate(achromatic)
    if (
        len(np.unique(blocks[np.ptp(blocks, axis=1) > _PATTERNED], axis=0))
        < _FEWEST_PATTERNED_BLOCKS
    ):
        raise BadOption("These photos have too little detail to learn patterns from. Index more.")
    words = Codebook(
        _cluster(blocks, plain=1, seed=seed),
        _cluster(np.concatenate(chromatic), plain=0, seed=seed),
    )
    shares = np.concatenate([words.histograms(WorkingImage(each)) for each in pictures])
    # Eight levels with equally many bins would go mostly to small counts, which are noise.
    fine, coarse = _thresholds(shares, LEVELS, weights=shares), _thresholds(shares, COARSE_LEVELS)
    return np.array((words.achromatic, words.chromatic, fine, coarse), _STORED).tobytes()


def block_vectors(level: Array, stride: int) -> tuple[Array, Array]:
    """Equation 1 for each block of a level: achromatic rows of 16 and chromatic rows of 8."""
    windows = sliding_window_view(level, (BLOCK, BLOCK), axis=(1, 2))[:, ::stride, ::stride]
    # With the blocks along the last axis, each step below runs over long contiguous rows.
    planes = windows.transpose(0, 3, 4, 1, 2)
    luma = planes[0].astype(np.float32, order="C").reshape(BLOCK**2, -1)
    chroma = planes[1:, 1::2, 1::2].astype(np.float32, order="C").reshape(BLOCK**2 // 2, -1)
    luma += LUMA_FLOOR
    chroma -= 128
    scale = BLOCK**2 / luma.sum(axis=0)
    return (luma * scale).T, (chroma * scale).T


def _blocks_by_level(working: WorkingImage) -> list[tuple[Array, Array]]:
    return list(map(block_vectors, working.shared(pyramid), STRIDES))


def _word_shares(vectors: Array, words: Array) -> Array:
    # The nearest word has the largest v·w − |w|²/2.
    closeness = vectors @ words.T
    closeness -= np.einsum("ij,ij->i", words, words) / 2
    return np.bincount(closeness.argmax(axis=1), minlength=WORDS) / len(vectors)


def _draw(images: Iterable[Image], count: int, random: "np.random.Generator") -> list[Image]:
    """A fair sample of a stream of any length (reservoir sampling)."""
    drawn: list[Image] = []
    for seen, image in enumerate(images):
        if seen < count:
            drawn.append(image)
        elif (place := random.integers(seen + 1)) < count:
            drawn[place] = image
    return drawn


def _cluster(vectors: Array, plain: float, seed: int) -> Array:
    """k-means that favors the blocks near a plain one, in which every value is `plain`.

    Unweighted, it spends most words on rare strong edges and colors. Most bins then stay empty,
    and mutual information has little to compare.
    """
    from sklearn.cluster import KMeans

    distinct, counts = np.unique(vectors, axis=0, return_counts=True)
    if len(distinct) < WORDS:
        # Gray photos have one chromatic vector. The spare words are copies, which are never chosen.
        return np.resize(distinct, (WORDS, vectors.shape[1]))
    weights = counts / (np.linalg.norm(distinct - plain, axis=1) + 0.1) ** 2
    means = KMeans(WORDS, init="random", n_init=1, max_iter=20, random_state=seed)
    return np.asarray(means.fit(distinct, sample_weight=weights).cluster_centers_)


def _thresholds(shares: Array, levels: int, weights: Array | None = None) -> Array:
    """The shares that part the bins most evenly, made to rise strictly from 1 or more.

    Many bins have equal shares, such as that of one block. A plain quantile would always count
    those to the level above, however uneven that made it.
    """
    steps = np.arange(1, levels)
    below = np.cumsum(np.bincount(shares.ravel(), None if weights is None else weights.ravel()))
    evenest = 1 + np.abs(below / below[-1] - steps[:, None] / levels).argmin(axis=1)
    return np.asarray(np.maximum.accumulate(np.maximum(evenest - steps, 0)) + steps)


@cache
def _shipped() -> bytes:
    return SHIPPED_CODEBOOK.read_bytes()


# With one object for one codebook, `WorkingImage.shared` sees that two descriptors want the same.
@lru_cache(maxsize=8)
def _parse(codebook: bytes) -> tuple[Codebook, list[int], list[int]]:
    if len(codebook) != _STORED.itemsize:
        raise BadLibrary("The library's codebook is damaged. Run `cbir train --reset`.")
    stored = np.frombuffer(codebook, _STORED)[0]
    words = Codebook(stored["achromatic"].copy(), stored["chromatic"].copy())
    return words, stored["thresholds"].tolist(), stored["coarse_thresholds"].tolist()
