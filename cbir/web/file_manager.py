"""Showing a file in the file manager of this machine. No shell ever sees its name."""

import os
import subprocess
import sys
from pathlib import Path

from cbir.errors import NotFound, Unavailable
from cbir.paths import plain_form
from cbir.web.auth import access

_WAIT_SECONDS = 5  # a program that runs longer has become the file manager, or is starting it
# The freedesktop.org call that Nautilus, Dolphin, Nemo and Thunar answer by selecting the file.
_SHOW_ITEMS = [
    "dbus-send",
    "--session",
    "--print-reply",
    "--dest=org.freedesktop.FileManager1",
    "/org/freedesktop/FileManager1",
    "org.freedesktop.FileManager1.ShowItems",
]


def is_offered() -> bool:
    """Only if the window would open in front of whoever asks."""
    has_screen = sys.platform in ("darwin", "win32") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))
    )
    return has_screen and access.is_from_owners_machine()


def show(path: str) -> None:
    if not os.path.exists(path):
        raise NotFound("This photo's file is not there. Is its drive connected?")
    if not any(map(_succeeds, commands(path, sys.platform))):
        raise Unavailable("No file manager could be started. Copy the path instead.")


def commands(path: str, platform: str) -> list[list[str] | str]:
    """To be tried in turn. The path is absolute, so it cannot pass for an option."""
    if platform == "darwin":
        return [["open", "-R", path]]
    if platform == "win32":
        # Explorer splits at a comma outside quotes, which Python would add only around a space.
        # No path on Windows holds a quote.
        return [f'explorer.exe /select,"{plain_form(path)}"']
    return [
        [*_SHOW_ITEMS, f"array:string:{Path(path).as_uri()}", "string:"],
        ["xdg-open", os.path.dirname(path)],
    ]


def _succeeds(command: list[str] | str) -> bool:
    quiet = subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )
        return process.wait(_WAIT_SECONDS) == 0 or sys.platform == "win32"  # Explorer always says 1
    except subprocess.TimeoutExpired:
        return True
    except OSError:  # it is not installed
        return False
