"""The list of spares as a file."""

import csv
import io
import os

from cbir.duplicates.records import Spares
from cbir.text import printable


def as_csv(spares: Spares) -> bytes:
    """For spreadsheets: UTF-8 with a byte order mark, and no cell that reads as a formula."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["spare", "keeper", "kind", "bytes"])
    for spare in spares.spares:
        writer.writerow([_cell(spare.path), _cell(spare.keeper), spare.kind, spare.size])
    return text.getvalue().encode("utf-8-sig")


def as_paths(spares: Spares) -> bytes:
    """For scripts: one path a line, byte for byte as the file system has it."""
    return b"".join(os.fsencode(spare.path) + b"\n" for spare in spares.spares)


def _cell(path: str) -> str:
    text = printable(path)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
