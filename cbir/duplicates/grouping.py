"""From the files that show one picture to the groups that are listed."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from sqlite3 import Connection

from cbir.store import duplicates as store
from cbir.store.duplicates import Member


def regroup(db: Connection, pictures: Iterable[int]) -> None:
    for picture in pictures:
        store.replace_groups(db, picture, _groups(store.members(db, picture)))


def _groups(members: list[Member]) -> Iterator[list[Member]]:
    """No file is in two groups, and no group has two that share a verdict."""
    contents = [list(files) for _, files in groupby(members, lambda member: member.rank)]
    same: list[Member] = []
    ruled: set[int] = set()
    for files in contents:
        # A verdict on two contents also holds for further files with those contents.
        verdicts = set().union(*(file.verdicts for file in files))
        files = _undismissed(files)
        # Only the best content was compared with the others. Without it, they stay apart.
        if files[0].rank == 0 or (same and ruled.isdisjoint(verdicts)):
            same += files
            ruled |= verdicts
        elif len(files) > 1:
            yield files
    if len(same) > 1:
        yield same


def _undismissed(files: list[Member]) -> list[Member]:
    """Of identical files, one for each verdict. The user wants those, so they are the keepers."""
    kept: list[Member] = []
    ruled: set[int] = set()
    for file in sorted(files, key=lambda file: (file.offline, not file.verdicts)):
        if ruled.isdisjoint(file.verdicts):
            kept.append(file)
            ruled |= file.verdicts
    return kept
