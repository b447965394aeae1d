"""Paths as they are stored: bytes, with `/` between the parts."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path

from cbir.errors import NotFound
from cbir.text import printable

AnyPath = str | os.PathLike[str]

# Unless it is set up for more, Windows finds a longer path only with one of these prefixes.
_WINDOWS_LONGEST = 247
_EXTENDED, _EXTENDED_SHARE = "\\\\?\\", "\\\\?\\UNC\\"


def absolute(path: AnyPath) -> Path:
    """Expand `~` and resolve links, so that one folder has one name."""
    return Path(os.path.realpath(os.path.expanduser(path)))


def data_folder() -> Path:
    """Where the system has programs keep an account's data."""
    import platformdirs

    return platformdirs.user_data_path("cbir", appauthor=False)


def folder_key(folder: AnyPath) -> bytes:
    """The stored form of a folder. It ends in `/`, so `2020/` is no prefix of `2020-old/`."""
    return os.fsencode(Path(plain_form(os.fspath(folder))).as_posix()).rstrip(b"/") + b"/"


def existing_key(path: AnyPath, or_among: Sequence[bytes] = ()) -> bytes:
    """The key of a folder that is there, or that is known and may only be unplugged."""
    if os.fspath(path) and "\0" not in os.fspath(path):
        key = folder_key(absolute(path))
        if key in or_among or os.path.isdir(from_key(key)):
            return key
    raise NotFound(f"There is no folder '{printable(path)}'. Check its name, or plug in its drive.")


def last_name(key: bytes) -> bytes:
    return key.rstrip(b"/").rpartition(b"/")[2]


def keys_above(key: bytes) -> list[bytes]:
    """The keys of a folder and of all that hold it, outermost first."""
    return [key[: end + 1] for end, byte in enumerate(key) if byte == ord("/")]


def keys_below(key: bytes) -> tuple[bytes, bytes]:
    """The half-open range of keys that holds a folder and everything in it."""
    return key, key[:-1] + b"0"  # "0" is the byte after "/"


def from_key(key: bytes) -> str:
    """The path that `open` takes, for a folder's key with or without a file name after it."""
    path = os.path.normpath(os.fsdecode(key))
    return long_form(path) if os.name == "nt" else path


def openable(path: AnyPath) -> AnyPath:
    """The same for a path as someone has typed it."""
    return long_form(plain_form(os.path.abspath(path))) if os.name == "nt" else path


def long_form(path: str) -> str:
    """An absolute path of Windows, in a form that opens whatever its length."""
    if len(path.encode("utf-16-le", "surrogatepass")) // 2 <= _WINDOWS_LONGEST:
        return path
    return _EXTENDED_SHARE + path[2:] if path.startswith("\\\\") else _EXTENDED + path


def plain_form(path: str) -> str:
    """Undo `long_form`."""
    if path.startswith(_EXTENDED_SHARE):
        return "\\\\" + path.removeprefix(_EXTENDED_SHARE)
    return path.removeprefix(_EXTENDED)


def folder_holding(file: Path, folders: Iterable[AnyPath]) -> AnyPath | None:
    """The first folder that a file is in or below, under any spelling or through any mount."""
    for folder, above in product(folders, file.parents):
        with suppress(OSError):
            if above.samefile(folder):
                return folder
    return None


def as_list(paths: Sequence[str], end: str = "\n") -> tuple[bytes, list[str]]:
    """Paths for a script, byte for byte; and those left out, which would read as two others."""
    breaks = set("\r\n" if end == "\n" else end)
    listed = b"".join(os.fsencode(path + end) for path in paths if breaks.isdisjoint(path))
    return listed, [path for path in paths if breaks.intersection(path)]


def exists_as_spelled(key: bytes) -> bool:
    """Whether a folder has this very name. macOS also opens it by others, which match no key."""
    folder = Path(from_key(key))
    try:
        return folder.is_dir() and all(
            step.name in os.listdir(step.parent) for step in [folder, *folder.parents][:-1]
        )
    except PermissionError:  # a folder above it may be closed to listing
        return True
