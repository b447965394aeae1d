"""The signals that ask a process to stop: Ctrl-C, a shutdown, a terminal that is closed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# Windows sends SIGBREAK, and others SIGHUP, when the terminal is closed.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
STOP_SIGNALS = [number for number in signal.Signals if number.name in _NAMES]


def stop_like_ctrl_c(*always: signal.Signals) -> dict[signal.Signals, Any]:
    """Make each of them raise `KeyboardInterrupt`, so that the library is closed.

    One that is handled already, or ignored as under `nohup`, stays so, unless it is among
    `always`. Returns the old handlers.
    """
    if threading.current_thread() is not threading.main_thread():
        return {}
    fatal = [number for number in STOP_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]

    def interrupt(*_: object) -> None:
        for number in fatal:  # a closing terminal signals twice, which would cut the closing short
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    return {number: signal.signal(number, interrupt) for number in {*fatal, *always}}


@contextmanager
def stopping_like_ctrl_c(*always: signal.Signals) -> Iterator[None]:
    before = stop_like_ctrl_c(*always)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
