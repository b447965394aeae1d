"""Short names for folders."""

import os
from pathlib import Path


def distinct_names(*paths: str) -> list[str]:
    """The last parts of each path, as few as tell them all apart."""
    parts = [Path(path).parts for path in paths]
    for depth in range(1, max(map(len, parts))):
        if len({one[-depth:] for one in parts}) == len(parts):
            return [os.path.join(*one[-depth:]) for one in parts]
    return list(paths)
