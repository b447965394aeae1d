"""One block of metadata in, its facts out. A broken or huge block costs only its own facts."""

from collections.abc import Callable
from functools import wraps
from io import BytesIO
from typing import IO, ParamSpec

from cbir.metadata import exif, iptc, xmp
from cbir.metadata.facts import Facts

# Of one block or sidecar. An editor's masks and history take XMP to tens of megabytes.
MAX_BYTES = 64_000_000

P = ParamSpec("P")


def read(file: IO[bytes], size: int) -> bytes:
    """The next bytes of a file, or none if they are too many to be metadata."""
    return file.read(size) if 0 <= size <= MAX_BYTES else b""


def forgiving(parse: Callable[P, Facts]) -> Callable[P, Facts]:
    """Make a parser answer broken input with no facts. Another program may yet read it."""

    @wraps(parse)
    def attempt(*args: P.args, **keywords: P.kwargs) -> Facts:
        try:
            return parse(*args, **keywords)
        except Exception:  # parsers raise almost anything
            return Facts(remarks=args[:1])

    return attempt


@forgiving
def exif_facts(block: bytes) -> Facts:
    return exif.facts(exif.directories(BytesIO(block.removeprefix(b"Exif\0\0"))))


@forgiving
def xmp_facts(block: bytes) -> Facts:
    return xmp.facts(block.rstrip(b"\0"))


@forgiving
def iptc_facts(block: bytes) -> Facts:
    return iptc.facts(iptc.in_photoshop(block) or block)
