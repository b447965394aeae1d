"""An evaluation as a table for the terminal, and as one page that needs no other file."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from cbir.assets import ASSETS
from cbir.evaluation.captions import CaptionScores
from cbir.evaluation.plots import line_chart
from cbir.evaluation.scoring import Evaluation, Score
from cbir.text import printable

_MOST_LINES = 12  # in one chart
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ASSETS / "templates" / "reports"),
    autoescape=jinja2.select_autoescape(),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
)


def table(evaluation: Evaluation) -> str:
    return _aligned(_summary(evaluation), _rows(evaluation.scores))


def caption_table(scores: CaptionScores) -> str:
    summary = f"Photos: {scores.photos:,}. Captions: {scores.captions:,}."
    if scores.skipped:
        summary += f" Unreadable files: {len(scores.skipped):,}."
    header = ["Method", *(f"RC({rank})" for rank in scores.ranks), "Among strong", "ms/query"]
    shares = (f"{share:.3f}" for share in (*scores.recall, scores.strong))
    return _aligned(summary, [header, ["words", *shares, f"{scores.ms_per_query:.2f}"]])


def _aligned(summary: str, rows: list[list[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = [
        "  ".join([name.ljust(first), *map(str.rjust, cells, others)]) for name, *cells in rows
    ]
    return "\n".join([summary, "", *lines])


def html_report(evaluation: Evaluation) -> str:
    scores = evaluation.scores
    groups = [scores]
    if len(scores) > _MOST_LINES:
        methods = dict.fromkeys(score.by for score in scores)
        groups = [[score for score in scores if score.by == by] for by in methods]
    header, *rows = _rows(scores)
    return TEMPLATES.get_template("evaluation.html").render(
        name=printable(Path(evaluation.folder).name),
        summary=_summary(evaluation),
        header=header,
        rows=rows,
        charts=[chart for group in groups for chart in curves(group)],
    )


def curves(scores: Sequence[Score]) -> tuple[str, str]:
    """The charts of recall and of precision, as SVG."""
    x_label, ranks = "Matches looked at, l", scores[0].ranks
    recall = {_name(score): score.recall for score in scores}
    precision = {_name(score): score.precision for score in scores}
    return (
        line_chart("Recall", x_label, "RC(l)", ranks, recall),
        line_chart("Precision", x_label, "PR(l)", ranks, precision),
    )


def _summary(evaluation: Evaluation) -> str:
    parts = [
        f"Photos: {evaluation.photos:,}",
        f"Classes: {evaluation.classes:,}",
        f"Queries: {evaluation.queries:,}",
    ]
    if evaluation.skipped:
        parts.append(f"Unreadable files: {len(evaluation.skipped):,}")
    if (epsilon := evaluation.scores[0].epsilon) is not None:
        parts.append(f"Entropy window: ±{epsilon:g} bits")
    return ". ".join(parts) + "."


def _name(score: Score) -> str:
    return " ".join(dict.fromkeys(filter(None, (score.by, score.measure, score.joint))))


def _rows(scores: Sequence[Score]) -> list[list[str]]:
    """The header, and a row of cells for each score."""
    ranks = scores[0].ranks
    early = [index for index, rank in enumerate(ranks) if rank in (1, 20)]
    rows = [
        [
            "Method",
            "mAP",
            *(f"PR({ranks[index]})" for index in early),
            f"RC({ranks[-1]})",
            "ms/query",
        ]
    ]
    for score in scores:
        shares = [score.map, *(score.precision[index] for index in early), score.recall[-1]]
        rows.append(
            [_name(score), *(f"{share:.3f}" for share in shares), f"{score.ms_per_query:.2f}"]
        )
    return rows
