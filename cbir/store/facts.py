"""What a photo's metadata, sidecars and name say, as it is stored."""

import os
from sqlite3 import Connection
from typing import NamedTuple, Self

from cbir import metadata
from cbir.records import DatePrecision, DateSource
from cbir.store.photos import seconds


class StoredFacts(NamedTuple):
    """The columns of `photos` that have these names."""

    taken: int
    date_source: DateSource = "file"
    date_precision: DatePrecision = "second"
    captured: str | None = None
    camera: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    place: str | None = None
    location: str | None = None
    keywords: str | None = None
    people: str | None = None
    title: str | None = None
    caption: str | None = None
    rating: int | None = None
    facts_stamp: int | None = None
    skipped_sidecar: bytes | None = None
    sidecar_fault: str | None = None

    @classmethod
    def of(cls, facts: metadata.Facts, file_time: int, stamp: int) -> Self:
        date, captured, skipped = facts.date, facts.captured, facts.skipped_sidecar
        return cls(
            taken=seconds(date.time) if date else file_time,
            date_source=date.source if date else "file",
            date_precision=date.precision if date else "second",
            captured=captured.isoformat() if captured else None,
            camera=facts.camera,
            latitude=facts.latitude,
            longitude=facts.longitude,
            place=metadata.place_of(facts),
            location="\n".join(facts.location) or None,
            keywords="\n".join(facts.keywords) or None,
            people="\n".join(facts.people) or None,
            title=facts.title,
            caption=facts.caption,
            rating=facts.rating or None,
            facts_stamp=stamp,
            skipped_sidecar=os.fsencode(skipped.path) if skipped else None,
            sidecar_fault=skipped.reason if skipped else None,
        )


def put(db: Connection, id: int, facts: StoredFacts) -> None:
    columns, marks = ", ".join(facts._fields), ", ".join("?" * len(facts))
    db.execute(f"UPDATE photos SET ({columns}) = ({marks}) WHERE id = ?", [*facts, id])


def unchecked_folders(db: Connection) -> list[tuple[int, bytes]]:
    """The folders in which a scan has seen other photos or sidecars than before."""
    query = "SELECT id, path FROM folders WHERE sidecars IS NULL AND photos AND NOT offline"
    return db.execute(query).fetchall()


def stamps_in(db: Connection, folder: int) -> list[tuple[int, bytes, int | None]]:
    """The id, name and stamp of each photo."""
    query = "SELECT id, name, facts_stamp FROM photos WHERE folder = ? AND missing_since IS NULL"
    return db.execute(query, [folder]).fetchall()


def with_skipped_sidecar(db: Connection) -> list[int]:
    return [id for (id,) in db.execute("SELECT id FROM photos WHERE skipped_sidecar IS NOT NULL")]


def note_check(db: Connection, folder: int, sidecars: int | None) -> None:
    db.execute("UPDATE folders SET sidecars = ? WHERE id = ?", [sidecars, folder])
