"""A copy of the library file as a download. A browser never names a path to write to."""

import tempfile
from contextlib import ExitStack
from datetime import date
from pathlib import Path

from flask import Response

from cbir.errors import BadLibrary
from cbir.web.responses import as_download
from cbir.web.site import library


def download() -> Response:
    with ExitStack() as cleanup:
        try:
            # Beside the library, since the usual temporary folder may be small, or in memory.
            scratch = tempfile.TemporaryDirectory(".tmp", ".backup-", library.path.parent)
        except OSError as error:
            raise BadLibrary("Cannot write beside the library. Use `cbir backup FILE`.") from error
        copy = Path(cleanup.enter_context(scratch), f"cbir-{date.today()}.db")
        library.backup(copy)
        response = as_download(cleanup.enter_context(copy.open("rb")), copy.name)
        response.direct_passthrough = False  # or the server would not call the next line's hook
        response.call_on_close(cleanup.pop_all().close)
        return response
