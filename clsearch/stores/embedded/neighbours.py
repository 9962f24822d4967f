"""Nearest-neighbour search over packed vectors: exact among few, and through sketches among many.

A sketch is the sign of each dimension, 48 bytes in all. Counting differing bits shortlists rows, whose true
cosines then decide. There is no graph to build, save or repair, and a filter costs no recall.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clsearch.lexicon.vectors import Vectors, largest, nearest, unit

EXACT_ROWS = 50_000
"""Up to here the rows are held as floats, in 75 MB, and all are compared."""

_BLOCK = 16_384  # rows whose sketches stay in the processor's cache
_SAMPLE = 2_000  # rows that the centre is taken from
_SHORTLISTED = 10  # of this many documents, one gets its true cosine
_FAR = 255


class Neighbours:
    def __init__(self, packed: NDArray[np.int8]) -> None:
        self._packed = packed
        self._exact = len(packed) <= EXACT_ROWS

    def nearest(self, queries: Vectors, count: int) -> NDArray[np.intp]:
        """For each query, the places of its `count` nearest rows."""
        if self._exact:
            return nearest(queries, self._vectors, count)[0]
        places = np.empty((len(queries), count), np.intp)
        for row, query in zip(places, queries, strict=True):
            shortlist = _smallest(self._distances(query), 10 * count)
            row[:] = shortlist[largest(unit(self._packed[shortlist]) @ query, count)]
        return places

    def cosines(self, query: Vectors, count: int, allowed: NDArray[np.bool_]) -> Vectors:
        """With every row. Those that are far behind the `count` best allowed ones may get zero."""
        if self._exact:
            return self._vectors @ query
        distances = self._distances(query)
        distances[~allowed] = _FAR
        shortlist = _smallest(distances, max(20 * count, len(distances) // _SHORTLISTED))
        cosines = np.zeros(len(distances), np.float32)
        cosines[shortlist] = unit(self._packed[shortlist]) @ query
        return cosines

    @cached_property
    def _vectors(self) -> Vectors:
        return unit(self._packed)

    @cached_property
    def _centre(self) -> Vectors:
        """What all rows share would give them all the same signs."""
        return unit(self._packed[:: len(self._packed) // _SAMPLE + 1]).mean(axis=0)

    @cached_property
    def _sketches(self) -> list[NDArray[np.uint64]]:
        """Blocks with a column for each row."""
        blocks = (self._packed[start : start + _BLOCK] for start in range(0, len(self._packed), _BLOCK))
        return [np.ascontiguousarray(self._sketch(unit(block)).T) for block in blocks]

    def _sketch(self, vectors: Vectors) -> NDArray[np.uint64]:
        bits = np.packbits(vectors > self._centre, axis=1)
        return np.pad(bits, [(0, 0), (0, -bits.shape[1] % 8)]).view(np.uint64)

    def _distances(self, query: Vectors) -> NDArray[np.uint8]:
        """A count past 255 wraps round, which only puts a hopeless row on the shortlist."""
        sketch = self._sketch(query[None]).T
        return np.concatenate(
            [np.bitwise_count(block ^ sketch).sum(axis=0, dtype=np.uint8) for block in self._sketches]
        )


def _smallest(values: NDArray[Any], count: int) -> NDArray[np.intp]:
    """The places of the `count` smallest. The minima of groups bound them, so that few need sorting."""
    groups = 4 * count
    bound = _FAR
    if len(values) > groups:
        minima = values[: len(values) // groups * groups].reshape(-1, groups).min(axis=0)
        bound = np.partition(minima, count)[count]
    places = np.flatnonzero(values <= bound)
    return places[np.argsort(values[places], kind="stable")[:count]]
