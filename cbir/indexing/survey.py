"""Comparing folders with what is stored: which files to read, which are gone, which offline."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from cbir.indexing import changes
from cbir.indexing.sidecars import folder_stamp
from cbir.indexing.walk import File, Listing, walk
from cbir.jobs import Progress
from cbir.paths import from_key, keys_above, last_name
from cbir.records import FolderState
from cbir.store import files, folders, skipped
from cbir.store.database import Database
from cbir.store.folders import Scope, StoredFolder
from cbir.store.skipped import Failure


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

    def folders(self) -> Counter[bytes]:
        """How many of the files each folder holds."""
        counts: Counter[bytes] = Counter()
        for folder_key, _, names in self._runs:
            counts[folder_key] += names.count(b"/")
        return counts

    def within(self, scope: Scope) -> "Files":
        covered = Files()
        covered._runs = [run for run in self._runs if scope.covers(run[0])]
        covered._count = covered.folders().total()
        return covered

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[File]:
        for folder_key, mount, names in self._runs:
            for name in bytes(names).split(b"/")[:-1]:
                yield File(folder_key, mount, name)


@dataclass
class Survey:
    tops: tuple[bytes, ...]
    scope: Scope
    fresh: Files = field(default_factory=Files)  # new, or perhaps changed
    gone: dict[bytes, list[bytes]] = field(default_factory=dict)  # names by folder
    states: dict[bytes, StoredFolder] = field(default_factory=dict)  # those that changed
    failures: list[Failure] = field(default_factory=list)  # new, or with a new reason
    recovered: set[bytes] = field(default_factory=set)  # failures that no longer stand
    unreachable: dict[bytes, FolderState] = field(default_factory=dict)
    inodes: dict[bytes, int] = field(default_factory=dict)  # of the folders that were listed
    unchanged: int = 0

    def state_of(self, key: bytes) -> FolderState:
        states = map(self.unreachable.get, keys_above(key))
        return next(filter(None, states), "online")

    def has_looked_at(self, key: bytes) -> bool:
        return key.startswith(self.tops) and self.state_of(key) == "online"


def read_error(key: bytes, error: OSError) -> Failure:
    reason = error.strerror or str(error)
    return Failure(key, f"Could not be read: {reason}. It is tried again at every scan.")


def survey(database: Database, tops: tuple[bytes, ...], progress: Progress) -> Survey:
    return _Surveyor(database, tops).run(progress)


def _is_listed(key: bytes) -> bool:
    """Whether a folder that cannot be found is there all the same, as with too long a path."""
    path = from_key(key)
    try:
        names = os.listdir(os.path.dirname(path))
    except OSError:
        return False
    return os.fsdecode(last_name(key)) in names and not os.path.islink(path)


class _Surveyor:
    def __init__(self, database: Database, tops: tuple[bytes, ...]) -> None:
        self._database, self._tops = database, tops
        with database.reading() as db:
            self._scope = folders.scope(db)
            self._unvisited = folders.stored(db)
            self._failures = skipped.failures(db)
        self._found = Survey(tops, self._scope)
        self._found.recovered = {path for path in self._failures if path.startswith(tops)}
        self._mounts: set[bytes] = set()
        self._links: list[File] = []

    def run(self, progress: Progress) -> Survey:
        progress.begin("Looking for photos")
        for listing in walk(self._tops, self._scope):
            self._compare(listing)
            progress.advance(len(listing.pictures))
        for link in self._links:
            self._found.fresh.append(link)
        unreachable = tuple(self._found.unreachable)
        for key, stored in self._unvisited.items():
            if key.startswith(self._tops) and stored.photos:
                if key.startswith(unreachable) or self._is_detached(stored):
                    self._found.unreachable.setdefault(key, "absent")
                    self._set_state(key, stored, stored._replace(offline=True))
                else:
                    self._compare_files(Listing(key, stored.mount or key), stored)
        return self._found

    def _is_detached(self, stored: StoredFolder) -> bool:
        """Whether the drive that a folder was on is no longer where it was attached."""
        mount = stored.mount
        return bool(mount and mount not in self._mounts and not os.path.ismount(from_key(mount)))

    def _compare(self, listing: Listing) -> None:
        if (state := self._state_of(listing)) != "online":
            self._found.unreachable[listing.key] = state
            if listing.error and state == "unreadable":
                self._fail(read_error(listing.key, listing.error))
            return
        self._mounts.add(listing.mount)
        self._found.inodes[listing.key] = listing.inode
        for name, error in listing.unread.items():
            if error:
                self._fail(read_error(listing.key + name, error))
                self._found.unreachable[listing.key + name + b"/"] = "unreadable"
        stored = self._unvisited.get(listing.key)
        if stored and not listing.pictures and self._is_detached(stored):
            return
        self._compare_files(listing, self._unvisited.pop(listing.key, None))

    def _state_of(self, listing: Listing) -> FolderState:
        if listing.error:
            is_gone = isinstance(listing.error, FileNotFoundError) and not _is_listed(listing.key)
            return "absent" if is_gone else "unreadable"
        # A bare mount point looks like an empty folder. Emptying a whole root is far rarer.
        attached_here = listing.key == listing.mount or listing.key in self._scope.roots
        return "empty" if listing.empty and not listing.unread and attached_here else "online"

    def _compare_files(self, listing: Listing, stored: StoredFolder | None) -> None:
        fresh = self._fresh_names(listing, stored) if stored else sorted(listing.pictures)
        self._found.unchanged += len(listing.pictures) - len(fresh)
        has_files_to_read = False
        for name in fresh:
            file = File(listing.key, listing.mount, name)
            failure = self._failures.get(file.key)
            if failure and failure.stands_for(listing.pictures[name]):
                self._found.recovered.discard(file.key)
            else:
                (self._links if name in listing.links else self._found.fresh).append(file)
                has_files_to_read = True
        if stored:
            # A photo that arrives under a new name may have other facts, as with new sidecars.
            is_checked = not has_files_to_read and stored.sidecars == folder_stamp(listing.sidecars)
            sidecars = stored.sidecars if is_checked else None
            now = stored._replace(mount=listing.mount, offline=False, sidecars=sidecars)
            self._set_state(listing.key, stored, now)

    def _fresh_names(self, listing: Listing, stored: StoredFolder) -> list[bytes]:
        """Compare a folder with its stored photos, and note those that are gone."""
        with self._database.reading() as db:
            before = files.in_folder(db, stored.id)
            if before == listing.pictures:
                return []
            fresh, restamped = changes.compare(db, listing, before)
        if restamped:  # at once, because these can be all the files of a library
            with self._database.writing() as db:
                files.restamp(db, stored.id, restamped)
        if gone := before.keys() - listing.pictures.keys() - listing.unread.keys():
            self._found.gone[listing.key] = sorted(gone)
        self._found.unchanged += len(before.keys() & listing.unread.keys())
        return fresh

    def _set_state(self, key: bytes, before: StoredFolder, now: StoredFolder) -> None:
        if now != before:
            self._found.states[key] = now

    def _fail(self, failure: Failure) -> None:
        self._found.recovered.discard(failure.path)
        if self._failures.get(failure.path) != failure:
            self._found.failures.append(failure)
