"""PageRank (Page, Brin, Motwani and Winograd, 1998) on a sparse matrix."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, gmres

from clsearch.arrays import Floats
from clsearch.influence.matrices import Matrix

DAMPING = 0.85
_TOLERANCE = 1e-8  # of the changes in one step, against the whole


def pagerank(links: Matrix) -> Floats:
    """Scores that add up to 1, for links from rows to columns. A row without links shares its rank evenly."""
    incoming = links.T.astype(np.float64)
    shares = DAMPING / links.sum(axis=1, dtype=np.float64).clip(1e-30)

    def passed(ranks: Floats) -> Floats:
        return incoming @ (ranks * shares)

    # The scores are in proportion to the solution of ranks = 1 + passed(ranks). GMRES nears it in few steps;
    # power iteration is sure to arrive, and leaves equal documents exactly equal.
    system = LinearOperator(links.shape, lambda ranks: ranks - passed(ranks), dtype=np.float64)
    ranks = gmres(system, np.ones(links.shape[0]), rtol=_TOLERANCE, restart=15, maxiter=3)[0]
    while True:
        last, ranks = ranks, 1 + passed(ranks)
        if np.abs(ranks - last).sum() < _TOLERANCE * ranks.sum():
            return ranks / ranks.sum()
