"""Source retrieval: ask a library about a text, a few sentences at a time, and say what is worth aligning."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise

import numpy as np

from clsearch.filter import Filter
from clsearch.reuse.libraries import Library, Weights
from clsearch.reuse.overlap import strengths
from clsearch.reuse.spans import merged
from clsearch.reuse.texts import Text, Vocabulary
from clsearch.stores.protocol import MOST_CLAUSES

LONGEST_WHOLE = 15_000
"""In tokens, about 60 pages. Of a longer source only the places that a query found are aligned."""

_QUERY_TOKENS = 12  # at least: a sentence or two
_LONGEST_QUERY = 80
_TRANSLATIONS = 3
_MATCHES = 10  # for each query
_CLOSE_BEHIND = 0.6  # of the best match's score
_PROMISING = 0.15  # the score of a match, as a share of its query's weight
_UNKNOWN_TERM = 6.0  # nats that a query loses for a word that the library lacks
_ALWAYS_ALIGNED = 5  # the best sources, however weak
_MARGIN = 3  # passages on either side of a match


class Scout:
    """Remembers its translations, in memory only."""

    def __init__(self, library: Library, vocabulary: Vocabulary) -> None:
        self._library, self._vocabulary = library, vocabulary
        self._translations: defaultdict[str, dict[str, Weights]] = defaultdict(dict)

    def leads(self, text: Text, filter: Filter) -> Iterator[Text]:
        """Sources, or stretches of long ones. The likeliest come first."""
        promise: defaultdict[str, float] = defaultdict(float)
        places: defaultdict[str, set[int]] = defaultdict(set)
        promising: set[str] = set()
        for matches in self._library.search(list(self._queries(text)), _MATCHES, filter):
            for id, score, passage in matches:
                if score >= _CLOSE_BEHIND * matches[0].score:
                    promise[id] += score**4
                    places[id].add(passage or 0)
                    if score >= _PROMISING:
                        promising.add(id)
        for rank, id in enumerate(sorted(promise, key=lambda id: (-promise[id], id))):
            if (rank < _ALWAYS_ALIGNED or id in promising) and (source := self._library.text(id)) is not None:
                yield from _stretches(source, places[id])

    def _queries(self, text: Text) -> Iterator[Weights]:
        """Two for each stretch of the text, so that sources in its own language cannot bury the others."""
        bags = [np.unique(text.analysis.tokens[start:end]).tolist() for start, end in pairwise(_cuts(text))]
        own, languages = text.analysis.lang, self._library.languages
        for group in ([own] if own in languages else [], sorted(set(languages) - {own})):
            renderings = [self._renderings(text, lang) for lang in group]
            for bag in bags:
                weights: dict[str, float] = {}
                for each in renderings:  # in each language, the best renderings add up to 1
                    whole = sum(max(each[place].values(), default=_UNKNOWN_TERM) for place in bag)
                    weights |= {term: weight / whole for place in bag for term, weight in each[place].items()}
                if weights:
                    yield dict(nlargest(MOST_CLAUSES, weights.items(), key=lambda item: item[1]))

    def _renderings(self, text: Text, lang: str) -> list[Weights]:
        """What may stand for each term of the text in a source of one language, weighted by its rarity."""
        terms, languages = text.analysis.terms, text.term_languages
        # A number, or a name in another alphabet than its sentence, is spelled alike in every language.
        tokens = text.analysis.tokens[: len(text.owners)]
        prose = np.unique(tokens[languages[tokens] == text.languages[text.owners]])
        foreign = [terms[place] for place in prose[languages[prose] != lang].tolist()]
        known = self._translations[lang]
        if new := [term for term in foreign if term not in known]:
            names, cosines = self._library.nearest(self._vocabulary.vectors(new), lang, _TRANSLATIONS)
            for term, row, values in zip(new, names.tolist(), strengths(cosines, True).tolist(), strict=True):
                known[term] = {name: value for name, value in zip(row, values, strict=True) if value > 0}
        shares = [known.get(term, {term: 1.0}) for term in terms]
        rarities = self._library.rarities(list({term for each in shares for term in each}))
        return [
            {term: share * rarities[term] for term, share in each.items() if term in rarities}
            for each in shares
        ]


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
