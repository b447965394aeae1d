"""Make docs/papers.md and its plots: what `cbir papers` prints, with each chart as a file.

    python -m tools.make_papers_page FOLDER

FOLDER is the half of Corel-10k that docs/measurements.md describes. The page holds run times, so
run this on a quiet machine.
"""

import sys
from pathlib import Path

from cbir.evaluation import papers

DOCS = Path(__file__).parents[1] / "docs"
SOURCE = """\
This page is the output of [`cbir papers`](cli.md#cbir-papers-folder) for half of Corel-10k, as
grouped by Liu and colleagues, on [the usual machine](measurements.md). Another page has
[the second paper's scores on Corel-1k](measurements.md#the-second-papers-measures).
`python -m tools.make_papers_page FOLDER` makes this page again.
"""


def main(folder: str) -> None:
    report = papers.repeat(folder)
    title, body = report.markdown.split("\n", 1)
    for name, text in {"papers.md": f"{title}\n\n{SOURCE}{body}", **report.charts}.items():
        (DOCS / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
