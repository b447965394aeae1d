"""Folders with copies in them."""

import os
import shutil
from pathlib import Path

import pytest

from tests.pictures import save, scene


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "folder"


@pytest.fixture
def twins(folder):
    """a.jpg, and its newer identical copy b.jpg."""
    first = save(scene(1), folder / "a.jpg", quality=95)
    second = Path(shutil.copy(first, folder / "b.jpg"))
    os.utime(second, (first.stat().st_mtime + 60,) * 2)
    return first, second
