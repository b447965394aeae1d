"""Repeat the experiment of Hou, Fan and Li: mutual information against other measures."""

from benchmarks.paper_output import arguments, save, show
from cbir.evaluation.report import curves
from cbir.evaluation.scoring import Setting, compare

MEASURES = ("mi", "nmi", "mid", "kld", "nc", "l2", "l1")
CLASSES = ("horses", "dinosaurs", "flowers")


def main(argv=None):
    parser = arguments(__doc__)
    parser.add_argument("--classes", nargs="+", default=CLASSES, help="those that are queries")
    options = parser.parse_args(argv)
    methods = [Setting("pattern", measure) for measure in MEASURES]
    methods += [Setting("pattern", measure, "parzen") for measure in ("mi", "nmi", "mid")]
    evaluation = compare(options.folder, methods, options.classes)
    show(
        f"{evaluation.queries} queries in {evaluation.photos} photos",
        [row(score) for score in evaluation.scores],
    )
    recall, precision = curves(evaluation.scores[: len(MEASURES)])
    save(options.plots, "second-recall", recall)
    save(options.plots, "second-precision", precision)


def row(score):
    precision = zip(score.ranks, score.precision, strict=True)
    return {
        "Measure": f"`{score.measure}`" + (", Parzen window" if score.joint else ""),
        "mAP": f"{score.map:.3f}",
        **{f"PR({rank})": f"{share:.3f}" for rank, share in precision if rank in (10, 20, 50)},
        f"RC({score.ranks[-1]})": f"{score.recall[-1]:.3f}",
    }


if __name__ == "__main__":
    main()
