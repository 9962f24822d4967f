"""Rows of unit length, and the two things done with them everywhere: packing and finding the nearest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

_BLOCK = 4_000_000  # cosines held at once: 16 MB
_GROUP = 32  # columns


def unit(rows: NDArray[Any]) -> Vectors:
    """Scaled to length 1. A zero row, which stands for "no vector", stays zero."""
    rows = rows.astype(np.float32)
    rows /= np.sqrt(np.einsum("...i,...i", rows, rows)).clip(1e-12)[..., None]
    return rows


def pack(rows: Vectors) -> NDArray[np.int8]:
    """A byte for each dimension. `unit` restores the rows, to a cosine above 0.999."""
    scaled = rows * (127 / np.abs(rows).max(axis=-1, keepdims=True).clip(1e-12))
    return np.rint(scaled).astype(np.int8)


def nearest(queries: Vectors, rows: Vectors, count: int) -> tuple[NDArray[np.intp], Vectors]:
    """For each query, the places and cosines of its `count` nearest rows, best first."""
    count = min(count, len(rows))
    places, cosines = np.zeros((len(queries), count), np.intp), np.zeros((len(queries), count), np.float32)
    step = max(_BLOCK // max(len(rows), 1), 64)
    for start in range(0, len(queries) if count else 0, step):
        block = queries[start : start + step] @ rows.T
        best = _largest_of_many(block, count)
        places[start : start + step] = best
        cosines[start : start + step] = np.take_along_axis(block, best, axis=1)
    return places, cosines


def _largest_of_many(values: Vectors, count: int) -> NDArray[np.intp]:
    """Like `largest`, for long rows. The best values lie in the groups of columns with the best maxima."""
    groups = values.shape[1] // _GROUP
    if count == 1 or groups < 4 * count:
        return largest(values, count)
    maxima = values[:, : _GROUP * groups].reshape(len(values), _GROUP, groups).max(axis=1)
    members = (largest(maxima, count)[:, :, None] + groups * np.arange(_GROUP)).reshape(len(values), -1)
    rest = np.arange(_GROUP * groups, values.shape[1])
    columns = np.hstack([members, np.broadcast_to(rest, (len(values), len(rest)))])
    return np.take_along_axis(columns, largest(np.take_along_axis(values, columns, axis=1), count), axis=1)


def largest(values: NDArray[Any], count: int) -> NDArray[np.intp]:
    """The places of the `count` largest values along the last axis, best first."""
    if count == 1 and values.size:
        return values.argmax(axis=-1, keepdims=True)
    if count >= values.shape[-1]:
        return np.argsort(-values, axis=-1, kind="stable")
    best = np.argpartition(values, -count, axis=-1)[..., -count:]
    order = np.argsort(-np.take_along_axis(values, best, axis=-1), axis=-1, kind="stable")
    return np.take_along_axis(best, order, axis=-1)
