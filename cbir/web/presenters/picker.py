"""The folders of this machine, for choosing one without typing its path."""

import os
import string
import sys
from dataclasses import dataclass
from glob import glob
from pathlib import Path

import platformdirs

from cbir import images
from cbir.errors import NotFound
from cbir.records import Status

MAX_ENTRIES = 20_000  # of one folder; a larger one is listed in part
_MOUNT_FOLDERS = ("/Volumes", "/media", "/run/media", "/mnt")
_QUOTES = "\"'“”‘’"


@dataclass(frozen=True)
class Listing:
    trail: list[str]  # from the top of the drive down to this folder
    subfolders: list[str]
    pictures: int  # directly in it

    @property
    def path(self) -> str:
        return self.trail[-1]


def starting_points() -> dict[str, str]:
    """Where photos usually are, by name."""
    found = {"Pictures": platformdirs.user_pictures_dir(), "Home": os.path.expanduser("~")}
    if sys.platform == "win32":
        found |= {f"{letter}:": f"{letter}:\\" for letter in string.ascii_uppercase}
    else:
        found |= {path: path for path in _MOUNT_FOLDERS if glob(f"{path}/*")} | {"Computer": "/"}
    return {name: path for name, path in found.items() if os.path.isdir(path)}


def cleaned(path: str) -> str:
    """A pasted path without the spaces and quotes around it, unless they belong to its name."""
    return path if os.path.isdir(path) else path.strip().strip(_QUOTES).strip() or path


def obstacle_to_excluding(path: str, status: Status) -> str | None:
    """Why a folder cannot be excluded, if it cannot. The nearest choice above it decides."""
    added = [folder.path for folder in status.folders]
    for folder in (Path(path), Path(path).resolve()):
        if str(folder) in added:
            return "Open the subfolder to leave out."
        for step in map(str, (folder, *folder.parents)):
            if step in added:
                return None
            if step in status.excluded:
                return "This folder is excluded already."
    return "This folder is not in the library."


def listing(path: str) -> Listing:
    # Links are not resolved: the library knows a linked subfolder by the name that leads to it.
    folder = Path(os.path.abspath(os.path.expanduser(path)))
    subfolders, pictures = [], 0
    try:
        with os.scandir(folder) as entries:
            for entry, _ in zip(entries, range(MAX_ENTRIES), strict=False):
                if entry.name.startswith((".", "$")):
                    continue
                if images.is_picture_name(entry.name) and os.path.isfile(entry):
                    pictures += 1
                elif os.path.isdir(entry):
                    subfolders.append(entry.path)
    except OSError as error:
        raise NotFound(f"{folder} cannot be opened ({error.strerror}). Choose another.") from error
    trail = [str(step) for step in (*reversed(folder.parents), folder)]
    return Listing(trail, sorted(subfolders, key=str.casefold), pictures)
