from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_sample_image

from cbir.descriptors import pattern
from cbir.descriptors.base import WorkingImage
from cbir.descriptors.pyramid import pyramid
from cbir.errors import BadLibrary, BadOption
from cbir.measures.histograms import TOTAL, entropy
from cbir.methods.pattern import PATTERN
from tests.pictures import scene

ODD_PICTURES = {
    "black": Image.new("RGB", (320, 240)),
    "white": Image.new("RGB", (320, 240), "white"),
    "one pixel": Image.new("RGB", (1, 1), "red"),
    "under a block": scene(1, (3, 2)),
    "one row": scene(1, (320, 1)),
    "one column": scene(1, (1, 320)),
    "odd sides": scene(1, (320, 65)),
}


def photo(name):
    return Image.fromarray(load_sample_image(f"{name}.jpg")).reduce(2)


def describe(image, codebook=None):
    return pattern.descriptor(codebook).describe(WorkingImage(image))


def stored(codebook):
    return np.frombuffer(codebook, pattern._STORED)[0]


def plain_histograms(image, codebook):
    """The paper's steps 2 to 4, one block at a time."""
    words, counts = stored(codebook), np.zeros((2, 3, 64))
    for level, (planes, stride) in enumerate(
        zip(pyramid(WorkingImage(image)), (4, 2, 2), strict=True)
    ):
        for top in range(0, planes.shape[1] - 3, stride):
            for left in range(0, planes.shape[2] - 3, stride):
                block = planes[:, top : top + 4, left : left + 4].astype(float)
                luma, chroma = block[0] + 16, block[1:, 1::2, 1::2] - 128
                for kind, (name, values) in enumerate(
                    {"achromatic": luma, "chromatic": chroma}.items()
                ):
                    errors = ((words[name] - values.ravel() / luma.mean()) ** 2).sum(axis=1)
                    counts[kind, level, errors.argmin()] += 1
    return (counts / counts.sum(axis=2, keepdims=True)).ravel() * TOTAL / 6


@pytest.mark.parametrize("image", [photo("flower"), scene(3, (90, 131))])
def test_histograms_match_the_plain_method(image):
    expected = plain_histograms(image, pattern.SHIPPED_CODEBOOK.read_bytes())
    # Rounding to whole shares, and a block or two that lie midway between words.
    assert np.abs(describe(image) - expected).sum() < 0.004 * TOTAL


def test_each_level_is_the_last_one_under_a_binomial_kernel():
    levels = pyramid(WorkingImage(scene(2)))
    assert [level.shape for level in levels] == [(3, 120, 160), (3, 60, 80), (3, 30, 40)]
    kernel = np.outer([1, 3, 3, 1], [1, 3, 3, 1]) / 64
    for finer, coarser in pairwise(levels):
        windows = np.lib.stride_tricks.sliding_window_view(finer, (4, 4), axis=(1, 2))
        expected = (windows[:, 1::2, 1::2] * kernel).sum(axis=(3, 4))
        np.testing.assert_allclose(coarser[:, 1:-1, 1:-1], expected, atol=1)


@pytest.mark.parametrize("name", ODD_PICTURES)
def test_any_picture_gives_six_histograms_of_equal_weight(name):
    with np.errstate(all="raise"):
        vector = describe(ODD_PICTURES[name])
    assert (vector.dtype, vector.shape, vector.sum()) == (np.uint16, (384,), TOTAL)
    np.testing.assert_allclose(vector.reshape(6, 64).sum(axis=1), TOTAL / 6, rtol=0.005)


def test_black_is_as_flat_as_gray():
    gray = Image.new("RGB", (320, 240), "gray")
    np.testing.assert_array_equal(describe(ODD_PICTURES["black"]), describe(gray))


def test_golden_values():
    """If these change, raise the versions of `pattern`, `look` and `subject`."""
    histograms = describe(photo("china")).reshape(6, 64)
    expected = [4.83, 5.08, 5.01, 4.9, 4.8, 4.78]
    np.testing.assert_allclose(entropy(6 * histograms), expected, atol=0.03)
    expected = [22.3, 22.7, 27.2, 32.7, 32.2, 31.8]
    np.testing.assert_allclose(histograms @ np.arange(64) * 6 / TOTAL, expected, atol=0.5)


@pytest.mark.parametrize("seed", range(3))
def test_a_smaller_copy_is_nearer_than_other_pictures(seed):
    rows = np.array([describe(scene(other)) for other in range(8)])
    nmi = PATTERN.measure("nmi").of(describe(scene(seed, (200, 150))))
    assert nmi.distances(rows).argmin() == seed


def test_training_depends_on_the_pictures_and_the_seed_alone():
    def train(seed):
        return pattern.train((scene(each) for each in range(3)), seed)

    first, again, other = train(0), train(0), train(1)
    # k-means adds up in an order that depends on its threads.
    np.testing.assert_allclose(stored(first)["chromatic"], stored(again)["chromatic"], atol=0.02)
    assert not np.allclose(stored(first)["chromatic"], stored(other)["chromatic"], atol=0.02)


def test_a_trained_codebook_fits_its_pictures():
    pictures = [scene(seed) for seed in range(4)]
    codebook = pattern.train(pictures)
    rows = np.array([describe(picture, codebook) for picture in pictures])
    assert np.abs(rows[0] - plain_histograms(pictures[0], codebook)).sum() < 0.004 * TOTAL
    assert rows.reshape(4, 2, 3, 64).any(axis=(0, 2)).all(), "every word is used"
    levels = np.searchsorted(stored(codebook)["thresholds"], rows.ravel(), side="right")
    np.testing.assert_allclose(np.bincount(levels, rows.ravel()) / rows.sum(), 1 / 8, atol=0.02)
    # How even the levels can be depends on how many bins tie, and that on k-means' rounding.
    below = {least: (rows < least).mean() for least in range(1, int(rows.max()))}
    for quarters, least in enumerate(stored(codebook)["coarse_thresholds"].tolist(), 1):
        evenest = min(abs(share - quarters / 4) for share in below.values())
        assert abs(below[least] - quarters / 4) == pytest.approx(evenest)


@pytest.mark.parametrize(
    "picture", [ODD_PICTURES["black"], ODD_PICTURES["one pixel"], Image.effect_noise((320, 240), 1)]
)
def test_blank_pictures_teach_nothing(picture):
    with pytest.raises(BadOption, match="too little detail"):
        pattern.train([picture.convert("RGB")] * 20)


@pytest.mark.filterwarnings("error")
def test_one_gray_picture_is_enough_to_train():
    codebook = pattern.train([scene(1).convert("L").convert("RGB")])
    assert (np.diff(stored(codebook)["thresholds"].astype(int)) > 0).all()
    vector = describe(scene(2), codebook)
    nmi = PATTERN.using(codebook).measure("nmi").of(vector)
    assert nmi.distances(vector[None]) == pytest.approx(0, abs=1e-9)


def test_training_keeps_a_fair_sample_of_a_long_stream():
    drawn = pattern._draw(iter(range(10_000)), 400, np.random.default_rng(0))
    assert len(set(drawn)) == 400
    assert np.mean(drawn) == pytest.approx(5000, abs=400)


def test_training_on_nothing_is_refused():
    with pytest.raises(BadOption, match="no photos"):
        pattern.train([])


def test_a_damaged_codebook_is_refused():
    with pytest.raises(BadLibrary, match="cbir train"):
        PATTERN.using(pattern.SHIPPED_CODEBOOK.read_bytes()[:-1])
