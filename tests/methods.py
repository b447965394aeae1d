"""The table of methods, in the shapes that tests want."""

from cbir.methods import METHODS

MEASURE_NAMES = {by: [each.name for each in method.measures] for by, method in METHODS.items()}


def measures_of(method):
    return {each.name: each.of for each in method.measures}
