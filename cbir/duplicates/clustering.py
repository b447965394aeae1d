"""From likely pairs to clusters of one picture each, with few comparisons and no chains.

Two clusters join when their best photos are the same picture. In the end each member is compared
with the best photo itself, so that A like B and B like C never groups C with A.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from cbir.jobs import Progress
from cbir.measures.base import Array

Pair = tuple[int, int]
# Gives the better photo of each pair, or None for two different pictures.
BetterOf = Callable[[list[Pair]], Iterable[int | None]]

_MOST_FAILURES = 3  # comparisons, after which a photo is only compared with those that have fewer
_AT_ONCE = 512


def clusters(pairs: Array, better_of: BetterOf, progress: Progress) -> list[list[int]]:
    """Lists of photos, the best first, from rows of two photos, the likeliest first."""
    forest = _Forest(better_of, progress)
    progress.begin("Comparing pictures", len(pairs))
    for start in range(0, len(pairs), _AT_ONCE):
        waiting = pairs[start : start + _AT_ONCE].tolist()
        different: set[frozenset[int]] = set()
        while waiting:
            waiting = forest.join(waiting, different)
    return forest.confirmed()


class _Forest:
    """Union-find, in which the root of each tree is its best photo."""

    def __init__(self, better_of: BetterOf, progress: Progress) -> None:
        self._better_of, self._progress = better_of, progress
        self._parents: dict[int, int] = {}  # each was compared with its child
        self._shortcuts: dict[int, int] = {}  # the same, but nearer to the root
        self._failures: Counter[int] = Counter()

    def join(self, pairs: list[Pair], different: set[frozenset[int]]) -> list[Pair]:
        """Compare the pairs that share no cluster, all at once, and return the others."""
        now: list[Pair] = []
        later: list[Pair] = []
        busy: set[int] = set()
        for first, second in pairs:
            pair = self._root(first), self._root(second)
            hopeless = min(self._failures[photo] for photo in pair) >= _MOST_FAILURES
            if pair[0] == pair[1] or hopeless or frozenset(pair) in different:
                continue
            if busy.isdisjoint(pair):
                now.append(pair)
                busy.update(pair)
            else:
                later.append(pair)
        self._progress.advance(len(pairs) - len(now) - len(later))
        for pair, better in zip(now, self._better_of(now), strict=True):
            self._progress.advance()
            if better is None:
                different.add(frozenset(pair))
                self._failures.update(pair)
            else:
                worse = sum(pair) - better
                self._parents[worse] = self._shortcuts[worse] = better
        return later

    def confirmed(self) -> list[list[int]]:
        members = [(self._root(photo), photo) for photo in reversed(self._parents)]
        uncompared = [(best, photo) for best, photo in members if self._parents[photo] != best]
        self._progress.begin("Confirming groups", len(uncompared))
        refused = set()
        for (_, photo), better in zip(uncompared, self._better_of(uncompared), strict=True):
            if better is None:
                refused.add(photo)
            self._progress.advance()
        others = defaultdict(list)
        for best, photo in members:
            if photo not in refused:
                others[best].append(photo)
        return [[best, *photos] for best, photos in others.items()]

    def _root(self, photo: int) -> int:
        while (above := self._shortcuts.get(photo)) is not None:
            self._shortcuts[photo] = self._shortcuts.get(above, above)
            photo = above
        return photo
