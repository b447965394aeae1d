"""A result as a notebook shows it: thumbnails, with their distances."""

import os
from base64 import b64encode
from contextlib import closing
from html import escape
from pathlib import Path

from cbir.records import Match, Result
from cbir.store import photos
from cbir.store.database import Database
from cbir.text import printable

_MOST_SHOWN = 50  # each adds up to 19 KB to the notebook's file


def as_html(library: Path, result: Result) -> str | None:
    """Opens the library anew, since a result is mostly looked at after its `with` block."""
    if not library.exists():
        return None  # the notebook then shows it as text
    shown = result[:_MOST_SHOWN]
    with closing(Database(library)) as database, database.reading() as db:
        figures = [_figure(match, photos.thumbnail(db, match.id) or b"") for match in shown]
    rest = f" These are the first {len(shown)}." if len(shown) < len(result) else ""
    return (
        f"<p>{escape(result.summary)}{rest}</p>"
        f'<div style="display: flex; flex-wrap: wrap; gap: 8px">{"".join(figures)}</div>'
    )


def _figure(match: Match, jpeg: bytes) -> str:
    path = printable(match.path)
    name, data = escape(os.path.basename(path)), b64encode(jpeg).decode()
    return (
        f'<figure style="margin: 0; font-size: smaller" title="{escape(path)}">'
        f'<img style="height: 120px" src="data:image/jpeg;base64,{data}" alt="">'
        f"<figcaption>{match.distance:.4f} {match.kind or ''}<br>{name}</figcaption></figure>"
    )
