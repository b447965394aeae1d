"""What both papers' experiments print and write: Markdown tables, and plots for docs/papers.md."""

from argparse import ArgumentParser
from pathlib import Path


def arguments(description):
    parser = ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="photos, with each class in a subfolder")
    parser.add_argument(
        "--plots",
        type=Path,
        default=Path(__file__).parents[1] / "docs" / "plots",
        help="where the plots go (default: docs/plots)",
    )
    return parser


def show(title, rows):
    """Print rows, each a mapping from a column's heading to its cell."""
    print(f"\n{title}\n")
    for cells in [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]:
        print("|", " | ".join(map(str, cells)), "|")


def save(folder, name, svg):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.svg").write_text(svg, encoding="utf-8")
