"""`cbir papers`."""

from argparse import ArgumentParser, Namespace

from cbir.cli.reports import ReportFile
from cbir.cli.terminal import progress_bar
from cbir.evaluation import papers
from cbir.paths import absolute


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="a folder with a subfolder for each class")
    parser.add_argument(
        "--paper", type=int, choices=[1, 2], help="only entropy (1) or mutual information (2)"
    )
    parser.add_argument("--report", metavar="FILE", help="write an HTML report with the charts")


def run(arguments: Namespace) -> None:
    file = arguments.report and ReportFile(arguments.report, arguments.folder, arguments.db)
    with progress_bar() as progress:
        report = papers.repeat(arguments.folder, arguments.paper, progress)
    if file:
        file.write(report.html(absolute(arguments.folder).name))
    print(report.without_charts(), end="")
