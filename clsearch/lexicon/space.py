"""The space that term vectors live in: the encoder's, centred for each language and lightly whitened.

It is fitted on public word lists, never on a corpus, and is kept with an index so that every machine that
uses the index projects alike.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import safetensors.numpy

from clsearch.lexicon.reference import Reference
from clsearch.lexicon.vectors import Vectors, unit

DIMENSION = 384
_FITTED_TERMS = 6_000  # of each language, the commonest


@dataclass(frozen=True, eq=False)
class Space:
    projection: Vectors
    stretch: Vectors
    """The rest of the whitening, for sums of terms: what all words share would add up and drown the rest."""
    centres: Mapping[str, Vectors]
    probe: Vectors
    """The encoder's vectors for `PROBE`, by which the same model is known under another name."""

    PROBE = ("pump", "Wasser", "слово")

    @classmethod
    def fit(cls, references: Mapping[str, Reference], probe: Vectors) -> Self:
        centres = {lang: centre(reference) for lang, reference in references.items()}
        rows = np.concatenate(
            [unit(each.packed[:_FITTED_TERMS]) - centres[lang] for lang, each in references.items()]
        )
        variances, axes = np.linalg.eigh((rows.T @ rows).astype(np.float64))
        variances, axes = variances[::-1][:DIMENSION], axes[:, ::-1][:, :DIMENSION]
        variances = (variances / variances.mean()).clip(0.01)  # an axis that no word uses holds only noise
        scale = (variances**-0.25).astype(np.float32)
        return cls(np.ascontiguousarray(axes * scale, np.float32), scale, centres, probe)

    @classmethod
    def blank(cls) -> Self:
        """For no encoder at all."""
        nothing = np.zeros((0, DIMENSION), np.float32)
        return cls(nothing, np.ones(DIMENSION, np.float32), {}, nothing)

    @property
    def dimension(self) -> int:
        return int(self.projection.shape[1])

    def project(self, encoded: Vectors, centre: Vectors) -> Vectors:
        return unit((encoded - centre) @ self.projection)

    def to_bytes(self) -> bytes:
        arrays = {"projection": self.projection, "stretch": self.stretch, "probe": self.probe}
        return safetensors.numpy.save(arrays | dict(self.centres))

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        arrays = safetensors.numpy.load(packed)
        projection, stretch, probe = arrays.pop("projection"), arrays.pop("stretch"), arrays.pop("probe")
        return cls(projection, stretch, arrays, probe)


def centre(reference: Reference) -> Vectors:
    """What a language's words have in common, and so says nothing about their meaning."""
    mean: Vectors = unit(reference.packed[:_FITTED_TERMS]).mean(axis=0)
    return mean
