"""Hou, Fan and Li's experiment: mutual information against other measures of visual patterns."""

from collections.abc import Mapping, Sequence

from cbir.evaluation.labelled import Labels
from cbir.evaluation.papers.writing import Report, written
from cbir.evaluation.report import curves
from cbir.evaluation.scoring import Setting, score
from cbir.jobs import Progress
from cbir.library import Library

INFORMATION, RIVALS = ("mi", "nmi", "mid"), ("kld", "nc", "l2")
PAPERS_CLASSES = {"horses", "dinosaurs", "flowers"}
CLEAR_LEAD = 0.02  # in mAP; a smaller difference counts as a tie
_PLAIN = [Setting("pattern", measure) for measure in (*INFORMATION, *RIVALS, "l1")]
_PARZEN = [Setting("pattern", measure, "parzen") for measure in INFORMATION]


def repeat(library: Library, labels: Labels, queries: list[int], progress: Progress) -> Report:
    samples = {"all": queries}
    if {labels.of[query] for query in labels.queries()} > PAPERS_CLASSES:
        samples["paper"] = labels.sample(len(queries), PAPERS_CLASSES)
    runs = {}
    charts: dict[str, str] = {}
    for name, sample in samples.items():
        scores = [score(library, labels, sample, each, progress) for each in _PLAIN + _PARZEN]
        plain = scores[: len(_PLAIN)]
        maps = {each.measure: each.map for each in plain}
        runs[name] = {"queries": sample, "scores": scores, "maps": maps, "holds": verdicts(maps)}
        files = f"plots/second-recall-{name}.svg", f"plots/second-precision-{name}.svg"
        charts.update(zip(files, curves(plain), strict=True))
    return Report(written("second.md", runs=runs, clear_lead=CLEAR_LEAD), charts)


def verdicts(maps: Mapping[str, float]) -> dict[str, bool | None]:
    """Whether each claim holds, given each measure's mAP; None where both sides are near 1."""

    def beat(winners: Sequence[str], losers: Sequence[str]) -> bool | None:
        ours, theirs = min(maps[name] for name in winners), max(maps[name] for name in losers)
        return None if min(ours, theirs) > 1 - CLEAR_LEAD else ours - theirs >= CLEAR_LEAD

    own = [maps[name] for name in INFORMATION]
    return {
        "geometric": beat(["mi", "nmi"], ["nc", "l2"]),
        "kld": beat(["mi", "nmi"], ["kld"]),
        "alike": max(own) - min(own) < CLEAR_LEAD,
        "all": beat(INFORMATION, RIVALS),
    }
