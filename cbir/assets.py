"""Where `schema.sql`, `templates/` and `static/` are: in the package in a wheel, else beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ASSETS = _PACKAGE if (_PACKAGE / "schema.sql").exists() else _PACKAGE.parent
