"""Worker processes, so that a decoder that crashes or hangs costs one file and not the program.

They are plain subprocesses that exchange pickles over pipes. Unlike `multiprocessing`, that asks
for no `__main__` guard in the user's script, and ties each crash to the one call that caused it.
"""

import faulthandler
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Self, TypeVar, TypeVarTuple, cast

from cbir.errors import BadPicture, Cancelled, CannotReadNow, Unavailable
from cbir.images import limits
from cbir.signals import STOP_SIGNALS

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

TIMEOUT = 120.0  # seconds for one call
MOST_WORKERS = 16
_NICER = 10  # steps of priority that work in the background gives up

_START = "import sys; sys.path[:] = sys.argv[1:]; import cbir.workers; cbir.workers._serve()"
_READY = b"cbir worker ready\n"
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)

# Held while a worker of any pool has a large picture in memory.
_large_picture = threading.Lock()


class Crashed(BadPicture):
    """A call ended its worker process, or ran out of time."""


class Killed(Crashed, CannotReadNow):
    """The worker was ended from outside, as the system does when memory runs short."""


class _NotBegun(Exception):
    """The worker was gone before it took the call, which is therefore not to blame."""


class Workers:
    """Up to `count` processes, each started when first needed. Any thread may use the pool.

    `background` lowers their priority, so that searches stay quick while they index.
    """

    def __init__(
        self, count: int | None = None, *, background: bool = False, timeout: float = TIMEOUT
    ) -> None:
        self.count = count or min(_usable_cores(), MOST_WORKERS)
        self._background = background
        self._timeout = timeout
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._closed = False
        self._changed = threading.Condition()

    def call(self, function: Callable[[*Arguments], T], *args: *Arguments) -> T:
        """Run a top-level function in a worker, and return or raise what it does.

        Raises `Crashed` if the worker dies or hangs in it, `Cancelled` after `close`, and
        `Unavailable` if no worker can be started.
        """
        request = pickle.dumps((function, args), pickle.HIGHEST_PROTOCOL)
        while True:
            with suppress(_NotBegun), self._worker() as worker:
                succeeded, outcome = pickle.loads(worker.run(request, self._timeout))
                break
        if succeeded:
            return cast(T, outcome)
        raise limits.short_of_memory() if isinstance(outcome, MemoryError) else outcome

    def close(self) -> None:
        """End the processes, and with `Cancelled` the calls that run or wait."""
        with self._changed:
            self._closed = True
            for worker in self._busy:
                worker.kill()
            self._changed.notify_all()
            while self._idle:
                self._idle.pop().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _worker(self) -> Iterator["_Worker"]:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or len(self._busy) < self.count)
            if self._closed:
                raise Cancelled("Stopped before the picture was read.")
            worker = self._idle.pop() if self._idle else _Worker(self._background)
            self._busy.add(worker)
        try:
            yield worker
        except BaseException:
            worker.kill()  # after Ctrl-C it may still be at work
            if self._closed:
                raise Cancelled("Stopped before the picture was read.") from None
            raise
        finally:
            with self._changed:
                self._busy.remove(worker)
                if worker.killed:
                    worker.close()
                else:
                    self._idle.append(worker)
                self._changed.notify_all()


