"""Implicit links, and the Index of Ideological Influence (III) that is counted on them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clsearch.arrays import Floats, Places
from clsearch.filter import earliest
from clsearch.influence.citations import UNDATED
from clsearch.influence.corpus import Corpus
from clsearch.influence.extended import Measure, Parts
from clsearch.influence.matrices import Matrix, graph, with_values
from clsearch.influence.pagerank import pagerank
from clsearch.influence.profile import CitationProfile
from clsearch.lexicon.vectors import largest
from clsearch.progress import Progress, silent

NEIGHBOURS = 50
"""For each document in its own language, and as many again in the others."""

# In documents: the paper's bound on a term that stands for an idea. It keeps the work linear.
_COMMONEST = 1_000
_ROWS_AT_ONCE = 250


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Pairs of a dated document and one of those most like it from the same year or earlier."""

    later: Places
    earlier: Places
    parts: Parts

    @classmethod
    def of(cls, measure: Measure, progress: Progress = silent) -> Self:
        corpus = measure.corpus
        dated = corpus.size_in(UNDATED)
        terms = measure.documents.terms[:dated][
            :, (corpus.frequencies > 1) & (corpus.frequencies <= _COMMONEST)
        ]
        found: list[Places] = []
        for year in corpus.calendar:
            size = corpus.size_in(year)
            postings = terms[:size].T.tocsr()
            for start in range(len(found), size, _ROWS_AT_ONCE):
                found += _nearest(terms[start : min(start + _ROWS_AT_ONCE, size)] @ postings, start, corpus)
                progress("Finding implicit links", len(found), dated)
        later = np.repeat(np.arange(dated), np.fromiter(map(len, found), np.intp))
        earlier = np.concatenate([np.zeros(0, np.intp), *found])
        return cls(later, earlier, measure.between(later, earlier))

    def links(self, corpus: Corpus, profile: CitationProfile) -> Matrix:
        """ISTS where it is within the thresholds and the row's document is surely later than the column's."""
        dates = [document.date or "" for document in corpus.documents]
        first = np.array([earliest(date).replace("-", "") for date in dates], int)
        last = np.array([date.replace("-", "").ljust(8, "9") for date in dates], int)
        scores = profile.score(self.parts)
        kept = profile.links(scores) & (first[self.later] > last[self.earlier])
        return graph(self.later[kept], self.earlier[kept], len(corpus), scores[kept])


@dataclass(frozen=True, eq=False)
class IdeologicalInfluence:
    first_level: Floats
    """How many later documents link to each."""
    second_level: Floats
    """How many others link to those."""
    refined: Floats
    """The first level, with each follower counted by its PageRank. One that nobody follows counts 1."""

    @classmethod
    def of(cls, links: Matrix) -> Self:
        followers = with_values(links, np.ones(links.nnz)).T.tocsr()
        first = np.diff(followers.indptr)
        blocks = (followers[start : start + _ROWS_AT_ONCE] for start in range(0, len(first), _ROWS_AT_ONCE))
        reached = np.concatenate([np.diff((block @ followers + block).indptr) for block in blocks])
        ranks = pagerank(links)
        return cls(first, reached - first, followers @ (ranks / ranks.min()))


def _nearest(cosines: Matrix, start: int, corpus: Corpus) -> list[Places]:
    """Other languages have places of their own, because their cosines are lower."""
    languages = corpus.languages
    mixed = len(corpus.tongues) > 1
    found = []
    for row in range(cosines.shape[0]):
        cells = slice(*cosines.indptr[row : row + 2])
        others = cosines.indices[cells] != start + row
        columns, values = cosines.indices[cells][others], cosines.data[cells][others]
        groups = [(columns, values)]
        if mixed:
            own = languages[columns] == languages[start + row]
            groups = [(columns[side], values[side]) for side in (own, ~own)]
        found.append(np.concatenate([places[largest(scores, NEIGHBOURS)] for places, scores in groups]))
    return found
