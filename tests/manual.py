"""Reading the pages of docs/."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def page(name):
    return (CHECKOUT / "docs" / name).read_text(encoding="utf-8")


def tabulated(name):
    """The names in the first column of a page's tables."""
    return set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|[^|]*", page(name), re.MULTILINE))))
