"""Lists of files to save: for spreadsheets, and for scripts."""

import csv
import io
import os
from collections.abc import Callable, Sequence

from cbir.duplicates.records import Spares
from cbir.errors import BadOption
from cbir.text import UNPRINTABLE


def as_csv(spares: Spares) -> bytes:
    """For spreadsheets: UTF-8 with a byte order mark, and no cell that reads as a formula."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["spare", "keeper", "kind", "bytes"])
    for spare in spares.spares:
        writer.writerow([_cell(spare.path), _cell(spare.keeper), spare.kind, spare.size])
    return text.getvalue().encode("utf-8-sig")


def as_paths(spares: Spares) -> bytes:
    """One path a line."""
    return path_list([spare.path for spare in spares.spares], "paths")


def as_nul(spares: Spares) -> bytes:
    """Each path followed by a NUL, for `xargs -0`."""
    return path_list([spare.path for spare in spares.spares], "nul")


FORMATS: dict[str, Callable[[Spares], bytes]] = {"csv": as_csv, "paths": as_paths, "nul": as_nul}
PATH_ENDINGS = {"paths": b"\n", "nul": b"\0"}


def path_list(paths: Sequence[str], format: str) -> bytes:
    """Byte for byte as the file system has them."""
    if format not in PATH_ENDINGS:
        raise BadOption("format must be paths or nul for a file, or json.")
    if format == "paths" and any(map(has_line_break, paths)):
        raise BadOption("A path has a line break, and would read as two. Export as nul instead.")
    return b"".join(os.fsencode(path) + PATH_ENDINGS[format] for path in paths)


def has_line_break(path: str) -> bool:
    return path.splitlines() != [path]


def _cell(path: str) -> str:
    if UNPRINTABLE.search(path):
        # Any stand-in for such bytes could spell another file's name. A shell's quoting cannot.
        escaped = path.replace("\\", "\\\\").replace("'", "\\'")
        return "$'" + UNPRINTABLE.sub(lambda found: _as_escapes(found[0]), escaped) + "'"
    return f"'{path}" if path.lstrip().startswith(("=", "+", "-", "@")) else path


def _as_escapes(text: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(text))
