"""Single values that the library remembers, by name."""

from sqlite3 import Connection
from typing import Any


def get(db: Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return row[0] if row else None


def put(db: Connection, name: str, value: str | bytes | float | None) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, value])
