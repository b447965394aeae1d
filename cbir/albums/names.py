"""Names for the files in a ZIP, which must unpack on any system without one replacing another."""

import os
import re
import unicodedata
from collections import Counter

from cbir.text import UNPRINTABLE

_FORBIDDEN = re.compile(r'[<>:"/\\|?*]')  # by Windows
_DEVICE = re.compile(r"(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))", re.IGNORECASE)
_LONGEST_STEM = 200  # bytes, which leaves room in 255 for a number and the extension


def portable(name: str) -> str:
    """A file name that Windows, macOS and Linux all take, and that none of them hides."""
    text = _FORBIDDEN.sub("_", UNPRINTABLE.sub("_", unicodedata.normalize("NFC", name)))
    stem, extension = os.path.splitext(text.strip(". ") or "_")
    stem = stem.encode()[:_LONGEST_STEM].decode(errors="ignore")
    return ("_" if _DEVICE.match(stem) else "") + stem + extension


class DistinctNames:
    """Numbers a name that was given before, also in another case: `a.jpg`, `A (2).jpg`."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def give(self, wanted: str) -> str:
        name = first = portable(wanted)
        stem, extension = os.path.splitext(first)
        while self._uses[_folded(name)]:
            self._uses[_folded(first)] += 1
            name = f"{stem} ({self._uses[_folded(first)]}){extension}"
        self._uses[_folded(name)] = 1
        return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name.upper().casefold())  # Windows compares in upper case
