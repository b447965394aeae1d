"""The manual's examples run, and nothing is left out of it."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from cbir import Library, records
from cbir.cli import main
from cbir.cli.parser import build_parser
from cbir.descriptors import pattern
from cbir.search.options import OPTIONS
from tests.manual import CHECKOUT, page, tabulated
from tests.methods import MEASURE_NAMES
from tests.pictures import save, scene

PAGES = [
    CHECKOUT / "README.md",
    CHECKOUT / "CHANGELOG.md",
    *sorted((CHECKOUT / "docs").glob("*.md")),
]


def examples(text, language):
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture
def _at_home(photos, tmp_path, monkeypatch):
    """In the home of a user who has ~/Pictures, query.jpg and a folder of classes."""
    home = tmp_path / "home"
    shutil.copytree(photos, home / "Pictures")
    save(scene(3, (300, 225)), home / "query.jpg")
    for seed in range(4):
        save(scene(seed), home / "classes" / str(seed % 2) / f"{seed}.jpg")
    monkeypatch.chdir(home)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.usefixtures("_at_home")
def test_the_python_examples_run():
    script = "\n".join(examples(page("python.md"), "python"))
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "compared 12 of 12" in output
    assert re.search(r"^same .*3\.jpg$", output, re.MULTILINE)


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
@pytest.mark.usefixtures("_at_home", "_no_workers")
def test_the_command_line_examples_run(capfd, monkeypatch):
    monkeypatch.setattr(pattern, "_TRAINING_BLOCKS", 3000)
    readme = PAGES[0].read_text(encoding="utf-8")
    headline = [block for block in examples(readme, "sh") if block.startswith("cbir index")]
    assert headline
    for line in "".join(examples(page("cli.md"), "sh") + headline).splitlines():
        if re.search("[|<>]", line):
            subprocess.run(line, shell=True, check=True)
        else:  # a process for each would take most of the time
            program, *arguments = map(os.path.expanduser, shlex.split(line))
            assert (program, main(arguments)) == ("cbir", 0), line
    output = capfd.readouterr().out
    assert "12 added" in output
    assert "Copied the library" in output


def test_every_command_and_option_is_documented():
    parser = build_parser()
    (commands,) = [a for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
    opening, *sections = page("cli.md").split("\n## ")
    for name, command in commands.choices.items():
        (section,) = [text for text in sections if f"`cbir {name}" in text.splitlines()[0]]
        shared = OPTIONS if "(searching.md" in section else ()
        for flag, action in command._option_string_actions.items():
            if action.dest not in ("help", *shared):
                assert re.search(f"`{flag}[` ]", opening + section), f"cbir {name} {flag}"


def test_every_search_option_and_field_is_tabulated():
    names = {"like", "unlike", *OPTIONS}
    for record in (records.Result, records.Match, records.Photo):
        names |= {field.name for field in fields(record)}
    assert names - tabulated("searching.md") == set()


def test_every_method_and_measure_is_documented():
    names = [name for name in dir(Library) if not name.startswith("_")]
    names += ["query", *(field.name for field in fields(records.IndexReport))]
    assert [name for name in names if not re.search(f"`{name}[`(]", page("python.md"))] == []
    measures = [*MEASURE_NAMES, *MEASURE_NAMES["color"]]
    assert [name for name in measures if f"`{name}`" not in page("methods.md")] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", path.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        assert target.exists(), link
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
