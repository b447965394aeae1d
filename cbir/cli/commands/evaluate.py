"""`cbir evaluate`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from cbir import evaluation
from cbir.cli.arguments import add_json, add_model, add_search_options, chosen_model, search_options
from cbir.cli.reports import ReportFile
from cbir.cli.terminal import progress_bar, show_json
from cbir.errors import BadOption

_OPTIONS = ("by", "measure", "epsilon", "joint")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="a folder with a subfolder for each class")
    add_search_options(parser, _OPTIONS)
    parser.add_argument("--all", action="store_true", help="score every measure too")
    parser.add_argument("--report", metavar="FILE", help="write an HTML report with the curves")
    parser.add_argument(
        "--captions",
        metavar="FILE",
        help="score words instead: a photo's name and a caption a line",
    )
    add_model(parser)
    add_json(parser)


def run(arguments: Namespace) -> None:
    options: dict[str, Any] = {**search_options(arguments, _OPTIONS)}
    if arguments.captions:
        if options or arguments.all or arguments.report:
            raise BadOption("--captions scores words alone. Leave out the method and --report.")
        _score_captions(arguments)
        return
    options["subject"] = chosen_model(arguments)
    report = arguments.report and ReportFile(arguments.report, arguments.folder, arguments.db)
    with progress_bar() as progress:
        scored = evaluation.evaluate(
            arguments.folder, every=arguments.all, progress=progress, **options
        )
    if arguments.json:
        show_json(scored)
    else:
        print(evaluation.table(scored))
    if report:
        report.write(evaluation.html_report(scored))


def _score_captions(arguments: Namespace) -> None:
    with progress_bar() as progress:
        scored = evaluation.evaluate_captions(
            arguments.folder, arguments.captions, subject=chosen_model(arguments), progress=progress
        )
    if arguments.json:
        show_json(scored)
    else:
        print(evaluation.caption_table(scored))
