"""The paper's extended vectors: the parts of ISTS that are cosines, and so can be had for a whole corpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clsearch.arrays import Floats, Places
from clsearch.influence.corpus import Corpus
from clsearch.influence.impact import iftm
from clsearch.influence.kinship import kinship_axes
from clsearch.influence.lda import TopicModel
from clsearch.influence.matrices import Matrix, unit_rows, with_values
from clsearch.influence.synsets import Bag, Keys, all_keys, count_matrix
from clsearch.lexicon.vectors import Vectors, unit

Parts = dict[str, Floats]

ACROSS = 1.6
"""Translations share only some of their synset codes. This factor gives back what a cosine loses by that."""

_PHRASE_WEIGHT = 0.6
_RARITY_PRIOR = 30  # unrelated documents, or else what two texts of three share would count for little
_CARRIED = 0.1  # the usual chance that a cited document has a term of the citing one
_CARRIED_PRIOR = 5  # the citations that this guess is worth
_CARRIED_POWER = 0.25
_CITATIONS_SAMPLED = 100_000
_IMPACT_POWER = 3
_CENTRE_PRIOR = 20  # documents; the mean of very few is no background, but their subject
_PAIRS_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class Extended:
    """Rows of unit length, one for each text."""

    languages: Places
    terms: Matrix
    pairs: Matrix
    subject: Vectors
    """The text's vector; on the axes of kinship, if the corpus has enough citations for those."""
    topics: Vectors | None


