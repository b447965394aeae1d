"""For tests that scan folders."""

import os
from dataclasses import asdict
from pathlib import Path

import pytest

from cbir.jobs import Progress
from tests.pictures import scene

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, pipes or inodes")


def counts(report):
    return {name: n for name, n in (asdict(report) | {"skipped": len(report.skipped)}).items() if n}


def ids(library):
    return {Path(photo.path): photo.id for photo in library.browse().photos}


def found(library, **options):
    return [Path(match.path) for match in library.search(scene(0), by="color", **options).matches]


class Before(Progress):
    """Does something once, as a stage begins."""

    def __init__(self, stage, act):
        super().__init__()
        self._acts = {stage: act}

    def begin(self, stage, total=None):
        self._acts.pop(stage, lambda: None)()
        super().begin(stage, total)


class After(Progress):
    """Does something after the first commit of a stage."""

    def __init__(self, stage, act):
        super().__init__()
        self._stage, self._act = stage, act

    def advance(self, steps=1):
        if self.stage.startswith(self._stage) and not self.done:
            self._act(self)
        super().advance(steps)


def unplug(folder):
    """Take a folder away, and return the place where it waits."""
    return folder.rename(folder.with_name(f"{folder.name}, unplugged"))
