"""An album as a ZIP. It is made piece by piece, so no more than a few photos are ever held."""

import io
import os
import stat
import time
import zipfile
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from cbir import images
from cbir.albums.names import DistinctNames
from cbir.errors import BadOption, BadPicture, CbirError, NotFound
from cbir.images import printing
from cbir.images.files import regular_file
from cbir.jobs import Progress
from cbir.paths import AnyPath, absolute, folder_holding
from cbir.records import AlbumEntry, Photo, Skipped, ZipReport
from cbir.store import photos
from cbir.store.database import Database
from cbir.text import printable
from cbir.workers import Workers

REPORT_NAME = "Left out.txt"

_PIECE = 1 << 20
_CONVERTED_AHEAD = 3  # photos; each takes a core, and about 200 MB at 24 megapixels
_ZIP_DATES = datetime(1980, 1, 1), datetime(2107, 12, 31)  # the first and last that it can hold
_MISSING = "The file is missing."
_DAMAGED = "Only a part of the file can be read. Look for a whole copy."
_CHANGED = "The file has changed since it was indexed. Reindex, then try again."


class _File(NamedTuple):
    name: str
    modified: float  # Unix time
    size: int
    pieces: Iterable[bytes]


class _Outlet(io.RawIOBase):
    """Collects what `zipfile` writes. As this cannot seek, that writes strictly in order."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def take(self) -> bytes:
        piece, self._written = bytes(self._written), bytearray()
        return piece


class Archive:
    def __init__(
        self, database: Database, entries: Sequence[AlbumEntry], jpeg: bool, progress: Progress
    ) -> None:
        self.report = ZipReport()
        self._database, self._entries = database, entries
        self._jpeg, self._progress = jpeg, progress

    def pieces(self) -> Generator[bytes, None, None]:
        """The ZIP's bytes. What cannot be read is listed in a last file, and in `report`."""
        self._progress.begin("Packing photos", len(self._entries))
        outlet, names = _Outlet(), DistinctNames()
        with zipfile.ZipFile(outlet, "w") as zipped, closing(self._prepared()) as prepared:

            def pack(file: _File) -> Iterator[bytes]:
                info = _header(names.give(file.name), file)
                try:
                    with zipped.open(info, "w") as member:
                        for piece in file.pieces:
                            member.write(piece)
                            yield outlet.take()
                except OSError:  # what was sent cannot be taken back, but it can go unlisted
                    zipped.infolist().remove(info)
                    raise

            for entry, file in prepared:
                try:
                    yield from pack(file.result())
                    self.report.written += 1
                except (OSError, BadPicture, NotFound) as error:
                    self.report.skipped.append(Skipped(entry.path, _reason(error)))
                self._progress.advance()
            if self.report.skipped:
                yield from pack(_listing(self.report.skipped))
        yield outlet.take()

    def _prepared(self) -> Generator[tuple[AlbumEntry, Future[_File]], None, None]:
        """The entries in order, with the next few being worked on meanwhile."""
        ahead = _CONVERTED_AHEAD if self._jpeg else 1  # a hard disk is quickest at one file
        waiting: deque[tuple[AlbumEntry, Future[_File]]] = deque()
        with ThreadPoolExecutor(ahead) as threads, Workers(ahead) as workers:
            for entry in self._entries:
                waiting.append((entry, threads.submit(self._prepare, entry.photo, workers)))
                if len(waiting) > ahead:
                    yield waiting.popleft()
            while waiting:
                yield waiting.popleft()

    def _prepare(self, photo: Photo | None, workers: Workers) -> _File:
        if photo is None:
            raise NotFound(_MISSING)
        path = self._source(photo)
        if not self._jpeg:
            return _File(photo.name, os.stat(path).st_mtime, photo.size, _read(path, photo.size))
        if photo.damaged:
            raise BadPicture(_DAMAGED)
        taken = datetime.fromisoformat(photo.taken)
        jpeg = workers.call(_as_jpeg, path, taken if photo.dated else None)
        name = os.path.splitext(photo.name)[0] + ".jpg"
        return _File(name, max(taken, _ZIP_DATES[0]).timestamp(), len(jpeg), [jpeg])

    def _source(self, photo: Photo) -> str:
        """The photo's own file or, if that cannot be read, an identical one.

        Only the bytes that were indexed leave, whatever has been put at the path since.
        """
        try:
            digest = images.file_digest(photo.path)
        except OSError:
            with self._database.reading() as db:
                twins = photos.get(db, photos.with_digest(db, bytes.fromhex(photo.digest)))
            for twin in twins:
                with suppress(OSError, BadPicture):
                    if images.file_digest(twin.path).hex() == photo.digest:
                        return twin.path
            raise
        if digest.hex() != photo.digest:
            raise NotFound(_CHANGED)
        return photo.path


def save(archive: Archive, file: AnyPath, photo_folders: Sequence[str]) -> ZipReport:
    """Write a new file, which stays only if it is complete and holds a photo."""
    given = Path(file).expanduser()
    target = absolute(given.parent) / given.name
    if folder := folder_holding(target, photo_folders):
        raise BadOption(
            f"cbir never writes in a photo folder. Put the ZIP outside {printable(folder)}."
        )
    if os.path.lexists(target):
        raise BadOption(f"{printable(target)} exists already. Choose a new name for the ZIP.")
    try:
        _write(archive, target)
    except OSError as error:
        raise CbirError(
            f"Cannot write {printable(target)}: {error.strerror}. Choose another place."
        ) from error
    return archive.report


def _write(archive: Archive, target: Path) -> None:
    output = target.open("xb")
    try:
        with output, closing(archive.pieces()) as pieces:
            output.writelines(pieces)
        if not archive.report.written:
            path, reason = archive.report.skipped[0]
            raise NotFound(
                f"No photo could be read, so there is no ZIP. {printable(path)}: {reason}"
            )
    except BaseException:
        target.unlink()
        raise


def _header(name: str, file: _File) -> zipfile.ZipInfo:
    first, last = (day.timestamp() for day in _ZIP_DATES)
    info = zipfile.ZipInfo(name, time.localtime(min(max(file.modified, first), last))[:6])
    info.file_size = file.size  # from which it knows whether to use ZIP64
    info.external_attr = (stat.S_IFREG | 0o644) << 16
    # Photos do not shrink. But a checksum that follows its file, as in any ZIP that is streamed,
    # is refused by some readers (Java's among them) unless the file is deflated, if only in form.
    info.compress_type = zipfile.ZIP_DEFLATED
    info._compresslevel = 0  # type: ignore[attr-defined]  # public only from Python 3.13
    return info


def _read(path: str, size: int) -> Iterator[bytes]:
    with regular_file(path) as (file, _):
        while size and (piece := file.read(min(_PIECE, size))):
            size -= len(piece)
            yield piece
        if size or file.read(1):
            raise OSError("It changed while it was read")


def _as_jpeg(path: str, taken: datetime | None) -> bytes:
    """Runs in a worker."""
    return printing.for_printing(images.read(path), taken)


def _reason(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "The file is not there. Is its drive connected?"
    if isinstance(error, OSError):
        return f"The file could not be read: {error.strerror or error}."
    return str(error)


def _listing(skipped: Sequence[Skipped]) -> _File:
    lines = ["These photos of the album are not in this ZIP.", ""]
    lines += [printable(f"{path}: {reason}") for path, reason in skipped]
    text = "\r\n".join([*lines, ""]).encode()
    return _File(REPORT_NAME, time.time(), len(text), [text])
