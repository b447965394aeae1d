"""`cbir backup`."""

from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import existing_library
from cbir.cli.terminal import show


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a new file")


def run(arguments: Namespace) -> None:
    with existing_library(arguments.db) as library:
        library.backup(arguments.file)
    show(f"Copied the library to {arguments.file}")
