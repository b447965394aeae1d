"""What a test can do only as root. Each skips the test where it is not allowed."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

STRANGER = 54321


@contextmanager
def acting_as(uid):
    if os.geteuid() != 0:
        pytest.skip("only root can act as another account")
    os.seteuid(uid)
    try:
        yield
    finally:
        os.seteuid(0)


@contextmanager
def mounted(point, source=None, options="rw"):
    """A folder bound to `point`, or else a new tmpfs there. It goes even while it is in use."""
    if sys.platform != "linux":
        pytest.skip("mounts a file system in Linux's way")
    point.mkdir(exist_ok=True)
    what = ["--bind", source] if source else ["-t", "tmpfs", "none"]
    if subprocess.run(["mount", *what, "-o", options, point]).returncode:
        pytest.skip("not allowed to mount a file system")
    try:
        yield point
    finally:
        subprocess.run(["umount", "--lazy", point], check=True)
