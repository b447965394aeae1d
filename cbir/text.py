"""Text for people, in a terminal or a page."""

import os
import re
import unicodedata

# Control characters, and the stand-ins for bytes of a file name that are not UTF-8.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# The accents of Latin, Greek, Cyrillic, Hebrew and Arabic, and the variation selectors.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\ufe00-\ufe0f]")
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})


def printable(text: str | os.PathLike[str]) -> str:
    """Text that is safe to show: control characters and stray bytes become U+FFFD."""
    return UNPRINTABLE.sub("\ufffd", os.fspath(text))


def folded(text: str) -> str:
    """Text as it is compared: whatever its case, its accents or its form in Unicode."""
    text = printable(text)
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(value: object) -> str:
    """The start of what a user gave, for a message about it."""
    return f"'{printable(str(value)[:60])}'"
