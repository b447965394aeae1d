"""The part of the folder tree around one folder. The rest is never read."""

from dataclasses import dataclass
from pathlib import Path

from cbir.library import Library
from cbir.records import Folder

AT_A_GLANCE = 50  # subfolders; a folder shows more than this only when it is the chosen one


@dataclass(frozen=True)
class Branch:
    folder: Folder
    chosen: bool
    children: list["Branch"]
    hidden: int  # subfolders that are not among the children


def branches(library: Library, chosen: str | None) -> list[Branch]:
    """The added folders, opened along the way to `chosen`. A lone one is always open."""
    way = {str(step) for step in (Path(chosen), *Path(chosen).parents)} if chosen else set()

    def branch(folder: Folder, opened: bool) -> Branch:
        below = library.subfolders(folder.path) if opened or folder.path in way else []
        children = [
            branch(child, False)
            for position, child in enumerate(below)
            if position < AT_A_GLANCE or folder.path == chosen or child.path in way
        ]
        return Branch(folder, folder.path == chosen, children, len(below) - len(children))

    roots = library.subfolders()
    return [branch(root, len(roots) == 1) for root in roots]
