"""Search your own photo folders by picture."""

from typing import TYPE_CHECKING, Any

from cbir.errors import CbirError

if TYPE_CHECKING:
    from cbir.library import Library

__all__ = ["CbirError", "Library"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that workers and `cbir --help` start without all of it.
    if name == "Library":
        from cbir.library import Library

        return Library
    raise AttributeError(f"module 'cbir' has no attribute {name!r}")
