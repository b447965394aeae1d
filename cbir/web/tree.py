"""The part of the folder tree around one folder. The rest is never read."""

from dataclasses import dataclass
from pathlib import Path

from cbir.library import Library
from cbir.records import Folder

MAX_BRANCHES = 300  # of one folder


@dataclass(frozen=True)
class Branch:
    folder: Folder
    chosen: bool
    children: list["Branch"]


def branches(library: Library, chosen: str | None, parent: str | None = None) -> list[Branch]:
    """The folders in `parent`, opened along the way to `chosen`. A lone root is always open."""
    folders = library.subfolders(parent)
    lone_root = parent is None and len(folders) == 1
    listed = []
    for position, folder in enumerate(folders):
        on_the_way = chosen is not None and Path(chosen).is_relative_to(folder.path)
        if on_the_way or position < MAX_BRANCHES:
            children = branches(library, chosen, folder.path) if on_the_way or lone_root else []
            listed.append(Branch(folder, folder.path == chosen, children))
    return listed
