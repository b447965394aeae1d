"""What a running server does by itself: warm the search up, and look for new photos."""

import threading
from contextlib import suppress

from cbir.errors import BadOption, CbirError
from cbir.web.site import Site


class Upkeep:
    def __init__(self, site: Site, rescan_minutes: float) -> None:
        """With `rescan_minutes` of 0, folders are scanned at the start only."""
        if not 0 <= rescan_minutes * 60 <= threading.TIMEOUT_MAX:
            raise BadOption("rescan_minutes must be a number of minutes, or 0 for never.")
        self._site = site
        self._interval = rescan_minutes * 60 or None
        self._stopped = threading.Event()
        self._rescans = threading.Thread(target=self._rescan_at_intervals, daemon=True)

    def start(self) -> None:
        threading.Thread(target=self._warm_up, daemon=True).start()
        self._rescan()
        self._rescans.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._rescans.is_alive():
            self._rescans.join()
        self._site.close()

    def _warm_up(self) -> None:
        with suppress(CbirError):  # it may be closed meanwhile; a search reports any other trouble
            self._site.library.warm_up()

    def _rescan_at_intervals(self) -> None:
        while not self._stopped.wait(self._interval):
            self._rescan()

    def _rescan(self) -> None:
        if self._site.jobs.current is None and self._site.library.status().folders:
            self._site.reindex()
