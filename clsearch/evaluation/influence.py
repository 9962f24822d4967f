"""How well the forecast would have done in the past."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from clsearch.arrays import Floats
from clsearch.errors import ClsearchError
from clsearch.index import Index
from clsearch.influence.corpus import Corpus
from clsearch.influence.extended import Measure
from clsearch.influence.forecast import HORIZON
from clsearch.influence.impact import ift
from clsearch.influence.profile import CITATIONS
from clsearch.influence.scores import Study


@dataclass(frozen=True)
class Backtest:
    """ROC AUC for telling which documents of a year get more than its median citations in the next three."""

    year: int
    documents: int
    forecast: float
    mean_ift: float
    """The baseline: the mean IFT of a document's terms."""


def evaluate_forecast(index: Index, years: Sequence[int] = ()) -> list[Backtest]:
    """Each year is forecast from the data up to it. By default, the last three whose outcome is known."""
    with index.store.reading() as view:
        whole = Corpus.read(view, index.lexicon(view), index.progress)
    known = [year for year in whole.calendar if year + HORIZON <= whole.calendar[-1]]
    if not known or not set(years) <= set(known):
        raise ClsearchError(
            f"a year can be tested only if the index has documents of it and of {HORIZON} years later"
        )
    return [_backtest(whole, year, index) for year in years or known[-3:]]


def above_median(corpus: Corpus, year: int) -> Floats:
    """The outcome for each document of a year."""
    citations = corpus.cited_in(year + 1, year + HORIZON)[corpus.years == year]
    return citations > np.median(citations)


def roc_auc(truth: Floats, scores: Floats) -> float:
    positives = truth.sum()
    return float((rankdata(scores)[truth].mean() - (positives + 1) / 2) / (len(truth) - positives))


def _backtest(whole: Corpus, year: int, index: Index) -> Backtest:
    corpus, truth = whole.until(year), above_median(whole, year)
    places = np.flatnonzero(corpus.years == year)
    scores = Study.of(Measure(corpus), CITATIONS, year, [], index.progress).influence.documents
    expected = {score.id: score.forecast for score in scores}
    forecasts = np.array([expected[corpus.ids[place]] for place in places], float)
    if not truth.any() or np.isnan(forecasts).any():
        raise ClsearchError(f"too little data to forecast {year}, or to test that forecast")
    factors, holds = ift(corpus, year, corpus.holds).factors, corpus.holds[places]
    baseline = holds @ np.nan_to_num(factors) / (holds @ ~np.isnan(factors)).clip(1)
    return Backtest(year, len(places), roc_auc(truth, forecasts), roc_auc(truth, baseline))
