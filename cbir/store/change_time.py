"""The time at which a file last changed in any way, which a move or a copy cannot hide."""

import sys
from pathlib import Path

_FILE_BASIC_INFO = 0  # the times of creation, access, writing and change, then the attributes
_TICKS_TO_1970 = 116_444_736 * 10**9  # Windows counts in steps of 100 ns from 1601


def change_time(path: Path) -> int:
    """In nanoseconds. On Windows `st_ctime` is the creation time, so the system is asked."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        fields = (ctypes.c_int64 * 5)()
        with path.open("rb") as stream:
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
            ask = ctypes.windll.kernel32.GetFileInformationByHandleEx
            if not ask(handle, _FILE_BASIC_INFO, fields, ctypes.sizeof(fields)):
                raise ctypes.WinError()
        _, _, written, changed, _ = fields
        return (int(changed or written) - _TICKS_TO_1970) * 100  # FAT keeps no change time
    return path.stat().st_ctime_ns
