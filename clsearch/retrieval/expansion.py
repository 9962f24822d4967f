"""Turn a query text into what a store can run: weighted terms for each language, and a vector."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import product

import numpy as np
from numpy.typing import NDArray

from clsearch.lexicon import Lexicon, Terms
from clsearch.lexicon.vectors import Vectors, largest
from clsearch.retrieval.translation import Translation
from clsearch.stores.protocol import MOST_CLAUSES
from clsearch.text import NO_LANGUAGE, Analysis, language_of
from clsearch.text.frequency import UNLISTED
from clsearch.text.terms import lemma_of, pair_term, twin

TOP_WORDS = 150
TOP_PHRASES = 30
PHRASE_WEIGHT = 0.5
_OWN_WORDING = 0.3  # how much a term's own vector counts beside those of its translations


@dataclass(frozen=True, eq=False)
class Expansion:
    """A query with the translations of its terms."""

    analysis: Analysis
    translations: list[Translation]
    """One for each of `analysis.terms`."""

    @classmethod
    def of(cls, analysis: Analysis, translations: Mapping[str, Translation]) -> "Expansion":
        return cls(analysis, [translations[term] for term in analysis.terms])

    @cached_property
    def terms(self) -> Terms:
        each = self.translations
        vectors = np.stack([one.vector for one in each])
        return Terms.of(
            self.analysis.ids,
            self.analysis.terms,
            [one.synset for one in each],
            vectors,
            [one.zipf for one in each],
        )

    @cached_property
    def rarities(self) -> NDArray[np.float32]:
        return np.array([each.rarity for each in self.translations], np.float32)

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """Of each term. Those of the top words add up to 1, so a keyword score lies between 0 and about 1."""
        weights: NDArray[np.float64] = (1 + np.log(self.analysis.counts)) * self.rarities
        weights /= weights[largest(weights, TOP_WORDS)].sum()
        return weights

    def keywords(self, phrases: bool = True) -> dict[str, dict[str, float]]:
        """For each indexed language, the weighted terms and pairs of terms that stand for the query."""
        top = largest(self.weights, TOP_WORDS).tolist()
        languages = self.translations[0].targets or [self.analysis.lang]
        expanded = {
            lang: self._words(top, lang) | (self._phrases(lang) if phrases else {}) for lang in languages
        }
        # Numbers and names are in every list. One that holds nothing else would only repeat the others.
        kept = [lang for lang, weights in expanded.items() if lang in map(language_of, weights)]
        return {
            lang: dict(nlargest(MOST_CLAUSES, expanded[lang].items(), key=lambda item: item[1]))
            for lang in kept or list(expanded)[:1]
            if expanded[lang]
        }

    def vector(self, lexicon: Lexicon) -> Vectors:
        """Unlike a stored vector it may depend on the collection, and so borrows its words and rarities."""
        vectors = np.stack([each.blend for each in self.translations]) + _OWN_WORDING * self.terms.vectors
        weights = (1 + np.log(self.analysis.counts)) * (1 + self.rarities)
        return lexicon.text_vector(weights.astype(np.float32), vectors)

    def _targets(self, place: int, lang: str) -> list[tuple[str, float]]:
        translation = self.translations[place]
        if language_of(translation.term) == NO_LANGUAGE:
            return [(translation.term, 1.0)]
        return translation.targets.get(lang, [])

    def _words(self, places: list[int], lang: str) -> dict[str, float]:
        weights: defaultdict[str, float] = defaultdict(float)
        for place, weight in zip(places, self.weights[places].tolist(), strict=True):
            term = self.analysis.terms[place]
            targets = self._targets(place, lang)
            if language_of(term) not in (lang, self.analysis.lang, NO_LANGUAGE):
                targets = [(term, 1.0), *targets]  # a name in another alphabet is spelled alike everywhere
            if self.translations[place].zipf == UNLISTED and term.isascii() and lemma_of(term).isalpha():
                targets = [*targets, (twin(term), 1.0)]
            for target, share in targets:
                weights[target] += weight * share
        return weights

    def _phrases(self, lang: str) -> dict[str, float]:
        """A noun phrase is matched by its pairs of neighbours, each translated word by word."""
        weights: defaultdict[str, float] = defaultdict(float)
        for first, second, weight in self._top_pairs:
            for (one, a), (other, b) in product(
                self._targets(first, lang)[:2], self._targets(second, lang)[:2]
            ):
                weights[pair_term(one, other)] += weight * (a * b) ** 0.5
        return weights

    @cached_property
    def _top_pairs(self) -> list[tuple[int, int, float]]:
        size = len(self.translations)
        pairs = np.sort(self.analysis.tokens[self.analysis.pairs]).astype(np.int64)
        first, second = np.divmod(np.unique(pairs[:, 0] * size + pairs[:, 1]), size)
        weights = PHRASE_WEIGHT * np.sqrt(self.weights[first] * self.weights[second])
        top = largest(weights, TOP_PHRASES)
        return list(zip(first[top].tolist(), second[top].tolist(), weights[top].tolist(), strict=True))
