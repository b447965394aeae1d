"""How well each method finds photos of the same class, and how well captions find their photos."""

from cbir.evaluation.captions import CaptionScores, evaluate_captions
from cbir.evaluation.report import caption_table, html_report, table
from cbir.evaluation.scoring import Evaluation, Score, evaluate

__all__ = [
    "CaptionScores",
    "Evaluation",
    "Score",
    "caption_table",
    "evaluate",
    "evaluate_captions",
    "html_report",
    "table",
]
