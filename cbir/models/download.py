"""Fetching one revision of a model from Hugging Face. Nothing else in cbir uses the network."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from cbir.errors import Unavailable
from cbir.jobs import Progress

MEGABYTE = 1_000_000
_SILENT_SECONDS = 30  # after which a connection counts as cut


class PinnedFile(NamedTuple):
    size: int
    sha256: str


@dataclass(frozen=True)
class Pin:
    repository: str
    revision: str
    files: Mapping[str, PinnedFile]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())


def download(pin: Pin, folder: Path, progress: Progress) -> None:
    """Put the pinned files in a folder, going on from whatever an earlier try left there."""
    folder.mkdir(parents=True, exist_ok=True)
    earlier = bytes_in(folder)
    progress.begin("Downloading the model (MB)", max(pin.size - earlier, 0) // MEGABYTE)
    for name, pinned in pin.files.items():
        (folder / name).touch()
        while (folder / name).stat().st_size < pinned.size:
            others = bytes_in(folder) - (folder / name).stat().st_size
            for size in _fetch_more(pin, folder / name):
                progress.advance(max((others + size - earlier) // MEGABYTE - progress.done, 0))
    progress.begin("Checking the model")
    for name, pinned in pin.files.items():
        if sha256(folder / name, progress) != pinned.sha256:
            (folder / name).unlink()
            raise Unavailable(
                f"The downloaded {name} was not the expected file and has been discarded; "
                "try again, on another network if a proxy may have changed it."
            )


def sha256(file: Path, progress: Progress) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while chunk := stream.read(MEGABYTE):
            digest.update(chunk)
            progress.check()
    return digest.hexdigest()


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.glob("*"))


def _fetch_more(pin: Pin, file: Path) -> Iterator[int]:
    """Lengthen a file by one request, giving its size as it grows, or else raise.

    This uses the hub's connection but not its downloads, which cannot resume.
    """
    import httpx2
    from huggingface_hub import get_session, hf_hub_url
    from huggingface_hub.errors import OfflineModeIsEnabled

    url = hf_hub_url(pin.repository, file.name, revision=pin.revision)
    start = file.stat().st_size
    headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
    cause = "the connection was cut"
    try:
        with get_session().stream("GET", url, headers=headers, timeout=_SILENT_SECONDS) as answer:
            answer.raise_for_status()
            resumed = answer.status_code == HTTPStatus.PARTIAL_CONTENT
            with file.open("ab" if resumed else "wb") as stream:
                for chunk in answer.iter_bytes():
                    stream.write(chunk)
                    yield stream.tell()
                    if stream.tell() > pin.files[file.name].size:
                        break  # a wrong file, which may be endless
    except httpx2.HTTPStatusError as error:
        cause = f"the server answered with error {error.response.status_code}"
    except OfflineModeIsEnabled:
        cause = "HF_HUB_OFFLINE is set"
    except (httpx2.HTTPError, ImportError, ValueError) as error:  # the latter for a proxy's URL
        cause = f"the connection failed ({str(error).rstrip('.') or type(error).__name__})"
    if file.stat().st_size <= start:
        raise Unavailable(
            f"The model could not be downloaded, because {cause}; try again to go on from there, "
            "or run `cbir index --subject-model FOLDER` with a copy of it."
        )
