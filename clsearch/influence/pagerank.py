"""PageRank (Page, Brin, Motwani and Winograd, 1998) by power iteration on a sparse matrix."""

import numpy as np

from clsearch.influence.matrices import Floats, Matrix

DAMPING = 0.85
_TOLERANCE = 1e-9  # of the sum of the changes in one step


def pagerank(links: Matrix) -> Floats:
    """Scores that add up to 1, for links from rows to columns. A row without links shares its rank evenly."""
    size = links.shape[0]
    incoming = links.T.tocsr().astype(np.float64)
    shares = DAMPING / links.sum(axis=1, dtype=np.float64).clip(1e-300)
    ranks = np.full(size, 1 / size)
    while True:
        passed = incoming @ (ranks * shares)
        passed += (1 - passed.sum()) / size
        if np.abs(passed - ranks).sum() < _TOLERANCE:
            return passed
        ranks = passed
