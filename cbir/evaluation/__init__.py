"""How well each method finds photos of the same class, where each subfolder is a class."""

from cbir.evaluation.report import html_report, table
from cbir.evaluation.scoring import Evaluation, Score, evaluate

__all__ = ["Evaluation", "Score", "evaluate", "html_report", "table"]
