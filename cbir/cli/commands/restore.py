"""`cbir restore`."""

from argparse import ArgumentParser, Namespace

from cbir.cli.terminal import progress_bar, show
from cbir.library import Library


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a backup, which is left as it is")


def run(arguments: Namespace) -> None:
    with progress_bar() as progress:
        kept = Library.restore(arguments.file, arguments.db, progress=progress)
    show(f"Restored the library from {arguments.file}")
    if kept:
        show(f"The library that it replaced is kept as {kept}")
