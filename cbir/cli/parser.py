"""The commands and their options. Each command is the function of its name in `commands`."""

from argparse import ArgumentParser
from typing import NoReturn

from cbir.jobs import RESCAN_MINUTES
from cbir.text import printable

# Search options stay text here: `parse_options` reads them, as it does for HTTP.
SEARCH_OPTIONS = {
    "by": ("B", "look (the default), color, pattern, copy or subject"),
    "measure": ("M", "l1, l2, cosine, quadratic, entropy, kld, mre, nc, mi, nmi or mid"),
    "epsilon": ("E", "compare only photos whose entropy is within E bits of the query's"),
    "joint": ("J", "cooccurrence (the default) or parzen, for mi, nmi and mid"),
    "k": ("N", "the most matches to show (50; all with --max-distance)"),
    "max_distance": ("D", "show only matches that are at most this far"),
    "region": ("L,T,R,B", "search by this part of the picture, in fractions from 0 to 1"),
    "colors": ("C", "search by one to five colors, such as red:60,#2040c0:40, with no picture"),
    "folder": ("FOLDER", "only photos in or below this folder"),
    "after": ("DAY", "only photos taken on or after this day, such as 2020-05-31"),
    "before": ("DAY", "only photos taken on or before this day"),
}
EVALUATE_OPTIONS = ("by", "measure", "epsilon", "joint")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)}. Add --help to see the options.\n")


def build_parser() -> ArgumentParser:
    parser = _Parser(prog="cbir", description="Search your own photo folders by picture.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, json: bool = False) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        added.add_argument("--db", metavar="FILE", help="the library file (or set CBIR_DB)")
        if json:
            added.add_argument("--json", action="store_true", help="print the result as JSON")
        return added

    _serve(command("serve", "open the library in a browser, and keep it up to date"))
    _index(command("index", "add folders, or rescan the known ones", json=True))
    _search(command("search", "find the photos nearest to a picture", json=True))
    _duplicates(command("duplicates", "find groups of copies", json=True))
    _folders(command("folders", "list the library's folders, or change them", json=True))
    _evaluate(command("evaluate", "score the methods on photos sorted into classes", json=True))
    command("train", "learn the visual patterns from your own photos")
    backup = command("backup", "copy the library, even while it is in use")
    backup.add_argument("file", metavar="FILE", help="a new file")
    return parser


def _serve(parser: ArgumentParser) -> None:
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


def _index(parser: ArgumentParser) -> None:
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help="photo folders to add")
    parser.add_argument(
        "--subject", action="store_true", help="turn on search by subject; downloads a model once"
    )
    parser.add_argument(
        "--subject-model", metavar="FOLDER", help="turn it on with the model in this folder"
    )


def _search(parser: ArgumentParser) -> None:
    parser.add_argument("image", nargs="?", metavar="IMAGE", help="a picture file")
    parser.add_argument("--photo", type=int, metavar="ID", help="a library photo, for IMAGE")
    for name, help in (("like", "another example of what you want"), ("unlike", "or do not")):
        parser.add_argument(
            f"--{name}", action="append", default=[], metavar="IMAGE", help=f"{help}: a file or id"
        )
    for name in SEARCH_OPTIONS:
        _search_option(parser, name)


def _duplicates(parser: ArgumentParser) -> None:
    parser.add_argument("--kind", choices=["identical", "same"], help="only groups of this kind")
    parser.add_argument(
        "--export",
        choices=["csv", "paths"],
        help="print the spare files, after checking that each one's keeper is still there",
    )


def _folders(parser: ArgumentParser) -> None:
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--remove", metavar="FOLDER", help="take an added folder out")
    change.add_argument("--exclude", metavar="FOLDER", help="leave a subfolder out")
    change.add_argument("--include", metavar="FOLDER", help="undo --exclude")
    change.add_argument(
        "--relocate", nargs=2, metavar=("OLD", "NEW"), help="point a folder at its new place"
    )
    change.add_argument(
        "--forget", choices=["offline", "missing"], help="drop what is kept of such photos"
    )


def _evaluate(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="a folder with a subfolder for each class")
    for name in EVALUATE_OPTIONS:
        _search_option(parser, name)
    parser.add_argument("--all", action="store_true", help="score every measure too")
    parser.add_argument("--report", metavar="FILE", help="write an HTML report with the curves")


def _search_option(parser: ArgumentParser, name: str) -> None:
    metavar, help = SEARCH_OPTIONS[name]
    flag = "-k" if name == "k" else "--" + name.replace("_", "-")
    parser.add_argument(flag, default="", metavar=metavar, help=help)
