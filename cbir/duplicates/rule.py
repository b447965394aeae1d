"""The one rule: a file is a spare only if its keeper holds all that it holds, or its owner said so.

That is the picture, the facts, whatever depends on the file, and a place that is meant to be kept.
File times and sizes are no evidence.
"""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cbir.duplicates.choices import Chosen
from cbir.duplicates.companions import Companion
from cbir.duplicates.export import has_line_break
from cbir.duplicates.places import Obstacle, Places
from cbir.duplicates.records import Mark
from cbir.matching.versions import NONE, Advantage, Comparison
from cbir.metadata.name_dates import dates_in
from cbir.store.comparisons import Known
from cbir.store.duplicates import Member

_MOST_KEEPERS = 4  # tried for each file, so that a thousand copies do not cost a million tries


class Loss(NamedTuple):
    """What speaks against deleting a file while one keeper stays. Nothing, if all are empty."""

    obstacles: Obstacle = Obstacle(0)
    advantages: Advantage = NONE
    companions: Companion = Companion(0)

    @property
    def is_firm(self) -> bool:
        """Whether no choice in the group can overrule it."""
        return bool(self.obstacles & Obstacle.FIRM or self.companions & Companion.PROGRAM)

    @property
    def is_of_place(self) -> bool:
        """Whether a choice between the two folders has a say."""
        return bool(self.obstacles) and self.obstacles in Obstacle.PLACE and not self.advantages


class Decision(NamedTuple):
    file: Member
    mark: Mark
    keeper: Member | None = None  # the file that it was held against; None for the first
    loss: Loss = Loss()
    chosen: bool = False  # the mark is its owner's


class Rule:
    def __init__(self, places: Places, chosen: Chosen, known: Known) -> None:
        self._places, self._chosen, self._known = places, chosen, known

    def decide(self, files: Sequence[Member]) -> list[Decision]:
        """A decision for each file of a group. The keeper of a spare is never a spare itself."""
        first, *others = self._likeliest_keepers_first(files)
        decisions = [Decision(first, "kept", chosen=first.id in self._chosen.kept)]
        staying, staying_in = [first], {first.folder: first}
        for file in others:
            keepers = dict.fromkeys([*staying[:_MOST_KEEPERS], staying_in.get(file.folder, first)])
            decisions.append(min((self._decision(file, keeper) for keeper in keepers), key=_doubt))
            if decisions[-1].mark != "spare":
                staying.append(file)
                staying_in.setdefault(file.folder, file)
        return sorted(decisions, key=lambda one: one.mark == "spare")

    def uncompared(self, files: Sequence[Member]) -> Iterator[tuple[Member, Member]]:
        """The pairs whose comparison could show more files to be spares."""
        contents: dict[bytes, Member] = {}
        for decision in self.decide(files):
            if decision.mark != "spare":
                contents.setdefault(decision.file.digest, decision.file)
        staying = list(contents.values())
        for index, file in enumerate(staying):
            for keeper in staying[: min(index, _MOST_KEEPERS)]:
                if (file.digest, keeper.digest) not in self._known:
                    yield file, keeper

    def loss(self, file: Member, keeper: Member) -> Loss:
        identical = file.digest == keeper.digest
        comparison = Comparison(NONE, NONE) if identical else self._comparison(file, keeper)
        obstacles = self._places.obstacle(file, keeper, equal=comparison == (NONE, NONE))
        for obstacle, stands in (
            (Obstacle.UNCOMPARED, comparison is None),
            (Obstacle.KEEPER_DAMAGED, keeper.damaged),
            (Obstacle.OFFLINE, file.offline or keeper.offline),
            (Obstacle.LINE_BREAK, has_line_break(file.path)),
        ):
            if stands:
                obstacles |= obstacle
        return Loss(obstacles, comparison.first if comparison else NONE, Companion(file.companions))

    def _comparison(self, file: Member, keeper: Member) -> Comparison | None:
        return self._known.get((file.digest, keeper.digest))

    def _decision(self, file: Member, keeper: Member) -> Decision:
        loss = self.loss(file, keeper)
        if file.id in self._chosen.kept:
            return Decision(file, "kept", keeper, loss, chosen=True)
        if not any(loss):
            return Decision(file, "spare", keeper)
        if loss.is_firm:
            return Decision(file, "kept", keeper, loss)
        if self._is_released(file, keeper, loss):
            return Decision(file, "spare", keeper, loss, chosen=True)
        mark: Mark = "kept" if Obstacle.PREFERRED in loss.obstacles else "choice"
        return Decision(file, mark, keeper, loss)

    def _is_released(self, file: Member, keeper: Member, loss: Loss) -> bool:
        release = self._chosen.released.get(file.id)
        if not (release and keeper.id in self._chosen.kept and keeper.digest in release.kept):
            return False
        if release.companions is None:
            return loss.obstacles in Obstacle.UNCOMPARED and not loss.companions
        return loss.companions in release.companions  # one that came later was not given up

    def _likeliest_keepers_first(self, files: Sequence[Member]) -> list[Member]:
        places = self._places.order({file.folder for file in files})
        return sorted(
            files,
            key=lambda file: (
                file.id not in self._chosen.kept,
                file.offline,
                places[file.folder],
                file.rank,
                file.id not in self._chosen.dismissed,  # its owner wants this very file
                not file.companions,
                not dates_in(os.fsdecode(file.name)),  # it may be the photo's only date
                len(file.name),  # copies get longer names
                file.key,
            ),
        )


def _doubt(decision: Decision) -> tuple[int, ...]:
    """By which, of a file's decisions against several keepers, the most useful comes first."""
    loss = decision.loss
    return (
        decision.mark != "spare",
        loss.is_firm,
        Obstacle.UNCOMPARED in loss.obstacles,
        loss.advantages.bit_count(),
        loss.obstacles.bit_count(),
    )
