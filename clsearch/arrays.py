"""Names for arrays, and operations on ragged ones that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]
Places = NDArray[Any]
"""Integers that index another array."""


def ranges(starts: NDArray[Any], ends: NDArray[Any]) -> NDArray[np.intp]:
    """All of `arange(start, end)` for each pair, one after another."""
    sizes = ends - starts
    places: NDArray[np.intp] = np.repeat(ends - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
    return places


def max_by(groups: NDArray[Any], values: NDArray[Any], size: int) -> NDArray[np.float32]:
    """Like `np.bincount`, with the largest value of each group in place of their sum; never below zero."""
    largest = np.zeros(size, np.float32)
    np.maximum.at(largest, groups, values.astype(np.float32, copy=False))
    return largest
