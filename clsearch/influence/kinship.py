"""The directions of meaning in which documents agree with those that they cite."""

import numpy as np
from scipy.linalg import eigh

from clsearch.influence.matrices import Matrix, cell_rows, with_values
from clsearch.lexicon.vectors import Vectors

_DIRECTIONS = 128
_LEAST_CITATIONS, _AMPLE_CITATIONS = 1_000, 10_000
_RIDGE = 0.5  # in mean variances, given ample citations


def kinship_axes(vectors: Vectors, citations: Matrix) -> Vectors | None:
    """Canonical correlation analysis of citing and cited texts. Each axis is as long as its correlation."""
    if citations.nnz < _LEAST_CITATIONS or not vectors.any():
        return None
    # A survey or a classic must not decide the axes alone.
    degrees = (citations.sum(axis=1) + 1)[cell_rows(citations)] * (citations.sum(axis=0) + 1)[
        citations.indices
    ]
    links = with_values(citations, degrees**-0.5)
    links = links + links.T
    shared = vectors.T @ (links @ vectors)
    weighted = vectors * np.sqrt(links.sum(axis=1))[:, None]
    spread, size = weighted.T @ weighted, len(shared)
    ridge = _RIDGE * max(_AMPLE_CITATIONS / citations.nnz, 1) * np.trace(spread) / size + 1e-9
    correlations, axes = eigh(
        shared, spread + ridge * np.eye(size), subset_by_index=(max(size - _DIRECTIONS, 0), size - 1)
    )
    return (axes * correlations.clip(0)).astype(np.float32)
