"""The `cbir` command: parse, call the library, show the result."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from cbir.cli.parser import build_parser
from cbir.errors import BadOption, CbirError
from cbir.signals import stopping_like_ctrl_c
from cbir.text import printable


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write to a file in a code page. Not every terminal has every script.
            encoding = "utf-8" if os.name == "nt" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        with stopping_like_ctrl_c():
            _run(sys.argv[1:] if argv is None else argv)
    except CbirError as error:
        _complain(f"cbir: {printable(str(error))}")
        return 2 if isinstance(error, BadOption) else 1
    except KeyboardInterrupt as stop:  # a command that can go on later says so in a note
        _complain(" ".join(["\ncbir: Stopped.", *getattr(stop, "__notes__", [])]))
        return 130
    except BrokenPipeError:  # as in `cbir search ... | head`
        return 1
    except OSError as error:
        subject = f"use {error.filename}" if error.filename else "finish"
        _complain(printable(f"cbir: Cannot {subject}: {error.strerror or error}."))
        return 1
    finally:
        _drop_unwritable_output()
    return 0


def _run(argv: Sequence[str]) -> None:
    try:
        parser = build_parser(argv)
        if not argv:
            parser.exit(2, parser.format_help())
        arguments = parser.parse_args(argv)
        gc.freeze()  # going through all modules for garbage took a seventh of a short search
        arguments.run(arguments)
    finally:
        print(end="", flush=True)  # a full disk shows only now


def _complain(line: str) -> None:
    with suppress(OSError):  # the terminal has been closed
        print(line, file=sys.stderr, flush=True)


def _drop_unwritable_output() -> None:
    """Or Python would try again as it exits, and print a traceback."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
