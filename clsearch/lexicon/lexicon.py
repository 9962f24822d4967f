"""Gives any term its vector and its synset code, and any text its vector.

The encoder runs once for each distinct lemma, never on whole documents. That is where both the speed and
the quality come from.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clsearch.document import Document
from clsearch.lexicon.encoder import Encoder, load_encoder
from clsearch.lexicon.models import DEFAULT_MODEL, building, cache_folder, model_name
from clsearch.lexicon.reference import Reference, load_reference
from clsearch.lexicon.space import Space, centre
from clsearch.lexicon.table import Terms
from clsearch.lexicon.vectors import Vectors, nearest, pack, unit
from clsearch.progress import Progress, silent
from clsearch.text import Analysis, analyse_document
from clsearch.text.frequency import zipf
from clsearch.text.identify import MAIN
from clsearch.text.terms import NO_LANGUAGE, language_of, lemma_of, term_ids

_PIVOT = "en"  # synsets are named after English lemmas
_SAME_SYNSET = 0.6  # the least cosine to that lemma
_RAREST = 14.0  # a term's weight in a text's vector is this less its Zipf value; steeper did worse


class Lexicon:
    """Needs no index, and keeps none of the words that it is given."""

    def __init__(
        self, model: str = DEFAULT_MODEL, space: Space | None = None, progress: Progress = silent
    ) -> None:
        self.model = model_name(model)
        self._progress = progress
        self._references: dict[str, Reference] = {}
        self.space = space or self._fitted_space()

    @property
    def encoder(self) -> Encoder:
        return load_encoder(self.model, self._progress)

    def analyse(self, document: Document, default_language: str = "en") -> Analysis:
        return analyse_document(document, default_language)

    def describe(self, terms: Sequence[str]) -> Terms:
        """Vectors are rounded as a store would round them, so a term is the same indexed or not."""
        vectors = unit(pack(self.vectors(terms)))
        commonness = [zipf(lemma_of(term), language_of(term)) for term in terms]
        return Terms.of(term_ids(terms), terms, self._synsets(terms, vectors), vectors, commonness)

    def vectors(self, terms: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(terms), self.space.dimension), np.float32)
        languages = np.array([language_of(term) for term in terms], str)
        for lang in sorted(set(languages.tolist()) - {NO_LANGUAGE}):
            places = np.flatnonzero(languages == lang)
            encoded = self._encode([terms[place] for place in places.tolist()], self._reference(lang))
            vectors[places] = self.space.project(encoded, self._centre(lang))
        return vectors

    def text_weights(self, counts: NDArray[Any], commonness: NDArray[np.float32]) -> NDArray[np.float32]:
        """How much each term adds to a text's vector. It depends on no corpus."""
        return ((1 + np.log(counts)) * (_RAREST - commonness)).astype(np.float32)

    def text_vector(self, weights: NDArray[np.float32], vectors: Vectors) -> Vectors:
        """The weighted sum of term vectors, for one row of weights or several."""
        return unit((weights @ vectors) * self.space.stretch)

    def _encode(self, terms: list[str], reference: Reference) -> Vectors:
        rows = np.array([reference.rows.get(term, -1) for term in terms])
        packed = np.empty((len(terms), reference.packed.shape[1]), np.int8)
        packed[rows >= 0] = reference.packed[rows[rows >= 0]]
        if unknown := np.flatnonzero(rows < 0).tolist():
            packed[unknown] = pack(self.encoder.encode([lemma_of(terms[place]) for place in unknown]))
        return unit(packed)

    def _synsets(self, terms: Sequence[str], vectors: Vectors) -> list[str]:
        """The nearest common English lemma, if it is near enough; else the term's own lemma."""
        codes = [lemma_of(term).lower() for term in terms]
        foreign = [
            place for place, term in enumerate(terms) if language_of(term) not in (_PIVOT, NO_LANGUAGE)
        ]
        if foreign:
            rows, cosines = nearest(vectors[foreign], self._pivots, 1)
            for place, row, cosine in zip(foreign, rows[:, 0].tolist(), cosines[:, 0].tolist(), strict=True):
                if cosine >= _SAME_SYNSET:
                    codes[place] = lemma_of(self._reference(_PIVOT).terms[row])
        return codes

    @cached_property
    def _pivots(self) -> Vectors:
        """Shortened a little as they get rarer, so that of two equally near words the common one wins."""
        vectors = self.space.project(unit(self._reference(_PIVOT).packed), self._centre(_PIVOT))
        vectors *= (1 - 0.02 * np.log1p(np.arange(len(vectors)) / 500))[:, None]
        return vectors

    def _reference(self, lang: str) -> Reference:
        if lang not in self._references:
            self._references[lang] = load_reference(self.model, lang, self._progress)
        return self._references[lang]

    def _centre(self, lang: str) -> Vectors:
        if lang in self.space.centres:
            return self.space.centres[lang]
        reference = self._reference(lang)
        return centre(reference) if len(reference.terms) > 500 else self.space.centres[_PIVOT]

    def _fitted_space(self) -> Space:
        folder = cache_folder(self.model) / "space-1"
        if not folder.exists():
            with building(folder) as scratch:
                if scratch:
                    probe = self.encoder.encode(Space.PROBE)
                    space = Space.fit({lang: self._reference(lang) for lang in MAIN}, probe)
                    (scratch / "space.safetensors").write_bytes(space.to_bytes())
        return Space.from_bytes((folder / "space.safetensors").read_bytes())
