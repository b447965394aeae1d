"""Telling Wine from Windows, for the few things that Wine 8 cannot do."""

import ctypes
import sys

ON_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
