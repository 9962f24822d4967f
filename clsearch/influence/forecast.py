"""Forecast each document's citations by ridge regression on how earlier years turned out."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import lsqr

from clsearch.arrays import Floats, Places
from clsearch.influence.extended import Measure
from clsearch.influence.implicit import Neighbours
from clsearch.influence.matrices import Matrix, graph
from clsearch.influence.signs import Signs
from clsearch.progress import Progress, silent
from clsearch.retrieval.ists import Profile

HORIZON = 3
"""Years."""

_HISTORY = 10  # years to learn from
_FADING = 0.8  # the weight of a year against the next
_AGE_GROUPS = (1, 3)  # new documents have hardly any citations yet, and old ones little else that matters
_LEAST_CASES, _LEAST_CITATIONS = 30, 30
_RIDGE = 150.0
_BEND = 0.5  # the scale of the terms that let a sign's slope differ on the two sides of its mean
_TEXT_RIDGE = 4.0
_TEXT_STEPS = 8
_NEARNESS = Profile({"terms": 0.8, "subject": 0.2})  # without IFT, which would tell past years their future


@dataclass(frozen=True, eq=False)
class Forecast:
    citations: Floats
    """Expected from the corpus's own documents in the next years. NaN where there is no forecast."""
    notes: list[str]


@dataclass(frozen=True, eq=False)
class _Cases:
    """Documents of one age group at the end of a past year, and the citations that they went on to get."""

    places: Places
    signs: Floats
    outcomes: Floats
    years_seen: int
    weight: float


def forecast(
    measure: Measure, neighbours: Neighbours, links: Matrix, progress: Progress = silent
) -> Forecast:
    corpus = measure.corpus
    expected = np.full(len(corpus), np.nan)
    if len(corpus.calendar) < 2 or not corpus.citations.matrix.nnz:
        return Forecast(expected, ["no forecast: it is learnt from citations in two years or more"])
    now = corpus.calendar[-1]
    similarity = _NEARNESS.score(neighbours.parts)
    near = graph(neighbours.later, neighbours.earlier, len(corpus), similarity)
    years = [year for year in corpus.calendar if year >= now - _HISTORY]
    tables = {}
    for year in years:
        signs = Signs(measure, near, links, year)
        tables[year] = signs.table(), np.searchsorted(_AGE_GROUPS, signs.ages, side="right")
        progress("Forecasting", len(tables), len(years))

    table, groups = tables.pop(now)
    history: list[list[_Cases]] = [[] for _ in range(len(_AGE_GROUPS) + 1)]
    for year, (past, past_groups) in tables.items():
        seen = min(HORIZON, now - year)  # the last years count with what is known of them so far
        outcomes = corpus.cited_in(year + 1, year + seen)
        weight = _FADING ** (now - year) * np.sqrt(seen / HORIZON)
        for group in np.unique(past_groups):
            places = np.flatnonzero(past_groups == group)
            history[group].append(_Cases(places, past[places], outcomes[places], seen, weight))
    for group in np.unique(groups):
        places = np.flatnonzero(groups == group)
        if _enough(history[group]):
            expected[places] = _predict(history[group], table[places], places, measure.documents.terms)

    missing = int(np.isnan(expected[: len(groups)]).sum())
    note = (
        f"no forecast for {missing:,} documents: too little data; it takes {_LEAST_CASES} documents of their "
        f"age in the {_HISTORY} years before {now}, with {_LEAST_CITATIONS} later citations among them"
    )
    return Forecast(expected, [note] if missing else [])


def _enough(history: list[_Cases]) -> bool:
    cases = sum(len(each.places) for each in history)
    return cases >= _LEAST_CASES and sum(each.outcomes.sum() for each in history) >= _LEAST_CITATIONS


def _predict(history: list[_Cases], signs: Floats, places: Places, terms: Matrix) -> Floats:
    """Each year is taken about its own means, so a growing field or an unfinished year misleads nothing."""
    past = np.concatenate([_centred(each.signs) for each in history])
    targets = np.concatenate(
        [_centred(np.log1p(each.outcomes * np.sqrt(HORIZON / each.years_seen))) for each in history]
    )
    roots = np.concatenate([np.full(len(each.places), np.sqrt(each.weight)) for each in history])
    spreads = past.std(axis=0).clip(1e-3)
    scaled = _centred(_with_bends(past / spreads)) * roots[:, None]
    slopes = np.linalg.solve(
        scaled.T @ scaled + _RIDGE * np.eye(scaled.shape[1]), scaled.T @ (targets * roots)
    )
    # What the signs leave unexplained is regressed on the words themselves.
    words = terms[np.concatenate([each.places for each in history])] * roots[:, None]
    by_word = lsqr(
        words.tocsr(), targets * roots - scaled @ slopes, np.sqrt(_TEXT_RIDGE), iter_lim=_TEXT_STEPS
    )[0]
    by_signs = _centred(_with_bends(_centred(signs) / spreads)) @ slopes
    return _as_counts(by_signs + terms[places] @ by_word, history)


def _with_bends(signs: Floats) -> Floats:
    return np.hstack([signs, _BEND * np.abs(signs)])


def _as_counts(logs: Floats, history: list[_Cases]) -> Floats:
    """Keeps the order, and gives the mean that such documents had in the last year seen in full."""
    usual = max(reversed(history), key=lambda each: (each.outcomes.any(), each.years_seen))
    outcomes = usual.outcomes * HORIZON / usual.years_seen
    counts = np.logaddexp(0, 10 * np.expm1(logs + np.log1p(outcomes).mean()))  # a smooth floor at zero
    return counts * outcomes.mean() / counts.mean()


def _centred(values: Floats) -> Floats:
    return values - values.mean(axis=0)
