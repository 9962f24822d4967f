"""Resolve references to a citation graph, and count what is wrong with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Self

import numpy as np
from scipy.sparse.csgraph import connected_components

from clsearch.arrays import Places
from clsearch.document import Document
from clsearch.influence.matrices import Matrix, graph, with_values
from clsearch.influence.references import dois

UNDATED = 10_000
"""Stands for a missing year, and sorts after every real one."""


@dataclass(frozen=True, eq=False)
class Citations:
    matrix: Matrix
    """1 where the row's document cites the column's."""
    unknown: int
    to_self: int

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        """A reference resolves to the document with that id, or else with that `doi`."""
        places = {doi: place for place, each in enumerate(documents) for doi in dois(each)}
        places.update((each.id, place) for place, each in enumerate(documents))
        references = [each.references for each in documents]
        citing = np.repeat(np.arange(len(documents)), np.fromiter(map(len, references), np.intp))
        cited = np.fromiter(
            map(places.get, chain.from_iterable(references), repeat(-1)), np.intp, len(citing)
        )
        kept = (cited >= 0) & (cited != citing)
        counted = graph(citing[kept], cited[kept], len(documents))
        once = with_values(counted, np.ones(counted.nnz))
        return cls(once, int((cited < 0).sum()), int((cited == citing).sum()))


@dataclass(frozen=True)
class Audit:
    """None of these stops a job."""

    citations: int
    unknown: int
    """References to no document that took part. They are left out."""
    self_citations: int
    """Left out."""
    future: int
    """Citations of a document of a later year. They count from that year."""
    in_cycles: int
    """Documents that reach themselves by following references."""
    undated: int

    @classmethod
    def of(cls, citations: Citations, years: Places) -> Self:
        citing, cited = (years[side] for side in citations.matrix.nonzero())
        groups = connected_components(citations.matrix, connection="strong")[1]
        return cls(
            citations.matrix.nnz,
            citations.unknown,
            citations.to_self,
            int(((citing < cited) & (cited != UNDATED)).sum()),
            int((np.bincount(groups)[groups] > 1).sum()),
            int((years == UNDATED).sum()),
        )

    def notes(self) -> list[str]:
        faults = {
            "references to unknown documents, left out": self.unknown,
            "self-citations, left out": self.self_citations,
            "citations of a later document, kept": self.future,
            "documents in citation cycles, kept": self.in_cycles,
            "documents without a year, which get no implicit links and no forecast": self.undated,
        }
        return [f"{fault}: {count:,}" for fault, count in faults.items() if count]
