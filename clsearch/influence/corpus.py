"""A whole index as matrices, read in one scan."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from clsearch.arrays import Floats, Places
from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.influence.citations import UNDATED, Audit, Citations
from clsearch.influence.matrices import Matrix, with_values
from clsearch.influence.synsets import Bag, Codes, Keys, all_keys, count_matrix
from clsearch.lexicon import Lexicon
from clsearch.lexicon.vectors import Vectors
from clsearch.progress import Progress, silent
from clsearch.stores import View

_AT_ONCE = 5_000  # documents
_TOPICAL = 1.0  # how often a term must be repeated, against the average word


@dataclass(frozen=True, eq=False)
class Corpus:
    """Rows are in the order of year and id, with the undated last, so every store gives the same results."""

    documents: Sequence[Document]
    """Without their texts."""
    languages: Places
    keys: Keys
    """Sorted, and so phrases before words."""
    counts: Matrix
    """A column for each key."""
    vectors: Vectors

    @classmethod
    def read(cls, view: View, lexicon: Lexicon, progress: Progress = silent) -> Self:
        stream = ((replace(document, text=""), analysis) for document, analysis in view.scan())
        rows: list[tuple[Document, str, Bag, Vectors]] = []
        while batch := list(islice(stream, _AT_ONCE)):
            codes = Codes.read(view, [analysis for _, analysis in batch])
            rows += (
                (document, analysis.lang, codes.bag(analysis), lexicon.document_vector(analysis, codes.terms))
                for document, analysis in batch
                if codes.cover(analysis)
            )
            progress("Reading documents", len(rows), view.statistics.documents)
        if not rows:
            raise ClsearchError("the index holds no documents; add some with `clsearch index`")
        rows.sort(key=lambda row: (row[0].year or UNDATED, row[0].id))
        documents, languages, bags, vectors = zip(*rows, strict=True)
        keys = all_keys(bags)
        return cls(documents, np.array(languages), keys, count_matrix(bags, keys), np.stack(vectors))

    def __len__(self) -> int:
        return len(self.documents)

    def until(self, year: int | None) -> Self:
        """What an index would hold that had been given nothing later. An undated document may be later."""
        if year is None:
            return self
        size = self.size_in(year)
        if not size:
            raise ClsearchError(f"the index has no document dated {year} or earlier")
        counts = self.counts[:size]
        used = np.unique(counts.indices)
        return type(self)(
            self.documents[:size],
            self.languages[:size],
            self.keys[used],
            counts[:, used],
            self.vectors[:size],
        )

    def size_in(self, year: int) -> int:
        """How many documents had appeared by the end of a year. They are the first rows."""
        return int(np.searchsorted(self.years, min(year, UNDATED - 1), side="right"))

    @cached_property
    def ids(self) -> list[str]:
        return [document.id for document in self.documents]

    @cached_property
    def places(self) -> dict[str, int]:
        return {id: place for place, id in enumerate(self.ids)}

    @cached_property
    def years(self) -> Places:
        return np.array([document.year or UNDATED for document in self.documents])

    @cached_property
    def calendar(self) -> list[int]:
        """The years that have documents, in order."""
        return np.unique(self.years[self.years != UNDATED]).tolist()

    @cached_property
    def tongues(self) -> list[str]:
        """The languages of the documents, commonest first."""
        return [lang for lang, _ in Counter(self.languages.tolist()).most_common()]

    @cached_property
    def holds(self) -> Matrix:
        """1 where a document has a word or phrase."""
        return with_values(self.counts, np.ones(self.counts.nnz))

    @cached_property
    def frequencies(self) -> Places:
        """How many documents hold each key."""
        return np.bincount(self.counts.indices, minlength=len(self.keys))

    @cached_property
    def topical(self) -> Floats:
        """Which keys name a subject. A text repeats those or has them in its title, unlike "despite"."""
        repeats = np.bincount(self.counts.indices, self.counts.data > 1, len(self.keys))
        words = self.keys > 0
        usual = repeats[words].sum() / max(self.frequencies[words].sum(), 1)
        return repeats + 1 > _TOPICAL * usual * self.frequencies

    @cached_property
    def citations(self) -> Citations:
        return Citations.of(self.documents)

    def audit(self) -> Audit:
        return Audit.of(self.citations, self.years)

    def cited_in(self, first: int, last: int) -> Floats:
        """Each document's citations in a span of years. None counts before the document appeared."""
        cited, years = self._dated_citations
        return np.bincount(cited[(years >= first) & (years <= last)], minlength=len(self)).astype(np.float32)

    @cached_property
    def _dated_citations(self) -> tuple[Places, Places]:
        citing, cited = self.citations.matrix.nonzero()
        years = np.maximum(self.years[citing], self.years[cited])
        return cited[years != UNDATED], years[years != UNDATED]
