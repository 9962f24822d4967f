"""Nearest-neighbour search over packed vectors: exact among few, and through sketches among many.

A sketch is the sign of each dimension, 48 bytes in all. A query's products with the sketches shortlist rows,
whose true cosines then decide. There is no graph to train, save or repair, and a filter costs no recall.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clsearch.lexicon.vectors import Vectors, largest, nearest, unit

EXACT_ROWS = 50_000
"""Up to here the rows are held as floats, in 75 MB, and all are compared."""

_BLOCK = 4_096  # rows that are unpacked at once
_SAMPLE = 2_000  # rows that the centre is taken from
_SHORTLIST = 10  # rows for each one that is asked for
_DOCUMENTS_SHORTLISTED = 1 / 60  # of all, at least: a text's neighbours stand out less than a word's
_SIGNS = 4  # in each code of faiss's fast scan


class Neighbours:
    def __init__(self, packed: NDArray[np.int8]) -> None:
        self._packed = packed
        self._exact = len(packed) <= EXACT_ROWS

    def nearest(self, queries: Vectors, count: int) -> NDArray[np.intp]:
        """For each query, the places of its `count` nearest rows."""
        if self._exact:
            return nearest(queries, self._vectors, count)[0]
        shortlists = self._shortlists(queries, _SHORTLIST * count)
        places = np.empty((len(queries), count), np.intp)
        for row, query, shortlist in zip(places, queries, shortlists, strict=True):
            row[:] = shortlist[largest(unit(self._packed[shortlist]) @ query, count)]
        return places

    def cosines(self, query: Vectors, count: int, allowed: NDArray[np.bool_]) -> Vectors:
        """With every row. Those that are far behind the `count` best allowed ones may get zero."""
        if self._exact:
            return self._vectors @ query
        size = max(_SHORTLIST * count, int(_DOCUMENTS_SHORTLISTED * len(allowed)))
        (shortlist,) = self._shortlists(query[None], size, allowed)
        shortlist = shortlist[shortlist >= 0]
        cosines = np.zeros(len(allowed), np.float32)
        cosines[shortlist] = unit(self._packed[shortlist]) @ query
        return cosines

    def _shortlists(
        self, queries: Vectors, size: int, allowed: NDArray[np.bool_] | None = None
    ) -> NDArray[np.intp]:
        """Filled up with -1 where too few rows are allowed."""
        import faiss

        options = None
        if allowed is not None:
            options = faiss.SearchParameters(
                sel=faiss.IDSelectorBitmap(np.packbits(allowed, bitorder="little"))
            )
        padded = np.pad(queries, [(0, 0), (0, self._sketches.d - queries.shape[1])])
        return self._sketches.search(padded, size, params=options)[1]

    @cached_property
    def _vectors(self) -> Vectors:
        return unit(self._packed)

    @cached_property
    def _sketches(self) -> Any:
        """A product quantiser whose centroids are all the patterns of signs, so that it needs no training."""
        import faiss

        size, dimension = len(self._packed), 8 * math.ceil(self._packed.shape[1] / 8)
        codes = dimension // _SIGNS
        patterns = 2 * (np.arange(2**_SIGNS)[:, None] >> np.arange(_SIGNS) & 1) - 1
        index = faiss.IndexPQ(dimension, codes, _SIGNS, faiss.METRIC_INNER_PRODUCT)
        faiss.copy_array_to_vector(np.tile(patterns.ravel(), codes).astype(np.float32), index.pq.centroids)
        index.is_trained = True
        # What all rows share would give them all the same signs.
        centre = unit(self._packed[:: size // _SAMPLE + 1]).mean(axis=0)
        for start in range(0, size, _BLOCK):
            signs = unit(self._packed[start : start + _BLOCK]) > centre
            index.add_sa_codes(np.packbits(signs, axis=1, bitorder="little"))
        return faiss.IndexPQFastScan(index)
