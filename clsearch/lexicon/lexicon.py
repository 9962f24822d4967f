"""Gives any term its vector and its synset code, and any text its vector."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clsearch.document import Document
from clsearch.lexicon.encoder import Encoder, load_encoder
from clsearch.lexicon.glossary import Glossary
from clsearch.lexicon.models import DEFAULT_MODEL, NO_MODEL, model_name
from clsearch.lexicon.pretrained import Pretrained
from clsearch.lexicon.space import Space
from clsearch.lexicon.table import Terms
from clsearch.lexicon.trained import Trained
from clsearch.lexicon.vectors import Vectors, nearest, pack, unit
from clsearch.progress import Progress, silent
from clsearch.text import Analysis, analyse_document
from clsearch.text.frequency import zipf
from clsearch.text.phrasebook import Phrasebook
from clsearch.text.terms import NO_LANGUAGE, language_of, lemma_of, spelled, term_ids

_PIVOT = "en"  # synsets are named after English lemmas
_PIVOTS = 30_000
_SAME_SYNSET = 0.6  # the least cosine to that lemma
_RAREST = 14.0  # a term's weight in a text's vector is this less its Zipf value; steeper did worse


class Lexicon:
    """Three sources of term vectors, each over the last: an encoder, trained vectors and a glossary.

    It needs no index, and keeps none of the words that it is given.
    """

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        space: Space | None = None,
        progress: Progress = silent,
        trained: Trained | None = None,
        glossary: Glossary | None = None,
    ) -> None:
        self.model, self.trained, self.glossary = model_name(model), trained, glossary or Glossary()
        self._progress = progress
        pretrained = None if self.model == NO_MODEL else Pretrained(self.model, space, progress)
        self.space = pretrained.space if pretrained else Space.blank()
        self._pretrained = None if trained and trained.replaces else pretrained

    @property
    def encoder(self) -> Encoder:
        return load_encoder(self.model, self._progress)

    def taught(self, trained: Trained | None, glossary: Glossary) -> "Lexicon":
        """The same model under other teaching."""
        return Lexicon(self.model, self.space, self._progress, trained, glossary)

    def analyse(self, document: Document, default_language: str = "en") -> Analysis:
        return self.with_phrases(document, analyse_document(document, default_language))

    def with_phrases(self, document: Document, analysis: Analysis) -> Analysis:
        """With a token for each phrase that the lexicon knows as one term."""
        return self._phrasebook.mark(document.content, analysis)

    def describe(self, terms: Sequence[str], synsets: bool = True) -> Terms:
        """Vectors are rounded as a store would round them, so a term is the same indexed or not.

        Without `synsets`, which cost more than the rest, a term that no glossary names is its own code.
        """
        exact, given = self.glossary.apply(terms, self._unglossed)
        vectors = unit(pack(exact))
        found = self._synsets(terms, vectors) if synsets else {}
        codes = [given.get(term) or found.get(term) or spelled(term).lower() for term in terms]
        commonness = [zipf(lemma_of(term), language_of(term)) for term in terms]
        return Terms.of(term_ids(terms), terms, codes, vectors, commonness)

    def vectors(self, terms: Sequence[str]) -> Vectors:
        return self.glossary.apply(terms, self._unglossed)[0]

    def text_weights(self, counts: NDArray[Any], commonness: NDArray[np.float32]) -> NDArray[np.float32]:
        """How much each term adds to a text's vector. It depends on no corpus."""
        return ((1 + np.log(counts)) * (_RAREST - commonness)).astype(np.float32)

    def text_vector(self, weights: NDArray[np.float32], vectors: Vectors) -> Vectors:
        """The weighted sum of term vectors, for one row of weights or several."""
        return unit((weights @ vectors) * (self.space.stretch if self._pretrained else 1))

    def document_vector(self, analysis: Analysis, terms: Terms) -> Vectors:
        """`terms` holds all of its terms."""
        rows = terms.rows(analysis.ids)
        return self.text_vector(self.text_weights(analysis.counts, terms.zipf[rows]), terms.vectors[rows])

    def _unglossed(self, terms: Sequence[str]) -> Vectors:
        if self._pretrained:
            vectors = self._pretrained.vectors(terms)
            return self.trained.blend(terms, vectors, self._rotation) if self.trained and terms else vectors
        if self.trained:
            return self.trained.vectors(terms, self.space.dimension)
        return np.zeros((len(terms), self.space.dimension), np.float32)

    def _synsets(self, terms: Sequence[str], vectors: Vectors) -> dict[str, str]:
        """The nearest common English lemma, for those terms of other languages that have one near enough."""
        foreign = [
            place for place, term in enumerate(terms) if language_of(term) not in (_PIVOT, NO_LANGUAGE)
        ]
        if not foreign or not self._pivots[0]:
            return {}
        names, pivots = self._pivots
        rows, cosines = nearest(vectors[foreign], pivots, 1)
        found = zip(foreign, rows[:, 0].tolist(), cosines[:, 0].tolist(), strict=True)
        return {terms[place]: spelled(names[row]) for place, row, cosine in found if cosine >= _SAME_SYNSET}

    @cached_property
    def _pivots(self) -> tuple[list[str], Vectors]:
        """Shortened a little as they get rarer, so that of two equally near words the common one wins."""
        source = self._pretrained or self.trained
        names = source.commonest(_PIVOT)[:_PIVOTS] if source else []
        vectors = self._unglossed(names)
        vectors *= (1 - 0.02 * np.log1p(np.arange(len(names)) / 500))[:, None]
        return names, vectors

    @cached_property
    def _rotation(self) -> Vectors:
        assert self.trained and self._pretrained
        return self.trained.rotation(self._pretrained)

    @cached_property
    def _phrasebook(self) -> Phrasebook:
        # Beside the encoder, trained phrases would only repeat what ISTS reads off their words.
        trained = self.trained.terms if self.trained and not self._pretrained else []
        return Phrasebook([*self.glossary.by_term, *trained])
