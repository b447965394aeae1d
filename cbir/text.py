"""Text for people, in a terminal or a page."""

import os
import re

# Control characters, and the stand-ins for bytes of a file name that are not UTF-8.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str | os.PathLike[str]) -> str:
    """Text that is safe to show: control characters and stray bytes become U+FFFD."""
    return UNPRINTABLE.sub("\ufffd", os.fspath(text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(value: object) -> str:
    """The start of what a user gave, for a message about it."""
    return f"'{printable(str(value)[:60])}'"
