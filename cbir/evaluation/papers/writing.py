"""Findings as Markdown, which a terminal and the docs show as it is, and which makes the page."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from cbir.evaluation.report import TEMPLATES
from cbir.text import counted, printable

# An underscore between letters is no markup.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])")
_CHARTS = re.compile(r"^(!\[.*\n)+\n", re.MULTILINE)


class Report(NamedTuple):
    markdown: str
    charts: dict[str, str]  # as SVG, by the file names under which the text shows them

    def without_charts(self) -> str:
        return _CHARTS.sub("", self.markdown)

    def html(self, name: str) -> str:
        """One page that needs no other file."""
        parser = MarkdownIt("commonmark", {"html": False}).enable("table")
        parser.add_render_rule("image", lambda _, line, at, *__: self.charts[line[at].attrs["src"]])
        page = TEMPLATES.get_template("papers.html")
        return page.render(name=printable(name), body=parser.render(self.markdown))


def written(template: str, **values: object) -> str:
    return TEMPLATES.get_template(template).render(values)


def _table(text: str) -> str:
    """Lines of cells with " | " between them, as a table whose columns line up in a terminal."""
    lines = [line.split(" | ") for line in text.split("\n") if line]
    first, *others = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in others)])
    padded = ([name.ljust(first), *map(str.rjust, cells, others)] for name, *cells in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)


TEMPLATES.filters.update(
    as_text=lambda name: _MARKUP.sub(r"\\\g<0>", printable(name)),
    counted=counted,
    formatted=format,
    table=_table,
    verdict={True: "**Holds.**", False: "**Does not hold.**", None: "**Cannot tell.**"}.get,
)
