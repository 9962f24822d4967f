"""Fit the weights and thresholds of ISTS to an index's own citations."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import nnls

from clsearch.arrays import Floats, Places
from clsearch.errors import ClsearchError
from clsearch.index import Index
from clsearch.influence import stamps
from clsearch.influence.citations import UNDATED
from clsearch.influence.comparison import compare
from clsearch.influence.corpus import Corpus
from clsearch.influence.extended import Measure, Parts
from clsearch.influence.lda import TopicModel
from clsearch.influence.profile import CITATIONS, CitationProfile
from clsearch.progress import Progress
from clsearch.retrieval.searcher import Searcher

_HELD_OUT = 0.1  # of the citing documents, in whole years; as many before them are fitted on
_QUERIES = 400  # documents sampled from each of the two spans
_LEAST_LINKS = 50  # in each
_DEFAULTS_SHARE = 0.2  # of the fitted weights; the parts are so alike that a fit alone is erratic
_LOWERS = np.arange(0.02, 0.6, 0.01)
_UPPERS = np.arange(1, 0.59, -0.05)


@dataclass(frozen=True)
class Fitness:
    """On the held-out years."""

    correlation: float
    """Pearson's, of ISTS with a formal citation, among each document's candidates."""
    link_correlation: float
    """Of an implicit link with a formal citation: the phi coefficient."""


@dataclass(frozen=True)
class Tuning:
    profile: CitationProfile
    """As stored: the fitted weights and thresholds where they were better, and else the defaults."""
    fitted_years: tuple[int, int]
    held_out_years: tuple[int, int]
    default: Fitness
    fitted: Fitness
    kept_defaults: Sequence[str]
    """Which of "weights" and "thresholds" were better left alone."""
    notes: Sequence[str]


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Documents of some years, each with its most similar documents from before those years."""

    years: tuple[int, int]
    parts: Parts
    cosines: Sequence[str]
    """The parts that implicit links have."""
    cites: Floats
    owners: Places

    @classmethod
    def of(cls, searcher: Searcher, whole: Measure, places: Places, progress: Progress) -> Self:
        corpus = whole.corpus
        years = int(corpus.years[places[0]]), int(corpus.years[places[-1]])
        # IFT must not know the citations to be found.
        before = Measure(corpus.until(years[0] - 1), whole.model)
        places = np.sort(np.random.default_rng(0).permutation(places)[:_QUERIES])
        analyses = (searcher.analyses([id])[id] for id in (corpus.ids[place] for place in places))
        blocks: list[Parts] = []
        cites, cosines = [], []
        for place, comparison in zip(places, compare(searcher, before, analyses), strict=True):
            progress(f"Comparing documents of {years[0]} to {years[1]}", len(blocks), len(places))
            if comparison:
                candidates, parts = comparison.shortlist(CITATIONS, np.ones(len(before.corpus)))
                blocks.append(parts)
                cites.append(np.isin(candidates, corpus.citations.matrix[[place]].indices))
                cosines = list(comparison.cosines)
        if (links := sum(map(np.count_nonzero, cites))) < _LEAST_LINKS:
            raise ClsearchError(
                f"too little data to tune: documents of {years[0]} to {years[1]} cite {links} similar "
                f"earlier ones, and {_LEAST_LINKS} are needed; the defaults stay"
            )
        sizes = list(map(len, cites))
        parts = {
            name: np.concatenate(
                [block.get(name, np.zeros(size)) for block, size in zip(blocks, sizes, strict=True)]
            )
            for name in CITATIONS.weights
            if any(name in block for block in blocks)
        }
        return cls(years, parts, cosines, np.concatenate(cites), np.repeat(np.arange(len(sizes)), sizes))

    def fit_weights(self) -> dict[str, float]:
        """Least squares gives the best correlation that weights of one sign can."""
        columns = np.column_stack([self._within(values) for values in self.parts.values()])
        fitted = nnls(columns, self._within(self.cites))[0]
        shares = dict(zip(self.parts, (fitted / max(fitted.sum(), 1e-9)).tolist(), strict=True))
        return {
            name: round((1 - _DEFAULTS_SHARE) * shares.get(name, usual) + _DEFAULTS_SHARE * usual, 4)
            for name, usual in CITATIONS.weights.items()
        }

    def fit_thresholds(self, profile: CitationProfile) -> CitationProfile:
        """Of equally good ones, those nearest to the profile's own."""
        scores = self._link_scores(profile)
        options = [
            replace(profile, lower=lower, upper=upper)
            for upper in sorted(_UPPERS.round(2).tolist(), key=lambda each: abs(each - profile.upper))
            for lower in _LOWERS.round(2).tolist()
        ]
        return max(options, key=lambda each: _correlation(each.links(scores), self.cites))

    def fitness(self, profile: CitationProfile) -> Fitness:
        return Fitness(
            _correlation(self._within(profile.score(self.parts)), self._within(self.cites)),
            _correlation(profile.links(self._link_scores(profile)), self.cites),
        )

    def _link_scores(self, profile: CitationProfile) -> Floats:
        return profile.score({name: self.parts[name] for name in self.cosines})

    def _within(self, values: Floats) -> Floats:
        return values - (np.bincount(self.owners, values) / np.bincount(self.owners).clip(1))[self.owners]


