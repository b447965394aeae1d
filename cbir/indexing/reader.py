"""Reading a photo in full: its stamp and sidecars here, its bytes and pixels in a worker."""

from collections.abc import Mapping

from cbir.descriptors.base import Descriptor
from cbir.indexing.describe import Described, describe_file
from cbir.indexing.sidecars import Listings
from cbir.indexing.stamp import Stamp
from cbir.paths import from_key
from cbir.workers import Crashed, Workers


class Reader:
    """Any thread may use it, and `threads` of them keep the workers busy."""

    def __init__(self, workers: Workers, descriptors: Mapping[int, Descriptor]) -> None:
        self._workers, self._descriptors = workers, descriptors
        self._listings = Listings()
        self.threads = workers.count

    def read(self, folder_key: bytes, name: bytes, stamp: Stamp) -> Described:
        """Raises `OSError` or `BadPicture`.

        Take the stamp first, so that a file which is still being written is read again later.
        """
        sources = self._listings.sources(folder_key, name)
        arguments = from_key(folder_key + name), stamp, sources, self._descriptors
        try:
            return self._workers.call(describe_file, *arguments)
        except Crashed:  # perhaps the system killed the worker, through no fault of the file
            return self._workers.call(describe_file, *arguments)
