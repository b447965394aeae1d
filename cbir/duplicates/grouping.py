"""From the files that show one picture to the groups that are listed, each with its decisions."""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from cbir.duplicates.choices import Chosen
from cbir.duplicates.clustering import Pair
from cbir.duplicates.places import Places
from cbir.duplicates.rule import Decision, Rule
from cbir.store import choices, comparisons, groups
from cbir.store import duplicates as store
from cbir.store.comparisons import Known
from cbir.store.duplicates import Member


class Grouper:
    def __init__(self, db: Connection) -> None:
        self._db, self._places = db, Places(db)

    def regroup(self, clusters: Iterable[int]) -> None:
        for cluster in clusters:
            groups.clear(self._db, cluster)
            rule, parts = self._prepare(store.members(self._db, cluster))
            for files in parts:
                decisions = rule.decide(files)
                groups.add(self._db, cluster, _stored(decisions))
                groups.add_overlaps(self._db, cluster, _overlaps(rule, decisions))

    def uncompared(self, members: list[Member]) -> Iterator[Pair]:
        rule, parts = self._prepare(members)
        for files in parts:
            yield from ((file.id, keeper.id) for file, keeper in rule.uncompared(files))

    def _prepare(self, members: list[Member]) -> tuple[Rule, list[list[Member]]]:
        digests = {file.digest for file in members}
        known = comparisons.among(self._db, digests) if len(digests) > 1 else {}
        chosen = Chosen(choices.entries(self._db, digests), members)
        parts = [files for files in _parts(members, chosen, known) if len(files) > 1]
        return Rule(self._places, chosen, known), parts


def _parts(members: list[Member], chosen: Chosen, known: Known) -> list[list[Member]]:
    """No file is in two groups, and no group has two files that a dismissal set apart."""
    # Only the best content was compared with all the others. Without it, they stay apart.
    has_best = any(file.rank == 0 for file in members)
    parts: list[tuple[list[Member], dict[int, int]]] = []
    for file in members:
        sides = chosen.sides[file.id]
        for files, taken in parts:
            first = files[0].digest
            alike = first == file.digest or (has_best and known.get((first, file.digest), True))
            if alike and all(taken.get(verdict, side) == side for verdict, side in sides.items()):
                files.append(file)
                taken.update(sides)
                break
        else:
            parts.append(([file], dict(sides)))
    return [files for files, _ in parts]


def _stored(decisions: list[Decision]) -> groups.StoredGroup:
    files = [decision.file for decision in decisions]
    return groups.StoredGroup(
        kind="identical" if len({file.digest for file in files}) == 1 else "same",
        saving=sum(one.file.size for one in decisions if one.mark == "spare"),
        size=sum(file.size for file in files),
        undecided=any(one.mark == "choice" for one in decisions),
        files=[
            groups.StoredFile(
                one.file.id, one.mark, one.keeper and one.keeper.id, one.chosen, *one.loss
            )
            for one in decisions
        ],
    )


def _overlaps(rule: Rule, decisions: list[Decision]) -> Iterator[tuple[int, int, int]]:
    """Each file that another folder holds too, and whose place is unsettled; with both folders."""
    for file, mark, keeper, loss, _ in decisions:
        if keeper and mark == "choice" and loss.is_of_place:
            yield file.id, file.folder_id, keeper.folder_id
            if rule.loss(keeper, file).is_of_place:
                yield keeper.id, keeper.folder_id, file.folder_id
