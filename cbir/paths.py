"""Paths as they are stored: bytes, with `/` between the parts."""

import os
from pathlib import Path

AnyPath = str | os.PathLike[str]


def absolute(path: AnyPath) -> Path:
    """Expand `~` and resolve links, so that one folder has one name."""
    return Path(os.path.realpath(os.path.expanduser(path)))


def folder_key(folder: AnyPath) -> bytes:
    """The stored form of a folder. It ends in `/`, so `2020/` is no prefix of `2020-old/`."""
    return os.fsencode(Path(folder).as_posix()).rstrip(b"/") + b"/"


def keys_below(key: bytes) -> tuple[bytes, bytes]:
    """The half-open range of keys that holds a folder and everything in it."""
    return key, key[:-1] + b"0"  # "0" is the byte after "/"


def from_key(key: bytes) -> str:
    """The path that `open` takes, for a folder's key with or without a file name after it."""
    return os.path.normpath(os.fsdecode(key))


def exists_as_spelled(key: bytes) -> bool:
    """Whether a folder has this very name. macOS also opens it by others, which match no key."""
    folder = Path(from_key(key))
    try:
        return folder.is_dir() and all(
            step.name in os.listdir(step.parent) for step in [folder, *folder.parents][:-1]
        )
    except PermissionError:  # a folder above it may be closed to listing
        return True
