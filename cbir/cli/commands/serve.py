"""`cbir serve`."""

import os
from argparse import ArgumentParser, Namespace

from cbir import web
from cbir.jobs import RESCAN_MINUTES
from cbir.library import Library


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help="photo folders to add")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="H",
        help="the address to listen on; beyond this machine, that needs a password"
        " (CBIR_PASSWORD, or one is made)",
    )
    parser.add_argument("--port", type=int, metavar="P", help="8642, or the next free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--rescan-minutes",
        type=float,
        default=RESCAN_MINUTES,
        metavar="N",
        help="how often to look for new photos (%(default)s; 0 for only at the start)",
    )


def run(arguments: Namespace) -> None:
    with Library(arguments.db) as library:
        library.add_folder(*arguments.folders)
        web.serve(
            library,
            host=arguments.host,
            port=arguments.port,
            password=os.environ.get("CBIR_PASSWORD"),
            browser=not arguments.no_browser,
            rescan_minutes=arguments.rescan_minutes,
            announce=lambda line: print(line, flush=True),
        )
