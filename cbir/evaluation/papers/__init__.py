"""The two papers' experiments, on any folder in which each subfolder is a class."""

from cbir.evaluation.labelled import Labels, temporary_library
from cbir.evaluation.papers import first, second
from cbir.evaluation.papers.writing import Report, written
from cbir.jobs import Progress
from cbir.paths import AnyPath, absolute

_PAPERS = {1: first.repeat, 2: second.repeat}
_MOST_PAIRS = 2_500_000  # of a query and a photo: a few seconds for each measure
_FEWEST_QUERIES = 100


def repeat(folder: AnyPath, paper: int | None = None, progress: Progress | None = None) -> Report:
    """Repeat one paper's experiments, or both papers'. No library is touched."""
    root, progress = absolute(folder), progress or Progress()
    with temporary_library() as library:
        skipped = library.index(root, progress=progress).skipped
        labels = Labels(library, root)
        queries = labels.sample(max(_MOST_PAIRS // (len(labels.of) or 1), _FEWEST_QUERIES))
        chosen = [_PAPERS[paper]] if paper else _PAPERS.values()
        parts = [experiments(library, labels, queries, progress) for experiments in chosen]
    opening = written("opening.md", name=root.name, labels=labels, queries=queries, skipped=skipped)
    charts = {file: svg for part in parts for file, svg in part.charts.items()}
    return Report("\n".join([opening, *(part.markdown for part in parts)]), charts)
