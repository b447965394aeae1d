"""Groups of copies: finding them, choosing among them, listing the spares. Nothing is deleted."""

from cbir.duplicates.records import (
    CheckReport,
    Choice,
    Dismissal,
    DuplicatesState,
    Group,
    Overlap,
    Spare,
    Spares,
    Standing,
)
from cbir.duplicates.review import Duplicates, check_kind

__all__ = [
    "CheckReport",
    "Choice",
    "Dismissal",
    "Duplicates",
    "DuplicatesState",
    "Group",
    "Overlap",
    "Spare",
    "Spares",
    "Standing",
    "check_kind",
]
