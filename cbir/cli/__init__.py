"""The `cbir` command: parse, call the library, show the result."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from cbir.cli.parser import build_parser
from cbir.errors import BadOption, CbirError
from cbir.text import printable


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write to a file in a code page. Not every terminal has every script.
            encoding = "utf-8" if os.name == "nt" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    argv = sys.argv[1:] if argv is None else argv
    try:
        arguments = build_parser(argv).parse_args(argv)
        gc.freeze()  # going through all modules for garbage took a seventh of a short search
        arguments.run(arguments)
        sys.stdout.flush()
    except CbirError as error:
        print(f"cbir: {printable(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, BadOption) else 1
    except KeyboardInterrupt:
        print("\ncbir: Stopped. What was finished is kept.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `cbir search ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0
