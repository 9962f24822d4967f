"""Where sources are looked for: an index, or documents that are held in memory and written nowhere."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from clsearch.arrays import Floats
from clsearch.filter import Filter
from clsearch.lexicon.vectors import Vectors, largest, nearest
from clsearch.retrieval.rarity import rarity, rates
from clsearch.reuse.texts import Text, Vocabulary
from clsearch.stores import Match, TermQuery, View
from clsearch.stores.entry import impacts, passage_bags
from clsearch.text import language_of, term_ids
from clsearch.text.identify import MAIN

Weights = Mapping[str, float]


class Library(Protocol):
    @property
    def languages(self) -> Collection[str]:
        """Those that are worth translating a query into."""

    def rarities(self, terms: Sequence[str]) -> dict[str, float]:
        """In nats, for the terms that it holds."""

    def nearest(self, vectors: Vectors, lang: str, count: int) -> tuple[NDArray[Any], Floats]:
        """For each vector, a row of terms of one language and a row of their cosines."""

    def search(self, queries: Sequence[Weights], count: int, filter: Filter) -> list[list[Match]]:
        """For each query, the documents with the best passages, best first."""

    def text(self, id: str) -> Text | None:
        """None if it has been deleted meanwhile."""


@dataclass(frozen=True)
class Indexed:
    view: View

    @property
    def languages(self) -> Collection[str]:
        """A stray paragraph adds none, unless it is in one of the main languages."""
        statistics = self.view.statistics
        return {*statistics.languages, *(statistics.holders.keys() & MAIN)}

    def rarities(self, terms: Sequence[str]) -> dict[str, float]:
        held, statistics = self.view.terms(term_ids(terms)), self.view.statistics
        return dict(zip(held.terms, rarity(rates(held, statistics), statistics).tolist(), strict=True))

    def nearest(self, vectors: Vectors, lang: str, count: int) -> tuple[NDArray[Any], Floats]:
        found, rows = self.view.nearest_terms(vectors, lang, count)
        return found.terms[rows], np.einsum("td,tnd->tn", vectors, found.vectors[rows])

    def search(self, queries: Sequence[Weights], count: int, filter: Filter) -> list[list[Match]]:
        return self.view.search([TermQuery(weights, count, filter, passages=True) for weights in queries])

    def text(self, id: str) -> Text | None:
        document, analysis = self.view.documents([id]).get(id), self.view.analyses([id]).get(id)
        return Text(document, analysis) if document and analysis else None


class Pool:
    """Scores passages as a store does. Only a text in another language makes it encode all of its words."""

    def __init__(self, texts: Sequence[Text], vocabulary: Vocabulary) -> None:
        self._texts = {text.document.id: text for text in texts}
        self._vocabulary = vocabulary
        self._spaces: dict[str, tuple[NDArray[Any], Vectors]] = {}
        self._columns: dict[str, int] = {}
        cells, sizes = [], []
        for text in self._texts.values():
            terms = text.analysis.terms
            columns = np.array([self._columns.setdefault(term, len(self._columns)) for term in terms], int)
            bags = passage_bags(text.analysis)
            cells += [(impacts(bag.counts, bag.length), columns[bag.places]) for bag in bags]
            sizes.append(len(bags))
        values, places = map(np.concatenate, zip(*cells, strict=True))
        rows = np.cumsum([0, *(len(each) for each, _ in cells)])
        self._postings = csr_array((values, places, rows), (len(cells), len(self._columns))).T.tocsr()
        self._edges = np.cumsum([0, *sizes])

    @cached_property
    def languages(self) -> Collection[str]:
        return {str(lang) for text in self._texts.values() for lang in np.unique(text.languages)}

    def rarities(self, terms: Sequence[str]) -> dict[str, float]:
        held = [term for term in terms if term in self._columns]
        holders = np.diff(self._postings.indptr)[[self._columns[term] for term in held]]
        return dict(zip(held, np.log((self._edges[-1] + 1) / holders).tolist(), strict=True))

    def nearest(self, vectors: Vectors, lang: str, count: int) -> tuple[NDArray[Any], Floats]:
        if lang not in self._spaces:
            terms = [term for term in self._columns if language_of(term) == lang]
            self._spaces[lang] = np.array(terms, object), self._vocabulary.vectors(terms)
        names, space = self._spaces[lang]
        rows, cosines = nearest(vectors, space, count)
        return names[rows], cosines

    def search(self, queries: Sequence[Weights], count: int, filter: Filter) -> list[list[Match]]:
        ids, edges = list(self._texts), self._edges
        admitted = np.array(
            [filter.admits(text.document, text.analysis.lang) for text in self._texts.values()]
        )
        found = []
        for weights in queries:
            postings = self._postings[[self._columns[term] for term in weights]]
            scores = np.fromiter(weights.values(), np.float32) @ postings
            best = np.maximum.reduceat(scores, edges[:-1]) * admitted
            found.append(
                [
                    Match(ids[row], float(best[row]), int(scores[edges[row] : edges[row + 1]].argmax()))
                    for row in largest(best, count).tolist()
                    if best[row] > 0
                ]
            )
        return found

    def text(self, id: str) -> Text:
        return self._texts[id]