@dataclass(frozen=True, eq=False)
class Measure:
    """Compares any text with the documents of a corpus."""

    corpus: Corpus
    model: TopicModel | None = None

    @cached_property
    def documents(self) -> Extended:
        corpus = self.corpus
        return self._extend(corpus.counts, corpus.keys, self._weights, corpus.vectors, corpus.languages)

    def extend(self, bags: Sequence[Bag], vectors: Vectors, languages: Places) -> Extended:
        """Words that the corpus lacks still count towards a text's length, so a stranger scores low."""
        keys = np.concatenate([self.corpus.keys, np.setdiff1d(all_keys(bags), self.corpus.keys)])
        strange = keys[len(self._weights) :]
        weights = np.append(self._weights, self._weigh(strange, np.zeros(len(strange)), _CARRIED))
        order = np.argsort(keys)
        counts = count_matrix(bags, keys[order])
        counts = Matrix((counts.data, order[counts.indices], counts.indptr), counts.shape)
        return self._extend(counts, keys, weights, vectors, languages)

    def against_all(self, texts: Extended) -> Parts:
        """A row for each text and a column for each document."""
        terms, pairs = self._postings
        return self._parts(
            (texts.terms @ terms).toarray(),
            (texts.pairs @ pairs).toarray(),
            lambda ours, theirs: ours @ theirs.T,
            texts,
            texts.languages[:, None] != self.corpus.languages,
            self.appeal,
        )

    def between(self, later: Places, earlier: Places) -> Parts:
        """For pairs of the corpus's documents."""
        steps = [slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(later) or 1, _PAIRS_AT_ONCE)]
        blocks = [self._between(later[step], earlier[step]) for step in steps]
        return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}

    @cached_property
    def appeal(self) -> Floats:
        """From 0 to 2 for each document, by the mean IFTm of its terms, the rare ones above all."""
        corpus = self.corpus
        if not corpus.calendar:
            return np.ones(len(corpus), np.float32)
        weights = _rarity(corpus.frequencies, len(corpus)) ** 2 * (corpus.frequencies > 1)
        impacts = np.log(iftm(corpus, corpus.calendar[-1], corpus.holds).relative)
        means = corpus.holds @ (weights * impacts) / (corpus.holds @ weights).clip(1e-9)
        return (2 / (1 + np.exp(-_IMPACT_POWER * (means - np.median(means))))).astype(np.float32)

    def _between(self, later: Places, earlier: Places) -> Parts:
        documents = self.documents
        return self._parts(
            (documents.terms[later] * documents.terms[earlier]).sum(axis=1),
            (documents.pairs[later] * documents.pairs[earlier]).sum(axis=1),
            lambda ours, theirs: np.einsum("ij,ij->i", ours[later], theirs[earlier]),
            documents,
            documents.languages[later] != documents.languages[earlier],
            self.appeal[earlier],
        )

    def _parts(
        self,
        terms: Floats,
        pairs: Floats,
        cosines: Callable[[Vectors, Vectors], Floats],
        texts: Extended,
        across: Floats,
        appeal: Floats,
    ) -> Parts:
        gain = np.where(across, np.float32(ACROSS), np.float32(1))
        power = 1 if self._axes is None else 2  # texts lie closer on those few axes
        parts = {
            "terms": _amplify(terms, gain),
            "pairs": _amplify(pairs, gain**2),
            "impact": _amplify(terms, gain * appeal),
            "subject": cosines(texts.subject, self.documents.subject).clip(0, 1) ** power,
        }
        if texts.topics is not None and self.documents.topics is not None:
            parts["topics"] = cosines(texts.topics, self.documents.topics).clip(0, 1)
        return parts

    def _extend(
        self, counts: Matrix, keys: Keys, weights: Floats, vectors: Vectors, languages: Places
    ) -> Extended:
        """The columns are those of the corpus, and then any others."""
        known = len(self.corpus.keys)
        terms = with_values(counts, (1 + np.log(counts.data)) * weights[counts.indices])
        pairs = with_values(terms, terms.data * (keys < 0)[terms.indices]).copy()
        pairs.eliminate_zeros()
        return Extended(
            languages,
            unit_rows(terms)[:, :known],
            unit_rows(pairs)[:, :known],
            self._centred(vectors) if self._axes is None else unit(self._centred(vectors) @ self._axes),
            np.sqrt(self.model.infer(counts[:, :known], self.corpus.keys)) if self.model else None,
        )

    def _centred(self, vectors: Vectors) -> Vectors:
        return unit(vectors - self._centre) * vectors.any(axis=1, keepdims=True)

    @cached_property
    def _axes(self) -> Vectors | None:
        return kinship_axes(self._centred(self.corpus.vectors), self.corpus.citations.matrix)

    @cached_property
    def _postings(self) -> tuple[Matrix, Matrix]:
        return self.documents.terms.T.tocsr(), self.documents.pairs.T.tocsr()

    @cached_property
    def _centre(self) -> Vectors:
        return self.corpus.vectors.sum(axis=0) / (len(self.corpus) + _CENTRE_PRIOR)

    @cached_property
    def _weights(self) -> Floats:
        """A term counts for more if the documents that use it tend to cite others that do."""
        corpus = self.corpus
        citing, cited = corpus.citations.matrix.nonzero()
        budget = _CITATIONS_SAMPLED * min(100 * len(corpus) / max(corpus.holds.nnz, 1), 1)  # fewer if long
        step = int(len(citing) / budget) + 1
        ours, theirs = corpus.holds[citing[::step]], corpus.holds[cited[::step]]
        carried = ((ours * theirs).sum(axis=0) + _CARRIED * _CARRIED_PRIOR) / (
            ours.sum(axis=0) + _CARRIED_PRIOR
        )
        return self._weigh(corpus.keys, corpus.frequencies, carried)

    def _weigh(self, keys: Keys, frequencies: Floats, carried: Floats | float) -> Floats:
        rarities = _rarity(frequencies.clip(1), len(self.corpus))
        return rarities * np.where(keys < 0, _PHRASE_WEIGHT, 1) * carried**_CARRIED_POWER


def _rarity(frequencies: Floats, documents: int) -> Floats:
    return np.log((documents + _RARITY_PRIOR) / (frequencies + 0.5))


def _amplify(cosines: Floats, gain: Floats) -> Floats:
    """Multiplies a small cosine by `gain`, and leaves 1 as it is."""
    cosines = cosines.clip(max=1)
    return gain * cosines / (1 + (gain - 1) * cosines)
