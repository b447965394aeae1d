"""Zachary and Iyengar's experiments: the entropy window (EELN) and MRE, against L1.

A set of results is a mask, with a row for each query and a column for each photo. The columns are
in a random order, so the first of them are a smaller library.
"""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

SIZES = (100, 200, 500, 1000, 2000, 5000, 10_000)
EPSILONS = (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2)
NEIGHBORS = 50
CLAIMED_CUT = (1.63, 2.63)
CLAIMED_OVERLAP = 0.85
# The paper gives no thresholds for its range queries. Ours are those at which each measure finds
# the same share of the right answers, so that a smaller result set is a more precise one.
RECALL = 0.25
