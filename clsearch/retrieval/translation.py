"""Map query terms to the terms that an index holds, in each of its languages."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from clsearch.lexicon import Lexicon, Terms
from clsearch.lexicon.vectors import Vectors
from clsearch.retrieval.rarity import rarity, rates
from clsearch.stores import View
from clsearch.text import NO_LANGUAGE, term_ids

NEIGHBOURS = 10
_TEMPERATURE = 0.1
_FREQUENCY_POWER = 0.75  # of two equally near terms, the collection's usual one is the likelier translation
_LEAST_COSINE = 0.3
_LEAST_WEIGHT = 0.02
_REMEMBERED = 30_000  # terms; about 150 MB
_STEP = 2_000


@dataclass(frozen=True, eq=False)
class Translation:
    term: str
    synset: str
    """As it is stored. A term that the index lacks is its own code."""
    vector: Vectors
    zipf: float
    rarity: float
    """Judged by the documents that hold any of its translations."""
    targets: Mapping[str, list[tuple[str, float]]]
    """By language: indexed terms, likeliest first, with weights that add up to 1 at most."""
    blend: Vectors
    """The weighted mean of the targets' vectors: the term as this collection would put it."""


class Translator:
    """Remembers its answers, in memory only. Good for one generation of one index."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._known: dict[str, Translation] = {}

    def translate(
        self, terms: Iterable[str], view: View, described: Terms | None = None
    ) -> dict[str, Translation]:
        known, wanted = self._known, dict.fromkeys(terms)
        new = [term for term in wanted if term not in known]
        for start in range(0, len(new), _STEP):
            table = self._describe(new[start : start + _STEP], view, described)
            known.update((each.term, each) for each in _translations(table, view))
        if len(known) > _REMEMBERED:
            self._known = {}
        return {term: known[term] for term in wanted}

    def unknown(self, terms: Iterable[str], view: View) -> list[str]:
        """Those that `translate` would have to ask the lexicon for."""
        new = [term for term in terms if term not in self._known]
        return view.terms(term_ids(new)).lacking(new)

    def _describe(self, terms: list[str], view: View, described: Terms | None) -> Terms:
        ids = term_ids(terms)
        found = Terms.union([view.terms(ids), *([described.select(ids)] if described else [])])
        return Terms.union([found, self._lexicon.describe(found.lacking(terms), synsets=False)])


def _translations(terms: Terms, view: View) -> list[Translation]:
    statistics = view.statistics
    targets: list[dict[str, list[tuple[str, float]]]] = [{} for _ in range(len(terms))]
    own_rates = rates(terms, statistics)
    pooled_rates = own_rates.copy()
    blends = np.zeros_like(terms.vectors)
    # Numbers and codes have no neighbours to look for; but the store must be asked for something.
    words = np.union1d(np.flatnonzero(terms.vectors.any(axis=1)), [0])
    for lang in sorted(statistics.holders.keys() - {NO_LANGUAGE}):
        found, nearest = view.nearest_terms(terms.vectors[words], lang, NEIGHBOURS)
        rows = np.zeros((len(terms), nearest.shape[1]), np.intp)
        rows[words] = nearest
        vectors = found.vectors[rows]
        cosines = np.einsum("td,tnd->tn", terms.vectors, vectors)
        best = cosines.max(axis=1, initial=0, keepdims=True)
        odds = np.exp((cosines - best) / _TEMPERATURE) * found.frequencies[rows] ** _FREQUENCY_POWER
        odds *= cosines > _LEAST_COSINE
        chances = (odds / odds.sum(axis=1, keepdims=True).clip(1e-30)).astype(np.float32)
        weights = chances * best

        share = statistics.languages.get(lang, 0) / statistics.documents
        theirs = rates(found, statistics)[rows]
        pooled_rates += share * (chances * (theirs - own_rates[:, None])).sum(axis=1)
        blends += share * np.einsum("tn,tnd->td", weights, vectors)
        for each, names, values in zip(targets, found.terms[rows].tolist(), weights.tolist(), strict=True):
            pairs = [pair for pair in zip(names, values, strict=True) if pair[1] >= _LEAST_WEIGHT]
            each[lang] = sorted(pairs, key=lambda pair: (-pair[1], pair[0]))
    rarities = rarity(pooled_rates, statistics).tolist()
    columns = terms.terms, terms.synsets, terms.vectors, terms.zipf.tolist(), rarities, targets, blends
    return [Translation(*row) for row in zip(*columns, strict=True)]
