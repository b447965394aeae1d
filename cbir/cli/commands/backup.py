"""`cbir backup`."""

from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import existing_library
from cbir.cli.terminal import progress_bar, show


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a new file")


def run(arguments: Namespace) -> None:
    with existing_library(arguments.db) as library, progress_bar() as progress:
        library.backup(arguments.file, progress=progress)
    show(f"Copied the library to {arguments.file}")
