"""The second pass, which describes photos by subject."""

from cbir.errors import Unavailable
from cbir.jobs import Progress
from cbir.paths import AnyPath
from cbir.store.database import Database


def require_extra() -> None:
    raise Unavailable("Search by subject is not part of this version.")


def run(database: Database, subject: bool | AnyPath, progress: Progress) -> None:
    pass
