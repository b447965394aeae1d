"""Slows password guessing without making any thread wait."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from werkzeug.exceptions import TooManyRequests

FREE_TRIES = 5
LONGEST_WAIT = 30  # seconds
MEMORY = 15 * 60  # seconds after which a client's failures are forgotten
MAX_CLIENTS = 32  # past this, newcomers share one record, so that more addresses gain nothing


@dataclass(frozen=True)
class _Failures:
    count: int = 0
    latest: float = -math.inf

    @property
    def next_try(self) -> float:
        over = min(self.count - FREE_TRIES, 10)
        return self.latest + (min(2.0**over, LONGEST_WAIT) if over >= 0 else 0)


class Throttle:
    """After a few wrong passwords, a client must wait ever longer between tries.

    A try that comes too early is refused whether right or wrong, so it teaches nothing. Success
    clears no record: behind a proxy, a guesser may share an address with a real user.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures: dict[str, _Failures] = {}
        self._lock = threading.Lock()

    def attempt(self, client: str, right: bool) -> bool:
        """Count a try and pass on whether it was right, or raise if it came too early."""
        with self._lock:
            now = self._clock()
            self._failures = {
                known: record
                for known, record in self._failures.items()
                if now - record.latest < MEMORY
            }
            if client not in self._failures and len(self._failures) >= MAX_CLIENTS:
                client = "everyone else"
            failures = self._failures.get(client, _Failures())
            if now < failures.next_try:
                seconds = math.ceil(failures.next_try - now)
                message = f"Too many wrong passwords. Try again in {seconds} s."
                raise TooManyRequests(message, retry_after=seconds)
            if not right:
                self._failures[client] = _Failures(failures.count + 1, now)
            return right
