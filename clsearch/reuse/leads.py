"""Source retrieval: ask a library about a text, a few sentences at a time, and say what is worth aligning."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from clsearch.filter import Filter
from clsearch.reuse.libraries import Library, Weights
from clsearch.reuse.overlap import strengths
from clsearch.reuse.spans import merged
from clsearch.reuse.texts import Text, Vocabulary
from clsearch.text import NO_LANGUAGE

LONGEST_WHOLE = 15_000
"""In tokens, about 60 pages. Of a longer source only the places that a query found are aligned."""

_QUERY_TOKENS = 24  # about two sentences
_LONGEST_QUERY = 200  # tokens; with their translations they stay under a cluster's limit of clauses
_TRANSLATIONS = 3
_MATCHES = 10  # for each query
_CLOSE_BEHIND = 0.85  # of the best match's score
_PROMISING = 0.15  # the score of a match, as a share of its query's weight
_UNKNOWN_TERM = 6.0  # nats that a query loses for a word that the library lacks
_ALWAYS_ALIGNED = 5  # the best sources, however weak
_MARGIN = 3  # passages on either side of a match


@dataclass(frozen=True)
class Scout:
    library: Library
    vocabulary: Vocabulary
    filter: Filter

    def leads(self, text: Text) -> Iterator[Text]:
        """Sources, or stretches of long ones. The likeliest come first."""
        promise: defaultdict[str, float] = defaultdict(float)
        places: defaultdict[str, set[int]] = defaultdict(set)
        promising: set[str] = set()
        for matches in self.library.search(list(self._queries(text)), _MATCHES, self.filter):
            for id, score, passage in matches:
                if score >= _CLOSE_BEHIND * matches[0].score:
                    promise[id] += score**4
                    places[id].add(passage or 0)
                    if score >= _PROMISING:
                        promising.add(id)
        for rank, id in enumerate(sorted(promise, key=lambda id: (-promise[id], id))):
            if (rank < _ALWAYS_ALIGNED or id in promising) and (source := self.library.text(id)) is not None:
                yield from _stretches(source, places[id])

    def _queries(self, text: Text) -> Iterator[Weights]:
        """Weighted to add up to 1. A stretch of the text is asked for in each language of the library."""
        tokens = text.analysis.tokens
        bags = [np.unique(tokens[start:end]).tolist() for start, end in pairwise(_cuts(text))]
        for lang in sorted(set(self.library.languages) - {NO_LANGUAGE}):
            renderings = self._renderings(text, lang)
            rarities = self.library.rarities(list({term for each in renderings for term in each}))
            weighted = [
                {term: share * rarities[term] for term, share in each.items() if term in rarities}
                for each in renderings
            ]
            for bag in bags:
                weights: dict[str, float] = {}
                for place in bag:
                    weights |= weighted[place]
                whole = sum(max(weighted[place].values(), default=_UNKNOWN_TERM) for place in bag)
                if weights:
                    yield {term: weight / whole for term, weight in weights.items()}

    def _renderings(self, text: Text, lang: str) -> list[Mapping[str, float]]:
        """What may stand for each term of the text in a source of one language, and how well."""
        terms = text.analysis.terms
        renderings = [{term: 1.0} for term in terms]
        foreign = np.flatnonzero(~np.isin(text.term_languages, (lang, NO_LANGUAGE))).tolist()
        if foreign:
            vectors = self.vocabulary.vectors([terms[place] for place in foreign])
            names, cosines = self.library.nearest(vectors, lang, _TRANSLATIONS)
            for place, row, shares in zip(
                foreign, names.tolist(), strengths(cosines, True).tolist(), strict=True
            ):
                renderings[place] |= {
                    name: share for name, share in zip(row, shares, strict=True) if share > 0
                }
        return list(renderings)


def _cuts(text: Text) -> list[int]:
    """Token positions: sentence boundaries, wherever a sentence is of a usual length."""
    cuts = [0]
    for edge in text.edges.tolist():
        cuts += range(cuts[-1] + _LONGEST_QUERY, edge, _LONGEST_QUERY)
        if edge - cuts[-1] >= _QUERY_TOKENS:
            cuts.append(edge)
    last = int(text.edges[-1])
    return [*cuts[:-1], last] if len(cuts) > 1 else [0, last]


def _stretches(source: Text, passages: set[int]) -> Iterator[Text]:
    if len(source.analysis.tokens) <= LONGEST_WHOLE:
        yield source
        return
    edges = source.analysis.passage_edges
    for first, last in merged((max(place - _MARGIN, 0), place + _MARGIN + 1) for place in passages):
        yield source.between(edges[min(first, len(edges) - 1)], edges[min(last, len(edges) - 1)])
