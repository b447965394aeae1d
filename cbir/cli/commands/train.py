"""`cbir train`."""

from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import existing_library
from cbir.cli.terminal import progress_bar, show


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--reset", action="store_true", help="go back to the built-in patterns")


def run(arguments: Namespace) -> None:
    with existing_library(arguments.db) as library, progress_bar() as progress:
        library.train(progress, reset=arguments.reset)
    patterns = "the built-in patterns" if arguments.reset else "patterns learned from your photos"
    show(f"Search by pattern now uses {patterns}.")
