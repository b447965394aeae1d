"""One scan: survey the folders, recognize known content, and read the rest."""

from collections import Counter
from functools import partial
from sqlite3 import Connection

from cbir import images
from cbir.errors import BadPicture, CannotReadNow
from cbir.indexing import exclusions, recognize
from cbir.indexing.describe import Described
from cbir.indexing.pipeline import in_batches
from cbir.indexing.reader import Reader
from cbir.indexing.recognize import Hashed
from cbir.indexing.relocation import AbsentRoots
from cbir.indexing.stamp import Stamp
from cbir.indexing.survey import Files, Survey, read_error, survey
from cbir.indexing.walk import File, is_there
from cbir.jobs import Progress
from cbir.records import IndexReport
from cbir.store import backlog, files, folders, photos, skipped, vectors, window
from cbir.store.database import Database
from cbir.store.files import Place
from cbir.store.folders import RootState
from cbir.store.skipped import Failure


class Scan:
    """Each step commits as it goes, so a scan that is stopped is resumed by the next one."""

    def __init__(self, database: Database, reader: Reader, progress: Progress) -> None:
        self._database, self._reader, self._progress = database, reader, progress
        self._report = IndexReport()
        self._vanished: set[int] = set()  # in this scan, and not yet found elsewhere
        self._slipped: Counter[bytes] = Counter()  # by folder: listed, but gone when it was read
        self._is_second_pass = False

    def run(self, tops: tuple[bytes, ...]) -> IndexReport:
        self._note_reader()
        self._pass(tops)
        if self._slipped:  # a drive was unplugged or a folder moved, so the survey is out of date
            self._is_second_pass = True
            self._pass(tops)
        with self._database.reading() as db:
            self._report.unread = sum(
                root.unread for key, root in folders.root_states(db).items() if key.startswith(tops)
            )
            self._report.offline = sum(
                folder.photos
                for key, folder in folders.stored(db).items()
                if folder.offline and key.startswith(tops)
            )
        self._report.missing = len(self._vanished)
        return self._report

    def _note_reader(self) -> None:
        """After an upgrade, have the skipped files tried again."""
        with self._database.reading() as db:
            before = skipped.reader_version(db)
        if before != images.reader_version():
            with self._database.writing() as db:
                skipped.set_reader_version(db, images.reader_version())

    def _pass(self, tops: tuple[bytes, ...]) -> None:
        found = survey(self._database, tops, self._progress)
        if not self._is_second_pass:
            self._report.unchanged = found.unchanged
        self._record(found)
        exclusions.follow(self._database, found, self._progress)
        with self._database.reading() as db:
            fresh = found.fresh.within(folders.scope(db))
        self._record_roots(found, fresh)
        self._read(self._recognize(fresh))

    def _record(self, found: Survey) -> None:
        if not (found.gone or found.states or found.failures or found.recovered):
            return
        with self._database.writing() as db:
            # Here and below: the user may have removed or relocated a folder since the survey.
            covers = folders.scope(db).covers
            folders.set_states(db, [state for key, state in found.states.items() if covers(key)])
            skipped.remove(db, found.recovered)
            for failure in found.failures:
                skipped.add(db, failure)
            for key in filter(covers, found.gone):
                self._vanished.update(files.mark_missing(db, key, found.gone[key]))
                self._progress.check()

    def _record_roots(self, found: Survey, fresh: Files) -> None:
        """Note which added folders are there, and how many files wait to be read in each."""
        waiting = fresh.folders()
        waiting.update({key: n for key, n in self._slipped.items() if not found.has_looked_at(key)})
        with self._database.reading() as db:
            before, unread = folders.root_states(db), folders.scope(db).by_root(waiting)
        now = {
            key: RootState(found.state_of(key), unread[key] if found.has_looked_at(key) else left)
            for key, (_, left) in before.items()
            if key.startswith(found.tops)
        }
        if now.items() - before.items():
            with self._database.writing() as db:
                folders.set_root_states(db, now)

    def _recognize(self, fresh: Files) -> Files:
        """Settle the files whose content is known, and return the others."""
        with self._database.reading() as db:
            if not (fresh and files.any_known(db)):
                return fresh
            absent = AbsentRoots(db)
        self._progress.begin("Looking for moved photos", len(fresh))
        unknown = Files()
        look = partial(recognize.hash_if_familiar, self._database)
        for batch in in_batches(look, fresh, self._reader.threads, self._progress):
            with self._database.writing() as db:
                covers, settled = folders.scope(db).covers, []
                for file, hashed in batch:
                    if not covers(file.key):
                        continue
                    if hashed and self._settle(db, file, hashed, absent):
                        settled.append(file.folder_key)
                    else:
                        unknown.append(file)
                folders.count_as_read(db, settled)
                window.trim_log(db)
        return unknown

    def _settle(self, db: Connection, file: File, hashed: Hashed, absent: AbsentRoots) -> bool:
        """Store a file whose content the library has, and say whether it is one."""
        stamp, digest = hashed
        occupant = files.at(db, file.folder_key, file.name)
        keeps_place = partial(absent.keeps_place, db, file)
        if digest is None or recognize.is_another_name(db, file, stamp):
            self._vacate(db, file)
        elif occupant and occupant.digest == digest:
            _move(db, occupant.id, file, stamp)
            self._report.unchanged += 1
        elif not (twins := files.with_digest(db, digest)):
            return False
        elif mover := recognize.moved_here(twins, file, stamp, keeps_place):
            self._vacate(db, file)
            _move(db, mover.id, file, stamp)
            self._vanished.discard(mover.id)
            self._report.moved += 1
        else:
            copy = self._store(db, file, stamp, _copy_of(db, twins[0].id, stamp))
            backlog.share(db, twins[0].id, copy)
        return True

    def _read(self, unknown: Files) -> None:
        self._progress.begin("Reading photos", len(unknown))
        for batch in in_batches(self._describe, unknown, self._reader.threads, self._progress):
            with self._database.writing() as db:
                covers = folders.scope(db).covers
                for file, outcome in batch:
                    if outcome is None or not covers(file.key):
                        continue
                    if isinstance(outcome, Failure):
                        skipped.add(db, outcome)
                        if outcome.size is not None:  # no longer a picture, as against unreadable
                            self._vacate(db, file)
                    elif recognize.is_another_name(db, file, outcome[0]):
                        self._vacate(db, file)
                    else:
                        self._store(db, file, *outcome)
                folders.count_as_read(db, [file.folder_key for file, outcome in batch if outcome])
                window.trim_log(db)
            self._slipped.update(file.folder_key for file, outcome in batch if not outcome)

    def _describe(self, file: File) -> tuple[Stamp, Described] | Failure | None:
        """A file's description, or why it has none; None if the file has gone."""
        try:
            stamp = Stamp.at(file.key)
            return stamp, self._reader.read(file.folder_key, file.name, stamp)
        except OSError as error:
            # A file that is listed twice and never found is there, but cannot be opened.
            is_gone = isinstance(error, FileNotFoundError) and not self._is_second_pass
            return None if is_gone or not is_there(file.folder_key) else read_error(file.key, error)
        except CannotReadNow as error:
            return Failure(file.key, str(error))  # with no stamp, every scan tries it again
        except BadPicture as error:
            return Failure(file.key, str(error), stamp.size, stamp.modified, stamp.changed)

    def _store(self, db: Connection, file: File, stamp: Stamp, described: Described) -> int:
        place = _place(db, file, stamp)
        if occupant := files.at(db, file.folder_key, file.name):
            id = occupant.id
            files.replace(db, id, described.content, described.thumbnail)
            files.move(db, id, place)
            self._report.changed += 1
        else:
            id = files.add(db, place, described.content, described.thumbnail)
            self._report.added += 1
        vectors.put(db, id, described.vectors)
        return id

    def _vacate(self, db: Connection, file: File) -> None:
        self._vanished.update(files.mark_missing(db, file.folder_key, [file.name]))


def _place(db: Connection, file: File, stamp: Stamp) -> Place:
    return Place(folders.ensure(db, file.folder_key, file.mount), file.name, *stamp)


def _move(db: Connection, id: int, file: File, stamp: Stamp) -> None:
    files.move(db, id, _place(db, file, stamp))
    files.set_file_time(db, id, stamp.local_time)


def _copy_of(db: Connection, id: int, stamp: Stamp) -> Described:
    content = files.content(db, id)
    if content.facts.date_source == "file":
        content = content._replace(facts=content.facts._replace(taken=stamp.local_time))
    return Described(content, photos.thumbnail(db, id) or b"", vectors.of_photo(db, id))