def tune(index: Index) -> Tuning:
    """Fit on some late years, judge on the last ones, and store the better profile with the index."""
    with index.searcher() as searcher:
        view = searcher.view
        measure = Measure(Corpus.read(view, searcher.lexicon, index.progress), TopicModel.stored(view))
        training, held_out = (
            _Pairs.of(searcher, measure, span, index.progress) for span in _spans(measure.corpus)
        )
        seen = max(measure.corpus.calendar[-1], measure.model.last_year if measure.model else 0)
        defaults = replace(CITATIONS, generation=view.generation, last_year=seen)

    fitted = training.fit_thresholds(replace(defaults, weights=training.fit_weights()))
    before, after = held_out.fitness(defaults), held_out.fitness(fitted)
    best, kept = fitted, []
    if after.correlation <= before.correlation:
        best, kept = training.fit_thresholds(defaults), ["weights"]
    usual = replace(best, lower=defaults.lower, upper=defaults.upper)
    if held_out.fitness(best).link_correlation <= held_out.fitness(usual).link_correlation:
        best, kept = usual, [*kept, "thresholds"]
    with index.store.writing() as writer:
        writer.set_blob(stamps.PROFILE, json.dumps(asdict(best)).encode())
    notes = (
        []
        if measure.model
        else ["the index has no topics, so that part was not fitted; see `clsearch topics`"]
    )
    return Tuning(best, training.years, held_out.years, before, after, kept, notes)


def _spans(corpus: Corpus) -> tuple[Places, Places]:
    """The citing documents to fit on and those to hold out."""
    citing = np.flatnonzero((corpus.citations.matrix.sum(axis=1) > 0) & (corpus.years != UNDATED))
    citing = citing[corpus.years[citing] > corpus.years[0]]
    years = np.unique(corpus.years[citing])
    if len(years) < 2:
        raise ClsearchError(
            "too little data to tune: it takes documents of three years or more, the last two with "
            "references to indexed documents; the defaults stay"
        )
    size = min(max(round(_HELD_OUT * len(citing)), _QUERIES // 2), len(citing) // 3 + 1)
    late = corpus.years[citing] >= max(corpus.years[citing[-size]], years[1])
    rest = citing[~late]
    return rest[corpus.years[rest] >= corpus.years[rest[-size:][0]]], citing[late]


def _correlation(ours: Floats, theirs: Floats) -> float:
    return round(float(np.corrcoef(ours, theirs)[0, 1]), 4) if ours.std() and theirs.std() else 0.0
