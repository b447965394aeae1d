"""Line charts as SVG, which can stand in a page or in a file of their own."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle

# Okabe and Ito's colors, which color-blind readers can tell apart; then again, dashed.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222")
_STROKES = [
    f'fill="none" stroke="{color}" stroke-width="2" stroke-dasharray="{dashes}"'
    for dashes in ("none", "6 3", "2 3")
    for color in _COLORS
]
_WIDTH, _HEIGHT = 640, 340
_LEFT, _TOP, _RIGHT, _BOTTOM = 60, 42, 460, 290


def line_chart(
    title: str, x_label: str, y_label: str, x: Sequence[float], lines: Mapping[str, Sequence[float]]
) -> str:
    """One named line for each entry of `lines`, over the same `x`. Both axes start at zero."""
    x_ticks, y_ticks = _ticks(max(x)), _ticks(max(map(max, lines.values())))

    def across(value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * value / x_ticks[-1], 1)

    def up(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * value / y_ticks[-1], 1)

    parts = [
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" rx="8" fill="#fff"/>',
        _text(title, _LEFT, 24, 'font-size="15" font-weight="600"'),
        _text(x_label, (_LEFT + _RIGHT) / 2, _HEIGHT - 12, 'text-anchor="middle"'),
        _text(y_label, -(_TOP + _BOTTOM) / 2, 18, 'text-anchor="middle" transform="rotate(-90)"'),
    ]
    for tick in y_ticks:
        parts.append(f'<path d="M{_LEFT} {up(tick)}H{_RIGHT}" stroke="#e2e2e2"/>')
        parts.append(_text(f"{tick:,g}", _LEFT - 8, up(tick) + 4, 'text-anchor="end"'))
    for tick in x_ticks:
        parts.append(_text(f"{tick:,g}", across(tick), _BOTTOM + 18, 'text-anchor="middle"'))
    for row, ((name, y), stroke) in enumerate(zip(lines.items(), cycle(_STROKES))):
        points = " ".join(f"{across(a)},{up(b)}" for a, b in zip(x, y, strict=True))
        parts.append(f'<polyline points="{points}" {stroke} stroke-linejoin="round"/>')
        if len(x) == 1:  # a line through one point would not show
            parts.append(f'<circle cx="{across(x[0])}" cy="{up(y[0])}" r="3" {stroke}/>')
        parts.append(f'<path d="M{_RIGHT + 18} {_TOP + 20 * row}h22" {stroke}/>')
        parts.append(_text(name, _RIGHT + 46, _TOP + 20 * row + 4))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        f'width="{_WIDTH}" height="{_HEIGHT}" role="img" aria-label="{escape(title)}" '
        'font-family="system-ui, sans-serif" font-size="12" fill="#222">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


def _text(text: str, x: float, y: float, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{escape(text)}</text>'


def _ticks(most: float) -> list[float]:
    """Up to seven round numbers, from zero to `most` or just beyond."""
    most = most or 1
    unit = 10.0 ** math.floor(math.log10(most / 6))
    step = next(unit * factor for factor in (1, 2, 5, 10) if 6 * unit * factor >= most)
    return [step * index for index in range(math.ceil(round(most / step, 9)) + 1)]
