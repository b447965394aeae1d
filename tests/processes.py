"""Other processes that use a library, and die while they do.

They are forked from one that has imported cbir, which would otherwise be most of their time.
"""

import multiprocessing
import os
import sqlite3
from contextlib import closing, contextmanager, suppress

from cbir import Library
from cbir.errors import CbirError
from cbir.images.versions import reader_version
from cbir.indexing import pipeline
from cbir.jobs import Progress
from cbir.store import backups, format, settings, text_index
from cbir.store.database import Database
from cbir.workers import Workers

_context = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
if os.name == "posix":
    _context.set_forkserver_preload([__name__, "filelock", "cbir.metadata.reading"])
_KILLED = 9
_REMOVE_FOUR = "DELETE FROM photos WHERE id IN (SELECT id FROM photos ORDER BY id LIMIT 4)"
reader_version()  # which is slow at first, so it too is done before the fork


def run_until_killed(function, *arguments):
    process = _context.Process(target=function, args=arguments)
    process.start()
    process.join()
    assert process.exitcode == _KILLED


def _die(*_, **__):
    os._exit(_KILLED)


def remove_four(path, *backup):
    """Take a backup if it is given a name, remove four photos, and die."""
    database = Database(path)
    with database.writing() as db:
        settings.put(db, "note", os.urandom(9000))
    for name in backup:
        backups.back_up(database, name, Progress())
    with database.writing() as db:
        db.execute(_REMOVE_FOUR)
    _die()


def remove_four_plainly(path, *backup):
    """The same as cbir 0.1.0 or another program would do it."""
    db = sqlite3.connect(path, isolation_level=None)
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("REPLACE INTO settings VALUES ('note', randomblob(9000))")
    for name in backup:
        with closing(sqlite3.connect(name)) as copy:
            db.backup(copy)
    db.execute(_REMOVE_FOUR)
    _die()


def back_up(path, target):
    """Die before the copy is checked."""
    format.is_sound = _die
    Library(path).backup(target)


def migrate(path, step):
    """Die with a migration's pages in the log, just before they would be committed."""
    format.MIGRATIONS.append(f"PRAGMA cache_size = 1; {step}")
    format.is_sound = _die
    Library(path)


def upgrade(path):
    """Die halfway through the migration from format 1."""

    def photo_terms(*_):
        _die()

    text_index.photo_terms = photo_terms
    Library(path)


@contextmanager
def indexing(path, folder):
    """A process that commits photo by photo, and an iterator of what it says.

    That is 0 at its start, the library's photos after each commit, and at last any error.
    """
    heard, said = _context.Pipe(duplex=False)
    process = _context.Process(target=_index, args=[path, folder, said])
    with heard:
        with said:
            process.start()
        try:
            yield process, _until_end(heard)
        finally:
            process.join()
        assert process.exitcode <= 0  # it ended well, or was killed


def _until_end(heard):
    with suppress(EOFError):
        while True:
            yield heard.recv()


def _index(path, folder, said):
    class Loud(Progress):
        def advance(self, steps=1):
            if self.stage == "Reading photos":
                said.send(library.status().photos)

    pipeline._BATCH_ITEMS = 1
    Workers.call = lambda _, function, *arguments: function(*arguments)
    said.send(0)
    try:
        with Library(path) as library:
            library.index(folder, progress=Loud())
    except CbirError as error:
        said.send(str(error))
