"""Texts as counts of synsets and of phrases of two, so that a column means one thing in any language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from clsearch.lexicon import Terms
from clsearch.stores import View
from clsearch.text import Analysis, term_ids
from clsearch.text.analysis import TITLE

Keys = NDArray[np.int64]
"""A synset's key is the hash of its code. A phrase's is minus the sum of its two synsets' keys."""

TITLE_COUNT = 2
"""A word of the title counts as this many of the text."""


@dataclass(frozen=True, eq=False)
class Bag:
    keys: Keys
    counts: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Codes:
    """Gives each of some terms the key of its synset."""

    terms: Terms
    keys: Keys

    @classmethod
    def of(cls, terms: Terms) -> Self:
        return cls(terms, term_ids(terms.synsets))

    @classmethod
    def read(cls, view: View, analyses: Iterable[Analysis]) -> Self:
        """For the terms of some stored documents."""
        ids = np.concatenate([np.zeros(0, np.int64), *(analysis.ids for analysis in analyses)])
        return cls.of(view.terms(np.unique(ids)))

    def cover(self, analysis: Analysis) -> bool:
        """False for a document of a cluster that was deleted, with its terms, after it was fetched."""
        return bool(self.terms.holds(analysis.ids).all())

    def occurrences(self, analysis: Analysis) -> tuple[Keys, NDArray[np.intp], NDArray[np.intp]]:
        """The key, first token and last token of every word and phrase."""
        words = self.keys[self.terms.rows(analysis.ids)][analysis.tokens]
        places, (first, second) = np.arange(len(words)), analysis.pairs.T
        return (
            np.concatenate([words, -(words[first] + words[second])]),
            np.concatenate([places, first]),
            np.concatenate([places, second]),
        )

    def bag(self, analysis: Analysis) -> Bag:
        keys, first, _ = self.occurrences(analysis)
        distinct, places = np.unique(keys, return_inverse=True)
        counts = np.bincount(places, np.where(analysis.flags[first] & TITLE, TITLE_COUNT, 1))
        return Bag(distinct, counts.astype(np.float32))


def all_keys(bags: Sequence[Bag]) -> Keys:
    return np.unique(_end_to_end(bags).keys)


def count_matrix(bags: Sequence[Bag], keys: Keys) -> sparse.csr_array:
    """A row for each bag and a column for each of the sorted `keys`. Other keys are left out."""
    joined = _end_to_end(bags)
    columns, known = locate(joined.keys, keys)
    edges = np.append(0, np.cumsum(known))[np.cumsum([0, *(len(bag.keys) for bag in bags)])]
    return sparse.csr_array(
        (joined.counts[known], columns[known].astype(np.int32), edges.astype(np.int32)),
        (len(bags), len(keys)),
    )


def locate(wanted: Keys, keys: Keys) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Where each wanted key stands among sorted keys, and whether it is there at all."""
    places = np.searchsorted(keys, wanted)
    return places, np.append(keys, 0)[places] == wanted


def _end_to_end(bags: Sequence[Bag]) -> Bag:
    return Bag(
        np.concatenate([np.zeros(0, np.int64), *(bag.keys for bag in bags)]),
        np.concatenate([np.zeros(0, np.float32), *(bag.counts for bag in bags)]),
    )
