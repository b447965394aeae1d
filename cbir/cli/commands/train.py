"""`cbir train`."""

from argparse import ArgumentParser, Namespace

from cbir.cli.arguments import existing_library
from cbir.cli.terminal import progress_bar, show


def add_arguments(parser: ArgumentParser) -> None:
    """It has none of its own."""


def run(arguments: Namespace) -> None:
    with existing_library(arguments.db) as library, progress_bar() as progress:
        library.train(progress)
    show("Search by pattern now uses patterns learned from your photos.")
