"""Which terms of a query answer to which terms of its candidates. ISTS is read off these links."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from clsearch.arrays import Floats, Places, max_by, ranges
from clsearch.lexicon import Terms
from clsearch.text import Analysis
from clsearch.text.analysis import COMPOUND, TITLE
from clsearch.text.terms import term_ids, twin

# A link's strength rises from 0 to 1 between two cosines. A good translation is a full match; within one
# language only the word itself is, or nearly itself.
ACROSS = (0.32, 0.75)
WITHIN = (0.6, 0.95)

_BLOCK = 8_000_000  # cosines held at once


class Texts:
    """Several analyses laid end to end. A slot is one distinct term of one text."""

    def __init__(self, analyses: Sequence[Analysis], terms: Terms, rarities: Floats) -> None:
        """`terms` holds every term of the texts, and `rarities` has a value for each of its rows."""
        self.analyses, self.terms = analyses, terms
        self.size = len(analyses)
        sizes = np.array([len(each.terms) for each in analyses])
        self.lengths = np.array([len(each.tokens) for each in analyses])
        self.slot_edges = np.append(0, np.cumsum(sizes))
        self.owners = np.repeat(np.arange(self.size), sizes)
        self.rows = terms.rows(np.concatenate([each.ids for each in analyses]))
        self.rarities = rarities[self.rows]

        self._token_owners = np.repeat(np.arange(self.size), self.lengths)
        self._tokens = (
            np.concatenate([each.tokens for each in analyses]) + self.slot_edges[self._token_owners]
        )
        self._flags = np.concatenate([each.flags for each in analyses])
        self.counts = np.bincount(self._tokens, minlength=len(self.rows))

    def total(self, values: Floats) -> Floats:
        """Sums a value of each slot over each text."""
        return np.bincount(self.owners, values, self.size)

    @cached_property
    def firsts(self) -> Floats:
        """How many tokens stand before each slot's first one, with the title read first."""
        owners = self._token_owners
        titles = np.bincount(owners[self._flags & TITLE > 0], minlength=self.size)
        positions = np.arange(len(owners)) - (np.cumsum(self.lengths) - self.lengths - titles)[owners]
        firsts = np.full(len(self.rows), len(owners))
        np.minimum.at(firsts, self._tokens, positions % self.lengths[owners])
        return firsts

    @cached_property
    def shares(self) -> Floats:
        """A compound stands beside its parts, so it counts half."""
        return (
            1
            - 0.5
            * np.bincount(self._tokens[self._flags & COMPOUND > 0], minlength=len(self.rows))
            / self.counts
        )

    def neighbours(self, reach: int) -> tuple[Places, Places]:
        """The slots of every two different words that stand within `reach` of each other."""
        leaves = self._flags & COMPOUND == 0
        words = self._tokens[leaves]
        fields = (2 * self._token_owners + (self._flags & TITLE > 0))[leaves]  # a title stands apart
        firsts, seconds = [], []
        for step in range(1, reach + 1):
            kept = (words[:-step] != words[step:]) & (fields[:-step] == fields[step:])
            firsts.append(words[:-step][kept])
            seconds.append(words[step:][kept])
        return np.concatenate(firsts), np.concatenate(seconds)


@dataclass(frozen=True, eq=False)
class Links:
    """Parallel arrays, with a row for each linked pair of a query term and a candidate's slot."""

    query: Texts
    candidates: Texts
    query_slots: Places
    slots: Places
    cosines: Floats
    strengths: Floats
    across: NDArray[np.bool_]
    """Whether the two terms are in different languages."""

    @classmethod
    def between(cls, query: Texts, candidates: Texts) -> "Links":
        ours, theirs = query.terms, candidates.terms
        here, there, cosines = _near(ours, theirs)
        across = ours.languages[here] != theirs.languages[there]
        low, high = np.where(across, ACROSS[0], WITHIN[0]), np.where(across, ACROSS[1], WITHIN[1])
        strengths = ((cosines - low) / (high - low)).clip(max=1)
        linked = np.flatnonzero(strengths > 0)

        linked = linked[np.argsort(there[linked], kind="stable")]
        edges = np.append(0, np.cumsum(np.bincount(there[linked], minlength=len(theirs))))
        starts, ends = edges[candidates.rows], edges[candidates.rows + 1]
        picked = linked[ranges(starts, ends)]
        slots = np.repeat(np.arange(len(candidates.rows)), ends - starts)
        return cls(query, candidates, here[picked], slots, cosines[picked], strengths[picked], across[picked])

    @cached_property
    def _cells(self) -> Places:
        return self.candidates.owners[self.slots] * len(self.query.rows) + self.query_slots

    def best_for_query(self, values: Floats) -> Floats:
        """The largest value among the links of each query term (columns) to each candidate (rows)."""
        size = self.candidates.size
        return max_by(self._cells, values, size * len(self.query.rows)).reshape(size, -1)

    def sum_for_query(self, values: Floats) -> Floats:
        size = self.candidates.size
        return np.bincount(self._cells, values, size * len(self.query.rows)).reshape(size, -1)

    def best_for_slots(self, values: Floats) -> Floats:
        return max_by(self.slots, values, len(self.candidates.rows))

    @cached_property
    def matched(self) -> Floats:
        """How well each query term is matched in each candidate."""
        return self.best_for_query(self.strengths)

    @cached_property
    def found(self) -> Floats:
        """How often each query term, or something like it, occurs in each candidate."""
        return self.sum_for_query(self.strengths * self.candidates.counts[self.slots])

    @cached_property
    def counterparts(self) -> tuple[Places, Floats]:
        """For each slot, the nearest query term and the strength of that link: 0 if it has none."""
        closeness = (self.strengths + self.cosines).astype(np.float32)
        best = closeness == self.best_for_slots(closeness)[self.slots]
        terms, strengths = np.zeros(len(self.candidates.rows), np.intp), np.zeros(len(self.candidates.rows))
        terms[self.slots[best]], strengths[self.slots[best]] = self.query_slots[best], self.strengths[best]
        return terms, strengths


def _near(ours: Terms, theirs: Terms) -> tuple[Places, Places, Floats]:
    """The rows and cosine of every pair of terms that could be linked. A term's cosine with itself is 1."""
    found = []
    for ids in (ours.ids, term_ids(map(twin, ours.terms))):
        shared = np.flatnonzero(theirs.holds(ids))
        found.append((shared, theirs.rows(ids[shared]), np.ones(len(shared), np.float32)))
    here, there = (np.flatnonzero(side.vectors.any(axis=1)) for side in (ours, theirs))
    vectors, step = theirs.vectors[there], max(_BLOCK // max(len(there), 1), 1)
    for start in range(0, len(here), step):
        cosines = ours.vectors[here[start : start + step]] @ vectors.T
        places = np.flatnonzero(cosines > min(ACROSS[0], WITHIN[0]))
        rows, columns = here[places // len(there) + start], there[places % len(there)]
        other = ours.ids[rows] != theirs.ids[columns]
        found.append((rows[other], columns[other], cosines.ravel()[places[other]]))
    rows, columns, values = map(np.concatenate, zip(*found, strict=True))
    return rows, columns, values
