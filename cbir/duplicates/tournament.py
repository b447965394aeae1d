"""From likely pairs to families, with few comparisons and no chains.

Two families join when their best photos are the same picture. In the end each member is compared
with the best photo itself, so that A like B and B like C never makes C a spare of A.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from cbir.jobs import Progress
from cbir.measures.base import Array

Pair = tuple[int, int]

_CHANCES = 3  # failed comparisons, after which a photo only meets those with chances left
_AT_ONCE = 512


class Tournament:
    def __init__(self, winners: Callable[[list[Pair]], Iterable[int | None]]) -> None:
        """`winners` gives the better photo of each pair, or None for two different pictures."""
        self._winners = winners
        self._beaten_by: dict[int, int] = {}
        self._above: dict[int, int] = {}  # the same, with shortcuts towards the best
        self._failures: Counter[int] = Counter()

    def families(self, pairs: Array, progress: Progress) -> list[list[int]]:
        """Lists of photos, the best first, from rows of two photos, the likeliest first."""
        progress.begin("Comparing pictures", len(pairs))
        for start in range(0, len(pairs), _AT_ONCE):
            waiting = pairs[start : start + _AT_ONCE].tolist()
            refused: set[frozenset[int]] = set()
            while waiting:
                waiting = self._round(waiting, refused, progress)
        return self._confirmed(progress)

    def _round(
        self, pairs: list[Pair], refused: set[frozenset[int]], progress: Progress
    ) -> list[Pair]:
        """Compare the pairs that share no family, all at once, and return the others."""
        now: list[Pair] = []
        later: list[Pair] = []
        busy: set[int] = set()
        for first, second in pairs:
            pair = self._best(first), self._best(second)
            hopeless = min(self._failures[photo] for photo in pair) >= _CHANCES
            if pair[0] == pair[1] or hopeless or frozenset(pair) in refused:
                continue
            if busy.isdisjoint(pair):
                now.append(pair)
                busy.update(pair)
            else:
                later.append(pair)
        progress.advance(len(pairs) - len(now) - len(later))
        for pair, winner in zip(now, self._winners(now), strict=True):
            progress.advance()
            if winner is None:
                refused.add(frozenset(pair))
                self._failures.update(pair)
            else:
                loser = sum(pair) - winner
                self._beaten_by[loser] = self._above[loser] = winner
        return later

    def _best(self, photo: int) -> int:
        while (above := self._above.get(photo)) is not None:
            self._above[photo] = self._above.get(above, above)
            photo = above
        return photo

    def _confirmed(self, progress: Progress) -> list[list[int]]:
        members = [(self._best(photo), photo) for photo in reversed(self._beaten_by)]
        unmet = [(best, photo) for best, photo in members if self._beaten_by[photo] != best]
        progress.begin("Confirming groups", len(unmet))
        strangers = set()
        for (_, photo), winner in zip(unmet, self._winners(unmet), strict=True):
            if winner is None:
                strangers.add(photo)
            progress.advance()
        families = defaultdict(list)
        for best, photo in members:
            if photo not in strangers:
                families[best].append(photo)
        return [[best, *others] for best, others in families.items()]
