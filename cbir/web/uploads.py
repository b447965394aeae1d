"""Pictures that visitors search with. They stay in memory, and never join the library."""

import threading
from collections import OrderedDict

from cbir import images
from cbir.errors import NotFound

MAX_BYTES = 100 * 2**20  # of one request, and of all the pictures kept
MAX_KEPT = 64
TOO_LARGE = f"That file is too large. Choose a picture under {MAX_BYTES >> 20} MB."


class Uploads:
    """The latest pictures by their digest, so that changing a search needs no second upload."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, bytes] = OrderedDict()
        self._lock = threading.Lock()

    def keep(self, data: bytes) -> str:
        digest = images.digest(data).hex()
        with self._lock:
            self._kept[digest] = data
            self._kept.move_to_end(digest)
            while len(self._kept) > MAX_KEPT or sum(map(len, self._kept.values())) > MAX_BYTES:
                self._kept.popitem(last=False)
        return digest

    def get(self, digest: str) -> bytes:
        with self._lock:
            if digest not in self._kept:
                raise NotFound("Pictures you search with are not kept for long. Choose it again.")
            self._kept.move_to_end(digest)
            return self._kept[digest]
