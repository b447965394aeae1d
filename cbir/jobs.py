"""One runner for all long work. Work resumes by being run again: each step is committed."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from cbir.errors import Cancelled, CbirError

log = logging.getLogger(__name__)

RESCAN_MINUTES = 15  # how often a server looks for new photos, unless told otherwise
ACTIVE = ("waiting", "running")  # the states of a job that has not ended
_STEPS_TO_JUDGE = 20  # the first steps wait for workers to start, so their rate misleads


class Progress:
    """How far some work has come, and the means to stop it. Any thread may read or cancel it."""

    def __init__(self) -> None:
        self.stage = ""
        self.done = 0
        self.total: int | None = None
        self._began = time.monotonic()
        self._cancelled = threading.Event()

    def begin(self, stage: str, total: int | None = None) -> None:
        """Start a stage, named for the user, of `total` steps if that is known."""
        self.check()
        self.stage, self.done, self.total, self._began = stage, 0, total, time.monotonic()

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        self.check()

    def check(self) -> None:
        """Raise `Cancelled` if someone has asked the work to stop."""
        if self._cancelled.is_set():
            raise Cancelled("Stopped. What was finished is kept; run it again to continue.")

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def rate(self) -> float:
        """Steps a second in this stage."""
        return self.done / max(time.monotonic() - self._began, 1e-3)

    @property
    def seconds_left(self) -> float | None:
        """An estimate, once a quarter of the stage or enough of its steps are done."""
        done, total, rate = self.done, self.total, self.rate
        if not (total and rate) or done < min(_STEPS_TO_JUDGE, total / 4):
            return None
        return max(total - done, 0) / rate


@dataclass
class Job:
    kind: str  # for programs, such as "index"
    name: str  # for people
    work: Callable[[Progress], Any]
    owner: object = None
    progress: Progress = field(default_factory=Progress)
    state: Literal["waiting", "running", "done", "cancelled", "failed"] = "waiting"
    result: Any = None
    error: str | None = None

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    def run(self) -> None:
        self.state = "running"
        try:
            self.result = self.work(self.progress)
        except Cancelled:
            self.state = "cancelled"
        except CbirError as error:
            self.error, self.state = str(error), "failed"
        except Exception:
            log.exception("The job %r failed", self.name)
            self.error, self.state = "Something went wrong; the log has the details.", "failed"
        else:
            self.state = "done"


class Jobs:
    """Runs jobs in the background, one after another."""

    def __init__(self) -> None:
        self.last: Job | None = None
        self._queue: list[Job] = []  # the first one is in hand
        self._changed = threading.Condition()

    @property
    def current(self) -> Job | None:
        with self._changed:
            return self._queue[0] if self._queue else None

    def submit(
        self, kind: str, name: str, work: Callable[[Progress], Any], owner: object = None
    ) -> Job:
        """Queue work, unless the same job of the same owner is waiting and will do it anyway."""
        with self._changed:
            for job in self._queue[1:]:
                if (job.kind, job.name, job.owner) == (kind, name, owner):
                    return job
            job = Job(kind, name, work, owner)
            self._queue.append(job)
            if len(self._queue) == 1:
                threading.Thread(target=self._drain, args=[job], daemon=True).start()
            return job

    def cancel(self) -> None:
        """Stop the running job and drop those that wait."""
        with self._changed:
            for job in self._queue[1:]:
                job.state = "cancelled"
            del self._queue[1:]
            if self._queue:
                self._queue[0].progress.cancel()

    def wait(self, timeout: float | None = None) -> bool:
        """Block until no job is left, and say whether that came before the timeout."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._queue, timeout)

    def _drain(self, job: Job | None) -> None:
        while job:
            job.run()
            with self._changed:
                self.last = self._queue.pop(0)
                job = self.current
                self._changed.notify_all()
