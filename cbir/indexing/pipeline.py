"""Doing something to many items on all cores, with the results in batches to commit."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

from cbir.jobs import Progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_BATCH_SECONDS = 0.5  # the most work that a kill can lose, and how soon a search sees a photo
_BATCH_ITEMS = 256
_AHEAD = 16  # items in hand for each thread, so that one slow file does not idle the others
_POLL_SECONDS = 0.05


def in_batches(
    work: Callable[[Item], Outcome],
    items: Iterable[Item],
    threads: int,
    progress: Progress,
    steps: Callable[[Item], int] = lambda _: 1,
) -> Iterator[list[tuple[Item, Outcome]]]:
    """Each item with its outcome, in the order given, so that ids do not depend on timing."""
    remaining = iter(items)
    running: deque[tuple[Item, Future[Outcome]]] = deque()
    batch: list[tuple[Item, Outcome]] = []
    pool = ThreadPoolExecutor(threads)
    due = time.monotonic() + _BATCH_SECONDS
    try:
        while True:
            for item in islice(remaining, _AHEAD * threads - len(running)):
                running.append((item, pool.submit(work, item)))
            if running and wait([running[0][1]], _POLL_SECONDS).done:
                item, future = running.popleft()
                batch.append((item, future.result()))
            if batch and (not running or len(batch) >= _BATCH_ITEMS or time.monotonic() >= due):
                yield batch
                progress.advance(sum(steps(item) for item, _ in batch))
                batch, due = [], time.monotonic() + _BATCH_SECONDS
                continue
            if not running:
                return
            progress.check()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
