"""Term vectors trained on a user's own texts, with translations close together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from clsearch.lexicon.pretrained import Pretrained
from clsearch.lexicon.vectors import Vectors, pack, unit
from clsearch.text.terms import language_of

_BLEND = 0.35  # the weight of a well-trained vector beside the encoder's
_WELL_TRAINED = 30  # occurrences at which a vector gets half of that weight
_ANCHORS = 4_000  # of each language, for turning one space onto the other


@dataclass(frozen=True, eq=False)
class Trained:
    terms: list[str]
    """Commonest first."""
    packed: NDArray[np.int8]
    counts: NDArray[np.int64]
    replaces: bool = False
    """Whether it is used in place of the encoder, not beside it."""

    @classmethod
    def of(cls, terms: list[str], vectors: Vectors, counts: Sequence[int]) -> Self:
        """Centred for each language and lightly whitened, as the encoder's vectors are."""
        vectors = unit(vectors)
        languages = np.array([language_of(term) for term in terms])
        for lang in set(languages.tolist()):
            vectors[languages == lang] -= vectors[languages == lang].mean(axis=0)
        variances, axes = np.linalg.eigh(vectors.T @ vectors)
        whitened = vectors @ (axes * (variances / variances.mean()).clip(0.01) ** -0.25)
        return cls(terms, pack(unit(whitened)), np.array(counts, np.int64))

    @cached_property
    def rows(self) -> dict[str, int]:
        return {term: row for row, term in enumerate(self.terms)}

    def commonest(self, lang: str) -> list[str]:
        return [term for term in self.terms if language_of(term) == lang]

    def vectors(self, terms: Sequence[str], dimension: int) -> Vectors:
        """Padded with zeros. A term that training never met has no vector, and matches only itself."""
        rows = self._find(terms)
        vectors = np.zeros((len(terms), dimension), np.float32)
        vectors[rows >= 0, : self.packed.shape[1]] = unit(self.packed[rows[rows >= 0], :dimension])
        return vectors

    def rotation(self, pretrained: Pretrained) -> Vectors:
        """The turn that lays this space best on the encoder's (orthogonal Procrustes)."""
        anchors = [
            term
            for lang in sorted({language_of(term) for term in self.terms})
            for term in pretrained.commonest(lang)[:_ANCHORS]
            if term in self.rows
        ]
        anchors = anchors or self.terms[:_ANCHORS]
        left, _, right = np.linalg.svd(
            self.vectors(anchors, pretrained.space.dimension).T @ pretrained.vectors(anchors)
        )
        return left @ right

    def blend(self, terms: Sequence[str], vectors: Vectors, rotation: Vectors) -> Vectors:
        counts = self.counts[self._find(terms)]
        weights = _BLEND * counts / (counts + _WELL_TRAINED) * vectors.any(axis=1)
        return unit(vectors + weights[:, None] * (self.vectors(terms, len(rotation)) @ rotation))

    def to_bytes(self) -> bytes:
        words = np.frombuffer("\n".join(self.terms).encode(), np.uint8)
        arrays = {
            "words": words,
            "packed": self.packed,
            "counts": self.counts,
            "replaces": np.array([self.replaces]),
        }
        return safetensors.numpy.save({name: np.ascontiguousarray(each) for name, each in arrays.items()})

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        arrays = safetensors.numpy.load(packed)
        terms = arrays["words"].tobytes().decode().split("\n")
        return cls(terms, arrays["packed"], arrays["counts"], bool(arrays["replaces"][0]))

    def _find(self, terms: Sequence[str]) -> NDArray[np.intp]:
        return np.array([self.rows.get(term, -1) for term in terms], np.intp)
