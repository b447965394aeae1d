"""Copies of a library that are still being written, and those that a kill has left."""

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cbir.store import locks
from cbir.store.format import beside

_SUFFIX = ".cbir-partial"


def name_for(target: Path) -> Path:
    return beside(target, f".{os.urandom(4).hex()}{_SUFFIX}")


@contextmanager
def writing(target: Path) -> Iterator[Path]:
    """A private, empty file beside the target, which is removed unless it has been renamed."""
    target.parent.stat()  # taking the lock would make a folder that was mistyped
    remove_abandoned(target)
    partial = name_for(target)
    try:
        with locks.holding(beside(partial, "-lock")):
            partial.touch(mode=0o600)
            yield partial
    finally:
        _remove(partial)


def remove_abandoned(target: Path) -> None:
    """Remove the partial copies in a file's folder that no running process has locked."""
    of_first_release = f"{glob.escape(target.name)}.[0-9]*.partial"
    with suppress(OSError):  # what we may not remove is another account's
        for pattern in (f"*{_SUFFIX}", f"*{_SUFFIX}-lock", of_first_release):
            for file in target.parent.glob(pattern):
                partial = file.with_name(file.name.removesuffix("-lock"))
                if not locks.is_held(beside(partial, "-lock")):
                    _remove(partial)


def _remove(partial: Path) -> None:
    for suffix in ("-journal", "-wal", "-shm", "", "-lock"):
        with suppress(OSError):
            beside(partial, suffix).unlink()
