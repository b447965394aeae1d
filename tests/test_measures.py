"""Each measure against a slow, plain oracle, and the properties that the papers state."""

import math
from statistics import harmonic_mean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

from cbir.measures.base import Rows
from cbir.measures.columns import Columns
from cbir.measures.dense import Angle, unit
from cbir.measures.histograms import TOTAL, blend_histograms, entropy, normalize
from cbir.measures.palette import Palette
from cbir.measures.rgb import Quadratic, bin_of
from cbir.methods import COLOR
from cbir.methods.base import Cut
from cbir.methods.histograms import histogram_measures
from tests.methods import measures_of

THRESHOLDS = (1, 5, 20, 60, 150, 400, 2000)
MEASURES = {
    each.name: each.of for each in histogram_measures("l1", THRESHOLDS, THRESHOLDS, Cut())
} | {"quadratic": Quadratic}
quick = settings(derandomize=True, deadline=None, max_examples=15, database=None)
seeds = st.integers(0, 2**32 - 1)


def histograms(seed, count):
    """From one full bin to nearly flat, some of them nearly equal."""
    rng = np.random.default_rng(seed)
    shares = [rng.dirichlet(np.full(512, 10 ** rng.uniform(-3.5, 1))) for _ in range(count)]
    near = [row + rng.random() ** 4 * shares[0] * 100 for row in shares[count // 2 :]]
    return np.stack([normalize(row) for row in shares[: count // 2] + near])


def shannon(p):
    return -sum(share * math.log2(share) for share in p if share)


def kld(p, q):
    p, q = (0.99 * shares + 0.01 / len(shares) for shares in (p, q))
    return sum(a * math.log2(a / b) for a, b in zip(p, q, strict=True))


def quadratic(p, q):
    colors = np.array([(r, g, b) for r in range(8) for g in range(8) for b in range(8)])
    apart = np.linalg.norm(colors[:, None] - colors, axis=2)
    return (p - q) @ (1 - apart / math.sqrt(3 * 7**2)) @ (p - q)


def levels(p):
    return np.array([sum(round(share * TOTAL) >= least for least in THRESHOLDS) for share in p])


def counted(p, q):
    """H(X), H(Y) and I(X;Y) from the co-occurrence matrix."""
    x, y = levels(p), levels(q)
    return [mutual_info_score(*pair) / math.log(2) for pair in ((x, x), (y, y), (x, y))]


def parzen(p, q):
    """The same from equation 5, summed over all pairs of bins."""
    x, y = (np.exp(-(np.subtract.outer(v, v) ** 2) / (2 * 0.5**2)) for v in (levels(p), levels(q)))
    of_x, of_y, joint = (-np.log2(window.mean(axis=1)).mean() for window in (x, y, x * y))
    return of_x, of_y, max(of_x + of_y - joint, 0)


FROM_ENTROPIES = {
    "mi": lambda x, y, mutual: -mutual,
    "nmi": lambda x, y, mutual: 1 - mutual / max(x, y) if max(x, y) > 1e-9 else 0,
    "mid": lambda x, y, mutual: x + y - 2 * mutual,
}
JOINT_MEASURES = [each.name for each in COLOR.measures if each.joint]
ORACLES = {
    "l1": lambda q, p: np.abs(p - q).sum(),
    "l2": math.dist,
    "cosine": lambda q, p: math.acos(min(p @ q / math.hypot(*p) / math.hypot(*q), 1)),
    "quadratic": quadratic,
    "entropy": lambda q, p: abs(shannon(p) - shannon(q)),
    "kld": kld,
    "mre": lambda q, p: max(kld(q, p), kld(p, q)),
    "nc": lambda q, p: 1 - np.corrcoef(p, q)[0, 1],
} | {name: lambda q, p, f=f: f(*counted(q, p)) for name, f in FROM_ENTROPIES.items()}


def all_pairs(name, rows):
    return np.stack([MEASURES[name](row).distances(rows) for row in rows])


def test_every_measure_has_an_oracle():
    assert set(ORACLES) == set(measures_of(COLOR))


@pytest.mark.parametrize("name", ORACLES)
@quick
@given(seeds)
def test_measure_agrees_with_its_oracle(name, seed):
    rows = histograms(seed, 4)
    expected = [ORACLES[name](rows[0] / TOTAL, row / TOTAL) for row in rows]
    assert MEASURES[name](rows[0]).distances(rows) == pytest.approx(expected, abs=1e-7)


@quick
@given(seeds)
def test_mid_has_levels_of_its_own(seed):
    rows = histograms(seed, 4)
    x, y = np.searchsorted([5, 60, 400], rows[:2], side="right")
    nats = mutual_info_score(x, x) + mutual_info_score(y, y) - 2 * mutual_info_score(x, y)
    mid = histogram_measures("mid", THRESHOLDS, (5, 60, 400), Cut())[0].of
    assert mid(rows[0]).distances(rows[1:2]) == pytest.approx(nats / math.log(2), abs=1e-7)


@pytest.mark.parametrize("name", JOINT_MEASURES)
@quick
@given(seeds)
def test_parzen_window_agrees_with_equation_5(name, seed):
    rows = histograms(seed, 4)
    expected = [FROM_ENTROPIES[name](*parzen(rows[0] / TOTAL, row / TOTAL)) for row in rows]
    found = MEASURES[name](rows[0], parzen=True).distances(rows)
    assert found == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("name", MEASURES)
@quick
@given(seeds)
def test_bounds_are_never_above_distances(name, seed):
    rows = histograms(seed, 60)
    for options in [{}, {"parzen": True}] if name in JOINT_MEASURES else [{}]:
        measure = MEASURES[name](rows[0], **options)
        assert (measure.bounds(Rows(rows)) <= measure.distances(rows) + 1e-5).all()


@pytest.mark.parametrize("name", ["l1", "l2", "cosine", "entropy", "nmi", "mid"])
@quick
@given(seeds)
def test_distance_axioms(name, seed):
    apart = all_pairs(name, histograms(seed, 8))
    assert (apart >= 0).all()
    assert np.diag(apart) == pytest.approx(0, abs=1e-7)
    assert apart == pytest.approx(apart.T, abs=1e-7)
    assert (apart[:, :, None] + apart[None] >= apart[:, None, :] - 1e-7).all()


@quick
@given(seeds)
def test_mre_is_symmetric_and_zero_only_for_equal_histograms(seed):
    rows = histograms(seed, 8)
    apart = all_pairs("mre", rows)
    assert apart == pytest.approx(apart.T)
    assert ((apart == 0) == (rows[:, None] == rows).all(axis=2)).all()


def test_mre_breaks_the_triangle_inequality_and_kld_is_not_symmetric():
    rows = np.zeros((3, 512), np.uint16)
    rows[:, :2] = [(TOTAL, 0), (TOTAL * 3 // 4, TOTAL // 4), (0, TOTAL)]
    assert all_pairs("kld", rows)[0, 1] < all_pairs("kld", rows)[1, 0] / 2
    rows[:, :2] = [(TOTAL * 7 // 8, TOTAL // 8), (TOTAL // 2,) * 2, (TOTAL // 8, TOTAL * 7 // 8)]
    apart = all_pairs("mre", rows)
    assert apart[0, 2] > apart[0, 1] + apart[1, 2]


@quick
@given(seeds)
def test_l1_bounds_the_entropy_difference_as_in_theorem_3_3(seed):
    rows = histograms(seed, 30)
    l1, difference = all_pairs("l1", rows), all_pairs("entropy", rows)
    close = (l1 > 0) & (l1 <= 0.5)
    assert close.any()
    assert (difference[close] <= -l1[close] * np.log2(l1[close] / 512)).all()


@pytest.mark.parametrize("name", MEASURES)
def test_disjoint_and_flat_histograms_give_finite_distances(name):
    rows = np.vstack([np.eye(512, dtype=np.uint16)[:2] * TOTAL, normalize(np.ones(512))])
    assert np.isfinite(all_pairs(name, rows)).all()


def test_entropy_runs_from_one_color_to_all_colors():
    assert entropy(normalize(np.eye(512)[3])) == 0
    assert entropy(normalize(np.ones(512))) == pytest.approx(9)


@quick
@given(seeds)
def test_normalized_histograms_sum_to_the_total_and_round_by_less_than_one(seed):
    counts = np.random.default_rng(seed).integers(0, 50, 512) ** 3
    shares = normalize(counts)
    assert shares.sum() == TOTAL
    assert np.abs(shares - counts / counts.sum() * TOTAL).max() < 1


def test_a_negative_example_takes_its_bins_away():
    rows = np.array([[TOTAL // 2, TOTAL // 2, 0], [0, TOTAL, 0]], np.uint16)
    assert blend_histograms(rows, np.array([1, -0.5])).tolist() == [TOTAL, 0, 0]


@quick
@given(seeds, st.integers(1, 5))
def test_palette_bounds_are_never_above_distances(seed, colors):
    rows = histograms(seed, 60)
    measure = Palette(np.random.default_rng(seed).integers(1, 256, (colors, 4)).astype(float))
    assert (measure.bounds(Rows(rows)) <= measure.distances(rows) + 1e-5).all()


PURE_COLORS = np.array([(255, 0, 0), (0, 0, 255), (0, 255, 0), (255, 255, 255), (0, 0, 0)])


@quick
@given(seeds, st.integers(1, 4))
def test_palette_agrees_with_its_formula(seed, colors):
    """These colors lie so far apart that each bin counts for one of them alone."""
    random = np.random.default_rng(seed)
    rows = np.zeros((20, 512), np.uint16)
    bins = bin_of(PURE_COLORS.astype(np.uint8).T)
    rows[:, bins] = [normalize(counts) for counts in random.integers(1, 99, (20, 5)) ** 2]
    wanted = random.integers(1, 100, colors)
    expected = [
        1
        - math.sqrt(harmonic_mean(np.minimum(row[bins[:colors]] / TOTAL / wanted * sum(wanted), 1)))
        for row in rows
    ]
    measure = Palette(np.column_stack([PURE_COLORS[:colors], wanted]).astype(float))
    assert measure.distances(rows) == pytest.approx(expected)


@pytest.mark.parametrize("shares", [(50, 50), (95, 5)])
def test_a_little_of_each_wanted_color_beats_a_lot_of_one(shares):
    red, blue, *_, black = bin_of(PURE_COLORS.astype(np.uint8).T)
    rows = np.zeros((3, 512), np.uint16)
    rows[:, [red, blue, black]] = [
        normalize(np.array(row)) for row in ((3, 1, 96), (1, 0, 0), (0, 0, 1))
    ]
    both, one, neither = Palette(np.column_stack([PURE_COLORS[:2], shares])).distances(rows)
    assert both < COLOR.palette.strong.worst < 0.999 < one < neither


@quick
@given(seeds)
def test_angle_agrees_with_floating_point(seed):
    rows = np.random.default_rng(seed).integers(-127, 128, (9, 200), dtype=np.int8)
    directions = rows / np.linalg.norm(rows.astype(float), axis=1, keepdims=True)
    assert Angle(rows[0]).distances(rows) == pytest.approx(1 - directions @ directions[0], abs=1e-9)


@quick
@given(seeds, st.sampled_from([300, 10_000, 70_000]))
def test_columns_give_back_common_and_rare_bins(seed, count):
    rng = np.random.default_rng(seed)
    used = rng.random((count, 40)) < np.linspace(0, 1, 40) ** 3
    rows = (rng.integers(1, TOTAL, used.shape) * used).astype(np.uint16)
    columns = Columns(rows)
    assert np.array_equal([columns[bin] for bin in range(40)], rows.T)
    assert (columns.nbytes < rows.nbytes) == (count > 300)


@pytest.mark.parametrize("name", ["mi", "nmi"])
def test_merged_levels_rule_out_most_rows(name):
    rows = histograms(0, 200)
    measure = MEASURES[name](rows[entropy(rows).argsort()[100]])
    fifth_nearest = np.sort(measure.distances(rows))[4]
    assert np.mean(measure.bounds(Rows(rows)) > fifth_nearest) > 0.5


def test_angles_bounds_are_its_distances_in_single_precision():
    rows = np.random.default_rng(0).integers(-128, 128, (9, 64), dtype=np.int8)
    rows[1] = 0
    expected = 1 - unit(rows) @ unit(rows[0])
    np.testing.assert_allclose(Angle(rows[0]).bounds(Rows(rows)), expected, atol=2e-6)
