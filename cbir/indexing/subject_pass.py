"""The second pass, which describes photos by subject from their thumbnails.

It reads no photo's file, so it covers offline photos too, and it resumes wherever it stopped.
"""

from cbir import images
from cbir.descriptors import subject
from cbir.errors import Unavailable
from cbir.indexing import editions
from cbir.jobs import Progress
from cbir.paths import AnyPath, absolute
from cbir.store import photos, vectors
from cbir.store.database import Database

_BATCH = 32  # about a second's work on a laptop, which is how long a cancel can take


def require_extra() -> None:
    if not subject.installed():
        raise Unavailable(subject.HOW_TO_INSTALL)


def run(database: Database, turn_on: bool | AnyPath, progress: Progress) -> None:
    """Describe what is lacking, if the feature is on. Without the extra, stored vectors stay."""
    with database.reading() as db:
        edition = vectors.active(db, "subject")
    model = edition.model.decode() if edition and edition.model else None
    if turn_on:
        progress.begin("Getting the model")
        chosen = model.rpartition("@")[0] if model else subject.DEFAULT_MODEL
        model = subject.fetch(chosen if isinstance(turn_on, bool) else str(absolute(turn_on)))
    if model is None or not subject.installed():
        return
    edition = editions.current(database, "subject", model.encode())
    ids = editions.lacking(database, edition)
    progress.begin("Describing photos by subject", len(ids))
    for start in range(0, len(ids), _BATCH):
        batch = ids[start : start + _BATCH]
        with database.reading() as db:
            jpegs = {id: jpeg for id in batch if (jpeg := photos.thumbnail(db, id))}
        rows = subject.describe_many(model, list(map(images.open_thumbnail, jpegs.values())))
        with database.writing() as db:
            editions.store(db, edition, list(zip(jpegs, map(bytes, rows), strict=True)))
        progress.advance(len(batch))
