"""Lock files, which keep threads and processes apart. A dead process holds nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cbir.store.failures import trying
from cbir.store.format import beside


def file_for(library: Path, purpose: str) -> Path:
    return beside(library, f"-{purpose}.lock")


def remove_all(library: Path) -> None:
    for purpose in ("write", "scan"):
        file_for(library, purpose).unlink(missing_ok=True)


@contextmanager
def holding(file: Path, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    import filelock  # slow to import, and a search never needs it

    lock = filelock.FileLock(file, mode=0o600)
    with trying("write in", file.parent):
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.1, poll_interval=0.005)
            except filelock.Timeout:
                waiting()
    try:
        yield
    finally:
        lock.release()


def is_held(file: Path) -> bool:
    import filelock

    try:
        with filelock.FileLock(file, timeout=0, mode=0o600):
            return False
    except filelock.Timeout:
        return True
