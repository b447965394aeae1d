"""The table of commands. Each is the module of its name in `commands/`."""

from argparse import ArgumentParser
from collections.abc import Container
from importlib import import_module
from typing import Any, NoReturn

from cbir.text import printable

COMMANDS = {
    "serve": "open the library in a browser, and keep it up to date",
    "index": "add folders, or rescan the known ones",
    "search": "find the photos nearest to a picture",
    "browse": "list photos by their names, tags, dates and places",
    "album": "list, fill and order albums, and write one as a ZIP",
    "duplicates": "find groups of copies",
    "check": "say which photos of a card or disk are new, without adding it",
    "folders": "list the library's folders, or change them",
    "evaluate": "score the methods on photos sorted into classes",
    "papers": "repeat the two papers' experiments on photos sorted into classes",
    "train": "learn the visual patterns from your own photos",
    "backup": "copy the library, even while it is in use",
    "restore": "put a backup in the library's place, and keep the library",
}


class _Parser(ArgumentParser):
    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        # If -0 were declared, argparse would take every negative number for an option.
        spelled = args and ["--null" if text == "-0" else text for text in args]
        return super().parse_known_args(spelled, namespace)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)}. Add --help to see the options.\n")


def build_parser(wanted: Container[str] = COMMANDS) -> ArgumentParser:
    """Only the `wanted` commands are imported, so that `cbir --help` is instant."""
    parser = _Parser(prog="cbir", description="Search your own photo folders by picture.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.add_argument("--db", metavar="FILE", help="the library file (or set CBIR_DB)")
        if name in wanted:
            module = import_module(f"cbir.cli.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