class _Worker:
    """The parent's end of one process."""

    def __init__(self, background: bool) -> None:
        self.killed = False
        self._fresh = True
        # "" stands for the current folder, whose files must not pass for modules.
        path = [str(entry) or str(Path(__file__).parents[1]) for entry in sys.path]
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, *path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=os.environ | _ONE_THREAD,
                **_apart_from_terminal(background),
            )
        except OSError as error:
            raise _cannot_start(str(error)) from error
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        if background and sys.platform != "win32":
            with suppress(OSError):
                lower = os.getpriority(os.PRIO_PROCESS, 0) + _NICER
                os.setpriority(os.PRIO_PROCESS, self._process.pid, lower)

    def run(self, request: bytes, timeout: float) -> bytes:
        self._hand_over(request, timeout)
        began = time.monotonic()
        try:
            with ExitStack() as held:
                while (reply := pickle.load(self._replies)) == "large":
                    held.enter_context(self._turn())
                    began = time.monotonic()
                    _send(self._requests, "go")
                return cast(bytes, reply)
        except (EOFError, OSError, pickle.UnpicklingError):
            if self._was_killed():
                raise Killed(str(limits.short_of_memory())) from None
            slow = time.monotonic() - began >= 0.95 * timeout
            what = f"took more than {timeout:g} seconds over" if slow else "crashed on"
            raise Crashed(
                f"The decoder {what} this file. Save it again from a photo editor."
            ) from None

    def kill(self) -> None:
        self.killed = True
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:  # leaving it closes the pipes and waits
            pass

    def _was_killed(self) -> bool:
        with suppress(subprocess.TimeoutExpired):  # its pipes close just before it ends
            return sys.platform != "win32" and self._process.wait(1) == -signal.SIGKILL
        return False

    def _hand_over(self, request: bytes, timeout: float) -> None:
        fresh, self._fresh = self._fresh, False
        last_words = b"it ended at once"
        try:
            while fresh and (line := self._replies.readline()) != _READY:
                if not line:
                    raise EOFError
                last_words = line.strip() or last_words
            _send(self._requests, (request, timeout))
            pickle.load(self._replies)
        except (EOFError, OSError):
            if fresh:
                raise _cannot_start(last_words.decode(errors="replace")) from None
            raise _NotBegun from None

    @contextmanager
    def _turn(self) -> Iterator[None]:
        while not _large_picture.acquire(timeout=0.1):
            if self.killed:
                raise EOFError
        try:
            yield
        finally:
            _large_picture.release()


def lower_thread_priority() -> None:
    """For work in the background that no worker can do. Only Linux has priorities by thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            lower = os.getpriority(os.PRIO_PROCESS, os.getpid()) + _NICER
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), lower)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _apart_from_terminal(background: bool) -> dict[str, Any]:
    """Options that keep Ctrl-C from a worker even while it starts; the parent decides."""
    if sys.platform == "win32":
        priority = subprocess.BELOW_NORMAL_PRIORITY_CLASS if background else 0
        return {"creationflags": subprocess.CREATE_NO_WINDOW | priority}
    return {"process_group": 0}


def _cannot_start(reason: str) -> Unavailable:
    return Unavailable(
        f"Cannot start a process to read pictures ({reason}). Close other programs and try again, "
        "or install cbir again."
    )


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    """The worker's end: answer calls until the parent goes away."""
    for stop in STOP_SIGNALS:  # a shutdown is no fault of the file in hand
        signal.signal(stop, signal.SIG_IGN)
    # Native libraries print at will, so the pipes move off the standard streams.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    has_turn = False

    def listen() -> None:
        try:
            while True:
                inbox.put(pickle.load(requests))
        finally:
            os._exit(0)

    def wait_for_turn() -> None:
        nonlocal has_turn
        if not has_turn:
            faulthandler.cancel_dump_traceback_later()
            _send(replies, "large")
            has_turn = inbox.get() == "go"
            faulthandler.dump_traceback_later(timeout, exit=True)

    limits.wait_for_turn = wait_for_turn
    threading.Thread(target=listen, daemon=True).start()
    replies.write(b"\n" + _READY)
    replies.flush()
    while True:
        request, timeout = inbox.get()
        has_turn = False
        _send(replies, "begun")
        # This watchdog needs no interpreter lock, so it also ends a hang in native code.
        faulthandler.dump_traceback_later(timeout, exit=True)
        reply = _answer(request)
        faulthandler.cancel_dump_traceback_later()
        _send(replies, reply)
        del request, reply


def _answer(request: bytes) -> bytes:
    try:
        function, args = pickle.loads(request)
        return pickle.dumps((True, function(*args)), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        trace = f"In a worker process:\n{traceback.format_exc()}"
        if not isinstance(error, BadPicture):
            error.add_note(trace)
        try:
            reply = pickle.dumps((False, error))
            pickle.loads(reply)
        except Exception:  # not every exception survives pickling
            return pickle.dumps((False, RuntimeError(trace)))
        return reply
