"""Which of today's files a stored choice is about.

A choice names each file by its content. Among files of equal content it follows the photo's id,
which lasts through moves, or else its path, which lasts through leaving the library and returning.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from cbir.duplicates.companions import Companion
from cbir.store.choices import KEPT, Entry
from cbir.store.duplicates import Member


class Release(NamedTuple):
    """The owner's word that a file may go, so long as one of these contents is kept."""

    kept: set[bytes]
    # None for a further copy of the file: what it holds may go, but its place was never settled.
    companions: Companion | None


class Chosen:
    """What the owner has said about the files of one cluster."""

    def __init__(self, entries: Iterable[Entry], members: Sequence[Member]) -> None:
        self.sides: dict[int, dict[int, int]] = defaultdict(dict)  # by photo, then by verdict
        self.dismissed: set[int] = set()  # those that a dismissal names, and not their copies
        self.kept: set[int] = set()
        self.released: dict[int, Release] = {}
        by_verdict = defaultdict(list)
        for entry in entries:
            by_verdict[entry.verdict].append(entry)
        for _, choice in sorted(by_verdict.items()):  # so that the latest word holds
            (self._keep if choice[0].kind == "keep" else self._dismiss)(choice, members)

    def _dismiss(self, entries: list[Entry], members: Sequence[Member]) -> None:
        named = named_files(entries, members)
        self.dismissed.update(named)
        # What was said of two contents also holds for further files with those contents.
        by_content = {entry.digest: entry for entry in reversed(entries)}
        for file in members:
            if entry := named.get(file.id) or by_content.get(file.digest):
                self.sides[file.id][entry.verdict] = entry.side

    def _keep(self, entries: list[Entry], members: Sequence[Member]) -> None:
        named = named_files(entries, members)
        kept = {entry.digest for entry in entries if entry.side == KEPT}
        given_up = {entry.digest for entry in entries} - kept
        # While a kept file's drive is away, its id can go to a copy. Its path still names it.
        kept_at = {(entry.digest, entry.key): entry for entry in entries if entry.side == KEPT}
        for file in members:
            entry = named.get(file.id) or kept_at.get((file.digest, file.key))
            if entry and entry.side == KEPT:
                self.kept.add(file.id)
                self.released.pop(file.id, None)
            elif entry:
                self.kept.discard(file.id)
                self.released[file.id] = Release(kept, Companion(entry.companions))
            elif file.digest in given_up:
                self.released.setdefault(file.id, Release(kept, None))


def named_files(entries: Sequence[Entry], members: Sequence[Member]) -> dict[int, Entry]:
    """The entry of each photo that has one."""
    named: dict[int, Entry] = {}

    def assign(entries: Iterable[Entry], key: Callable[[Entry | Member], object]) -> list[Entry]:
        free = defaultdict(list)
        for file in reversed(members):
            if file.id not in named:
                free[file.digest, key(file)].append(file.id)
        left = []
        for entry in entries:
            if ids := free[entry.digest, key(entry)]:
                named[ids.pop()] = entry
            else:
                left.append(entry)
        return left

    left = assign(assign(entries, attrgetter("id")), attrgetter("key"))
    # The file is gone, but a copy may have taken over. Only what protects a file passes to it.
    left = [entry for entry in left if entry.kind != "keep" or entry.side == KEPT]
    assign(assign(left, lambda one: one.key.rpartition(b"/")[2]), lambda _: None)
    return named
