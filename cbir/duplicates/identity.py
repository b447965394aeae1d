"""Telling one file under two names from a file and its copy."""

import os
import sys


class SeenFiles:
    def __init__(self) -> None:
        self._inodes: set[tuple[int, int]] = set()
        self._devices: dict[tuple[int, int], int] = {}

    def add(self, status: os.stat_result) -> bool:
        """False for a file that was added already, through a hard link or another mount."""
        if status.st_ino and (status.st_dev, status.st_ino) in self._inodes:
            return False
        self._inodes.add((status.st_dev, status.st_ino))
        mark = _mark_across_mounts(status)
        first_device = self._devices.setdefault((status.st_size, mark), status.st_dev)
        return not mark or first_device == status.st_dev


def is_one_file(one: os.stat_result, other: os.stat_result) -> bool:
    seen = SeenFiles()
    return not (seen.add(one) and seen.add(other))


def _mark_across_mounts(status: os.stat_result) -> int:
    """What a share or a pool of disks passes on, and no copy inherits; 0 if that is unknown."""
    if sys.platform == "win32":  # there `st_ctime` is the creation time, which Robocopy copies
        return status.st_ino
    return status.st_ctime_ns // 1000  # shares round it
