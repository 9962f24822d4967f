"""Small operations on sparse matrices whose rows are documents."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from clsearch.arrays import Floats, Places

Matrix: TypeAlias = sparse.csr_array


def graph(sources: Places, targets: Places, size: int, weights: Floats | None = None) -> Matrix:
    """A row for each source and a column for each target."""
    values = np.ones(len(sources), np.float32) if weights is None else weights
    return Matrix((values, (sources.astype(np.int32), targets.astype(np.int32))), (size, size))


def with_values(matrix: Matrix, values: Floats) -> Matrix:
    """The same cells, with other values."""
    return Matrix((values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), matrix.shape)


def cell_rows(matrix: Matrix) -> Places:
    """The row of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def row_lengths(matrix: Matrix) -> Floats:
    return np.sqrt(with_values(matrix, matrix.data**2).sum(axis=1)).clip(1e-9)


def unit_rows(matrix: Matrix) -> Matrix:
    return with_values(matrix, matrix.data / row_lengths(matrix)[cell_rows(matrix)])
