"""The Impact Factor of a Term (IFT), for every word and phrase at once."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clsearch.arrays import Floats
from clsearch.influence.corpus import Corpus
from clsearch.influence.matrices import Matrix

_PRIOR_DOCUMENTS = 3  # average documents that each term is taken to have beside its own


@dataclass(frozen=True, eq=False)
class Impact:
    """The citations that each term's documents got, and how many documents those are."""

    citations: Floats
    documents: Floats
    average: float
    """Citations of a document in the same span, whatever its terms."""

    @classmethod
    def of(cls, holds: Matrix, cited: Floats, counted: Floats) -> Self:
        citations = cited * counted
        average = float(citations.sum() / max(counted.sum(), 1))
        return cls(holds.T @ citations, holds.T @ counted.astype(np.float32), average)

    @property
    def factors(self) -> Floats:
        """NaN for a term with no document in the span."""
        return self.citations / np.where(self.documents > 0, self.documents, np.nan)

    @property
    def relative(self) -> Floats:
        """1 for an average term. Drawn towards that, so that one lucky document does not make a term."""
        if not self.average:
            return np.ones_like(self.documents)
        return (self.citations / self.average + _PRIOR_DOCUMENTS) / (self.documents + _PRIOR_DOCUMENTS)


def ift(corpus: Corpus, year: int, holds: Matrix) -> Impact:
    """A year's citations to a term's documents of the two years before. `holds` has a column a term."""
    return Impact.of(holds, corpus.cited_in(year, year), (corpus.years >= year - 2) & (corpus.years < year))


def iftm(corpus: Corpus, year: int, holds: Matrix) -> Impact:
    """The modified IFT: citations a year, over the last three, to all of a term's documents so far."""
    return Impact.of(holds, corpus.cited_in(year - 2, year) / 3, corpus.years <= year)
