"""What was known of each document at the end of a year: the regressors of the forecast."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clsearch.arrays import Floats
from clsearch.influence.extended import Measure
from clsearch.influence.impact import ift, iftm
from clsearch.influence.matrices import Matrix, cell_rows, with_values
from clsearch.influence.pagerank import pagerank

_MEMORY = 3  # years; an older document says less about what is cited now
_ORDER_STEPS = 25


@dataclass(frozen=True, eq=False)
class Signs:
    """Rows are the documents of `year` and before."""

    measure: Measure
    neighbours: Matrix
    """The similarity of each document to the nearest of its own year and earlier."""
    links: Matrix
    """Implicit links."""
    year: int

    def table(self) -> Floats:
        groups = (
            self._own,
            self._wording,
            self._terms,
            self._subject,
            self._similar,
            self._references,
            self._peers,
            self._season,
        )
        return np.column_stack([sign for group in groups for sign in group()])

    @cached_property
    def ages(self) -> Floats:
        return self.year - self.measure.corpus.years[: self._size]

    def _own(self) -> list[Floats]:
        citing, new = self._citing, self.ages == 0
        counts = [
            self._cited(0),
            self._cited(1),
            self._cited(2),
            citing.sum(axis=0),
            citing.T @ (10 * new / (citing.sum(axis=1) + 3)),  # a place in a short list is worth more
            citing.T @ (self._cited(0) * new),
            self._ranks,
            pagerank(self._known(self.links)) * self._size,
            self.ages,
        ]
        return [np.log1p(each) for each in counts]

    def _wording(self) -> list[Floats]:
        """Length, the form of the title, and how usual or new the words and phrases are."""
        corpus, holds, frequencies = self.measure.corpus, self._holds, self._frequencies
        words = corpus.keys > 0
        distinct = holds @ words + 1
        coined = (frequencies > 1) & (holds.T @ (self.ages > 0) == 0)
        return [
            np.log1p(corpus.counts @ words)[: self._size],
            np.log(distinct),
            holds @ (words * np.log1p(frequencies)) / distinct,
            holds @ (words & (frequencies == 1)) / distinct,
            holds @ (~words & (frequencies > 2)) / distinct,
            np.log1p(holds @ coined),
            *np.array([_title_form(document.title) for document in corpus.documents[: self._size]]).T,
        ]

    def _terms(self) -> list[Floats]:
        """Means over a document's terms, by their weights in it."""
        corpus = self.measure.corpus
        terms = self.measure.documents.terms[: self._size]
        weights, holds = with_values(terms, terms.data**2), self._holds
        recent = self.ages <= 1
        growth = (holds.T @ recent / recent.mean() + 2) / (self._frequencies + 2)
        # How the other documents of each term do. IFT cannot tell that for a term of this very year.
        rows, credit = cell_rows(weights), self._excess * self._youth
        others = ((holds.T @ credit)[weights.indices] - credit[rows]) / (
            (holds.T @ self._youth)[weights.indices] - self._youth[rows] + 3
        )
        return [
            weights @ np.log(ift(corpus, self.year, corpus.holds).relative),
            weights @ np.log(iftm(corpus, self.year, corpus.holds).relative),
            weights @ np.log(growth),
            np.bincount(rows, weights.data * others, self._size),
        ]

    def _subject(self) -> list[Floats]:
        """How near its vector lies to the recent mainstream, and to what is cited and written now."""
        vectors, youth = self.measure.documents.subject[: self._size], self._youth
        usual, cited, written = (
            weights @ vectors / max(weights.sum(), 1e-9)
            for weights in (youth, self._cited(0), self.ages == 0)
        )
        favoured = (self._excess * youth) @ vectors / youth.sum()
        return list(np.stack([usual, cited - usual, written - usual, favoured]) @ vectors.T)

    def _similar(self) -> list[Floats]:
        similar = self._known(self.neighbours)
        near = with_values(similar, similar.data**2)
        return [
            similar.max(axis=1).toarray(),
            np.log1p(similar.sum(axis=0)),
            *(np.log1p(10 * (near @ (self.ages == age))) for age in (0, 1)),
            _mean(near, self._excess, self._youth),
            _mean(near, np.log1p(self._cited(0))),
            _mean(near, np.log1p(self.ages), prior=0.01),
            _mean(near, np.log1p(self._citing.sum(axis=1)), self._youth),
            np.sqrt(near.sum(axis=1)),
        ]

    def _references(self) -> list[Floats]:
        citing, ages, now = self._citing, self.ages, self._cited(0)
        new = ages == 0
        # References to its own year, and through them to more, show that a document came late in that year.
        counted = [
            np.ones(self._size),
            new,
            ages == 1,
            (ages >= 2) & (ages <= 4),
            now,
            now * new,
            new * (citing @ new),
        ]
        return [
            *(np.log1p(citing @ each) for each in counted),
            _mean(citing, np.log1p(now), prior=0.1),
            _mean(citing, np.log1p(now) - np.log1p(self._cited(1))),
            _mean(citing, np.log1p(ages), prior=0.01),
            _mean(citing, np.log1p(self._ranks)),
            _mean(citing, self._excess),
        ]

    def _peers(self) -> list[Floats]:
        """The documents that cite it, and those that share its references."""
        citing = self._citing
        rarities = 1 / (citing.sum(axis=0) + 2)

        def coupled(values: Floats) -> Floats:
            return citing @ (rarities * (citing.T @ values)) - (citing @ rarities) * values

        return [
            _mean(citing.T, self._excess),
            coupled(self._excess * self._youth) / (coupled(self._youth) + 0.3),
            coupled(1.0 * (self.ages == 0)) / (coupled(np.ones(self._size)) + 0.3),
        ]

    def _season(self) -> list[Floats]:
        """When in its year it came out, by its date and by the order of citations within that year.

        A late document has had no time to be cited, so each citation that it has says more.
        """
        citing = self._citing
        within = with_values(
            citing, citing.data * (self.ages[cell_rows(citing)] == self.ages[citing.indices])
        )
        made, got = within.sum(axis=1), within.sum(axis=0)
        lateness = np.zeros(self._size)
        for _ in range(_ORDER_STEPS):  # one step after what it cites, and one before what cites it
            lateness = (within @ (lateness + 1) + within.T @ (lateness - 1)) / (made + got + 0.3)
        cited = np.log1p(got)
        return [
            np.array(
                [_part_of_year(each.date or "") for each in self.measure.corpus.documents[: self._size]]
            ),
            lateness,
            np.log1p(within.T @ np.exp(-lateness)),
            np.log1p(within.T @ np.exp(lateness)),
            np.log1p(within @ np.exp(lateness)),
            *(cited * each for each in (lateness, cited, np.log1p(made), np.log1p(citing.sum(axis=1)))),
        ]

    def _cited(self, years_ago: int) -> Floats:
        return self.measure.corpus.cited_in(self.year - years_ago, self.year - years_ago)[: self._size]

    def _known(self, links: Matrix) -> Matrix:
        return links[: self._size, : self._size]

    @cached_property
    def _size(self) -> int:
        return self.measure.corpus.size_in(self.year)

    @cached_property
    def _citing(self) -> Matrix:
        return self._known(self.measure.corpus.citations.matrix)

    @cached_property
    def _holds(self) -> Matrix:
        return self.measure.corpus.holds[: self._size]

    @cached_property
    def _frequencies(self) -> Floats:
        return self._holds.sum(axis=0)

    @cached_property
    def _ranks(self) -> Floats:
        return pagerank(self._citing) * self._size

    @cached_property
    def _youth(self) -> Floats:
        return np.exp(-self.ages / _MEMORY)

    @cached_property
    def _excess(self) -> Floats:
        """Recent citations, on a log scale, above those of documents of the same age."""
        recent = np.log1p(self._cited(0) + self._cited(1) / 2)
        return recent - (np.bincount(self.ages, recent) / np.bincount(self.ages).clip(1))[self.ages]


def _mean(links: Matrix, values: Floats, weights: Floats | None = None, prior: float = 0.5) -> Floats:
    """Over each row's links. Drawn towards zero by `prior` times the links of an average row."""
    weights = np.ones(len(values)) if weights is None else weights
    totals = links @ weights
    return links @ (values * weights) / (totals + prior * totals.mean() + 1e-9)


def _title_form(title: str) -> tuple[float, bool, bool]:
    """Its length, and whether it has a colon or opens with a coined name, as "PageRank: ..." does."""
    words = title.split() or [""]
    return np.log1p(len(words)), ":" in title, any(map(str.isupper, words[0][1:]))


def _part_of_year(date: str) -> float:
    return int(date[5:7] or 6) / 12
