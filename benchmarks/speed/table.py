"""Timing, and printing the table a row at a time, as Markdown."""

import time

import numpy as np


def times(work, inputs, warm=True):
    """Milliseconds for each input, after one call that is not counted."""
    inputs = list(inputs)
    if warm:
        work(inputs[-1])
    taken = []
    for each in inputs:
        began = time.perf_counter()
        work(each)
        taken.append((time.perf_counter() - began) * 1000)
    return taken


def heading(title):
    print(f"\n### {title}\n\n| Work | ms (p95) | Beside | ms (p95) | Result | Target |")
    print("|---|--:|---|--:|---|---|", flush=True)


def compare(work, ours, beside, theirs, faster=None, at_most=None, note=""):
    """A row whose target is to be `faster` times as fast, or to take `at_most` times as long."""
    ratio = np.median(ours) / np.median(theirs)
    result = f"{1 / ratio:.1f}× as fast" if faster else f"{ratio:.2f}× its time"
    target = ""
    if limit := at_most or (faster and 1 / faster):
        target = f"{faster or at_most:g}×" + ("" if ratio <= limit else " **missed**")
    _row(
        work,
        _spread(ours),
        beside,
        _spread(theirs),
        "; ".join(filter(None, [result, note])),
        target,
    )


def fact(work, result, target="", met=True):
    _row(work, "", "", "", result, target + ("" if met else " **missed**"))


def _spread(milliseconds):
    median, slow = np.percentile(milliseconds, [50, 95])
    digits = 0 if median >= 100 else 1 if median >= 1 else 2
    return f"{median:,.{digits}f} ({slow:,.{digits}f})"


def _row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)
