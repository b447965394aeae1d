"""The file that `--report` names: outside all photo folders, and new or an earlier report."""

import os
import re
from pathlib import Path

from cbir.errors import BadOption
from cbir.library import default_path
from cbir.paths import absolute, folder_holding
from cbir.store import folders

_TITLE = re.compile("<title>(Search quality|The papers) in .* · cbir</title>")
_TITLE_WITHIN = 2000  # characters


class ReportFile:
    """A wrong name is refused at once, before the wait for what the report will say."""

    def __init__(self, name: str, folder: str, library: str | None) -> None:
        self._path = absolute(name)
        if self._path.suffix.lower() not in (".html", ".htm"):
            raise BadOption("The report is a web page. Give it a name that ends in .html.")
        if not (self._path.parent.is_dir() and os.access(self._path.parent, os.W_OK)):
            raise BadOption(f"Cannot write in {self._path.parent}. Choose another folder.")
        # A class may be a link to a folder elsewhere.
        of_photos = [absolute(folder), *absolute(folder).glob("*/")]
        of_photos += map(Path, folders.roots_in(absolute(library or default_path())))
        if photos := folder_holding(self._path, of_photos):
            raise BadOption(
                f"cbir never writes in a folder of photos. Put the report outside {photos}."
            )
        self._refuse_other_file()

    def write(self, page: str) -> None:
        self._refuse_other_file()
        try:
            self._path.write_text(page, encoding="utf-8")
        except OSError as error:
            raise BadOption(
                f"Cannot write {self._path}: {error.strerror}. Choose another."
            ) from error

    def _refuse_other_file(self) -> None:
        if self._path.exists() and not self._is_report():
            raise BadOption(f"{self._path} exists, and is not a report. Choose another name.")

    def _is_report(self) -> bool:
        if not self._path.is_file():
            return False
        with self._path.open(encoding="utf-8", errors="replace") as file:
            start = file.read(_TITLE_WITHIN)
        return not start or bool(_TITLE.search(start))  # a full disk leaves an empty one
