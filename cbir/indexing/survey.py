"""Comparing folders with what is stored: which files to read, which are gone, which offline."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from cbir.indexing.walk import Listing, walk
from cbir.jobs import Progress
from cbir.paths import from_key
from cbir.store import files, folders, skipped
from cbir.store.database import Database
from cbir.store.folders import StoredFolder
from cbir.store.skipped import Failure


class File(NamedTuple):
    folder_key: bytes
    mount: bytes
    name: bytes

    @property
    def key(self) -> bytes:
        return self.folder_key + self.name

    @property
    def path(self) -> str:
        return from_key(self.key)


class Files:
    """A list of files, in the few bytes each that a million of them can afford."""

    def __init__(self) -> None:
        self._runs: list[tuple[bytes, bytes, bytearray]] = []
        self._count = 0

    def append(self, file: File) -> None:
        if not self._runs or self._runs[-1][0] != file.folder_key:
            self._runs.append((file.folder_key, file.mount, bytearray()))
        self._runs[-1][2].extend(file.name + b"/")
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[File]:
        for folder_key, mount, names in self._runs:
            for name in bytes(names).split(b"/")[:-1]:
                yield File(folder_key, mount, name)


@dataclass
class Survey:
    fresh: Files = field(default_factory=Files)  # new, or with another size or time
    gone: dict[bytes, list[bytes]] = field(default_factory=dict)  # names by folder
    states: dict[bytes, StoredFolder] = field(default_factory=dict)  # those that changed
    failures: list[Failure] = field(default_factory=list)  # new, or with a new reason
    recovered: set[bytes] = field(default_factory=set)  # failures that no longer stand
    unchanged: int = 0


def read_error(key: bytes, error: OSError) -> Failure:
    reason = error.strerror or str(error)
    return Failure(key, f"Could not be read: {reason}. It is tried again at every scan.")


def survey(database: Database, tops: tuple[bytes, ...], progress: Progress) -> Survey:
    return _Surveyor(database, tops).run(progress)


class _Surveyor:
    def __init__(self, database: Database, tops: tuple[bytes, ...]) -> None:
        self._database, self._tops = database, tops
        with database.reading() as db:
            self._scope = folders.scope(db)
            self._unvisited = folders.stored(db)
            self._failures = skipped.failures(db)
        self._found = Survey(recovered={path for path in self._failures if path.startswith(tops)})
        self._unreachable: list[bytes] = []
        self._mounts: set[bytes] = set()
        self._links: list[File] = []

    def run(self, progress: Progress) -> Survey:
        progress.begin("Looking for photos")
        for listing in walk(self._tops, self._scope):
            self._compare(listing)
            progress.advance(len(listing.pictures))
        for link in self._links:
            self._found.fresh.append(link)
        unreachable = tuple(self._unreachable)
        for key, stored in self._unvisited.items():
            if key.startswith(self._tops) and stored.photos:
                if key.startswith(unreachable) or self._is_detached(stored):
                    self._set_state(key, stored, stored._replace(offline=True))
                else:
                    self._compare_files(Listing(key, stored.mount or key), stored)
        return self._found

    def _is_detached(self, stored: StoredFolder) -> bool:
        """Whether the drive that a folder was on is no longer where it was attached."""
        mount = stored.mount
        return bool(mount and mount not in self._mounts and not os.path.ismount(from_key(mount)))

    def _compare(self, listing: Listing) -> None:
        if listing.error and not isinstance(listing.error, FileNotFoundError):
            self._fail(read_error(listing.key, listing.error))
        # A bare mount point looks like an empty folder. Emptying a whole root is far rarer.
        attached_here = listing.key == listing.mount or listing.key in self._scope.roots
        if listing.error or (listing.empty and not listing.unread and attached_here):
            self._unreachable.append(listing.key)
            return
        self._mounts.add(listing.mount)
        for name, error in listing.unread.items():
            if error:
                self._fail(read_error(listing.key + name, error))
                self._unreachable.append(listing.key + name + b"/")
        stored = self._unvisited.get(listing.key)
        if stored and not listing.pictures and self._is_detached(stored):
            return
        self._compare_files(listing, self._unvisited.pop(listing.key, None))

    def _compare_files(self, listing: Listing, stored: StoredFolder | None) -> None:
        before = {}
        if stored:
            self._set_state(
                listing.key, stored, stored._replace(mount=listing.mount, offline=False)
            )
            with self._database.reading() as db:
                before = files.in_folder(db, stored.id)
        if gone := before.keys() - listing.pictures.keys() - listing.unread.keys():
            self._found.gone[listing.key] = sorted(gone)
        fresh = sorted(name for name, seen in listing.pictures.items() if before.get(name) != seen)
        self._found.unchanged += len(listing.pictures) - len(fresh)
        self._found.unchanged += len(before.keys() & listing.unread.keys())
        for name in fresh:
            file = File(listing.key, listing.mount, name)
            failure = self._failures.get(file.key)
            if failure and (failure.size, failure.modified) == listing.pictures[name]:
                self._found.recovered.discard(file.key)
            else:
                (self._links if name in listing.links else self._found.fresh).append(file)

    def _set_state(self, key: bytes, before: StoredFolder, now: StoredFolder) -> None:
        if now != before:
            self._found.states[key] = now

    def _fail(self, failure: Failure) -> None:
        self._found.recovered.discard(failure.path)
        if self._failures.get(failure.path) != failure:
            self._found.failures.append(failure)
