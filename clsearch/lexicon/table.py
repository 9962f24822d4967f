"""A table of terms with what is known about each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from clsearch.lexicon.vectors import Vectors
from clsearch.text.terms import language_of, term_ids


@dataclass(frozen=True, eq=False)
class Terms:
    """Parallel arrays, in the order of `ids`. Build one with `of`."""

    ids: NDArray[np.int64]
    terms: NDArray[np.object_]
    languages: NDArray[np.str_]
    synsets: NDArray[np.object_]
    """A code that a term shares with its translations: mostly an English lemma."""
    vectors: Vectors
    """Zero for a number or a code, which matches only itself."""
    zipf: NDArray[np.float32]
    """How common the term is in its language at large."""
    frequencies: NDArray[np.int64]
    """How many documents of the index hold it."""

    @classmethod
    def of(
        cls,
        ids: Sequence[int] | NDArray[np.int64],
        terms: Sequence[str],
        synsets: Sequence[str],
        vectors: Vectors,
        zipf: Sequence[float],
        frequencies: Sequence[int] | None = None,
    ) -> Self:
        table = cls(
            np.array(ids, np.int64),
            np.array(terms, object),
            np.array([language_of(term) for term in terms], "U3"),
            np.array(synsets, object),
            vectors,
            np.array(zipf, np.float32),
            np.zeros(len(terms), np.int64) if frequencies is None else np.array(frequencies, np.int64),
        )
        return table._in_order()

    @classmethod
    def union(cls, tables: Iterable[Self]) -> Self:
        """Of two rows for one term, the earlier table's is kept."""
        given = list(tables)
        filled = [table for table in given if len(table)] or given[:1]
        if len(filled) == 1:
            return filled[0]
        columns = (np.concatenate([getattr(table, field.name) for table in filled]) for field in fields(cls))
        return cls(*columns)._in_order()

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: NDArray[Any]) -> Self:
        """The rows picked by a mask, or by places in rising order."""
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def rows(self, ids: NDArray[np.int64]) -> NDArray[np.intp]:
        """The places of terms that are known to be here."""
        return np.searchsorted(self.ids, ids)

    def holds(self, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        if not len(self):
            return np.zeros(ids.shape, bool)
        held: NDArray[np.bool_] = self.ids[self.rows(ids).clip(max=len(self) - 1)] == ids
        return held

    def lacking(self, terms: Sequence[str]) -> list[str]:
        return [
            term for term, held in zip(terms, self.holds(term_ids(terms)).tolist(), strict=True) if not held
        ]

    def select(self, ids: NDArray[np.int64]) -> Self:
        """Those of the given terms that are here."""
        return self.take(np.unique(self.rows(ids[self.holds(ids)])))

    def _in_order(self) -> Self:
        if (self.ids[1:] > self.ids[:-1]).all():
            return self
        return self.take(np.unique(self.ids, return_index=True)[1])
