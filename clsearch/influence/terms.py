"""The impact of terms year by year, and the terms that are rising."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import xlogy

from clsearch.arrays import Floats, Places
from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.index import Index
from clsearch.influence.corpus import Corpus
from clsearch.influence.impact import ift, iftm
from clsearch.influence.spelling import Spelling
from clsearch.influence.synsets import Codes, locate
from clsearch.lexicon import Terms
from clsearch.lexicon.vectors import largest
from clsearch.retrieval.searcher import Searcher
from clsearch.stores import View
from clsearch.text.analysis import COMPOUND

_USUAL_DOCUMENTS = 5  # the paper's least frequency of a term that stands for an idea
_TREND_YEARS = 5
_RECENT_YEARS, _EARLIER_YEARS = 2, 5
_SURPRISE = 6.63  # a log-likelihood ratio G² that chance exceeds once in a hundred
_LEAST_GROWTH = 2.0
_SAME_DOCUMENTS = 0.7  # two terms that share this much of their documents are one idea
_CANDIDATES = 5  # for each term that is listed


@dataclass(frozen=True)
class TermYear:
    year: int
    documents: int
    ift: float | None
    """None if the term had no document in the two years before."""
    iftm: float | None


@dataclass(frozen=True)
class Term:
    name: str
    code: str
    words: dict[str, str]
    """By language."""
    documents: int
    ift: float | None
    iftm: float | None
    trend: float | None
    """The slope of IFT over the last five years, per year."""
    growth: float
    """Its share of the last two years' documents over its share in the five before."""
    age: int
    """Years since its first document."""
    peak_year: int
    """Of its IFT; if it was never cited, of its number of documents."""
    years: Sequence[TermYear]


@dataclass(frozen=True)
class TermImpact:
    year: int
    terms: Sequence[Term]
    """Those asked for, or else those of the highest impact."""
    rising: Sequence[Term]
    notes: Sequence[str]

    @classmethod
    def of(cls, view: View, corpus: Corpus, top: int, least: int | None = None) -> Self:
        """A term is listed only if `least` of its documents bear on its rank."""
        year = _last_year(corpus)
        least = least or (_USUAL_DOCUMENTS if len(corpus) >= 500 else 2)
        impact = ift(corpus, year, corpus.holds)
        notes = corpus.audit().notes()
        strongest = _distinct(
            corpus,
            impact.relative * (corpus.topical & (impact.documents >= least) & (impact.citations > 0)),
            top,
        )
        if not len(strongest):
            notes.append(
                f"too little data for IFT: no term has {least} documents of {year - 2} to {year - 1} "
                f"and a citation in {year}"
            )
        surprise = _growth(corpus, year)[1] * (corpus.topical & (corpus.frequencies >= least))
        rising = _distinct(corpus, surprise * (surprise >= _SURPRISE), top)
        described = _describe(view, corpus, np.concatenate([strongest, rising]), least)
        return cls(year, described[: len(strongest)], described[len(strongest) :], notes)


def term_impact(
    index: Index,
    words: Sequence[str] = (),
    *,
    top: int = 20,
    least: int | None = None,
    as_of: int | None = None,
) -> TermImpact:
    """The terms of the highest impact and those now rising; or else given terms, in any language."""
    if top < 1 or (least is not None and least < 1):
        raise ClsearchError("the numbers of terms and of documents must be 1 or more")
    with index.searcher() as searcher:
        corpus = Corpus.read(searcher.view, searcher.lexicon, index.progress).until(as_of)
        if not words:
            return TermImpact.of(searcher.view, corpus, top, least)
        columns = np.array([_column(searcher, corpus, word) for word in words])
        return TermImpact(_last_year(corpus), _describe(searcher.view, corpus, columns, least or 1), [], [])


def _last_year(corpus: Corpus) -> int:
    if not corpus.calendar:
        raise ClsearchError("no document has a date or a year, and the impact of a term is counted by year")
    return corpus.calendar[-1]


def _column(searcher: Searcher, corpus: Corpus, word: str) -> int:
    analysis = searcher.analyse(Document("", word))
    leaves = np.flatnonzero(analysis.flags & COMPOUND == 0)
    if len(leaves) not in (1, 2) and len(analysis.tokens) - len(leaves) != 1:
        raise ClsearchError(f"{word!r} is not one content word or two")
    stored = searcher.view.terms(analysis.ids)
    terms = Terms.union([stored, searcher.lexicon.describe(stored.lacking(analysis.terms))])
    keys = Codes.of(terms).occurrences(analysis)[0][: len(analysis.tokens)]
    # A compound is looked for as the phrase of its parts, which other languages share, and then as it stands.
    wanted = np.array([-keys[leaves].sum(), keys[0]] if len(leaves) > 1 else [keys[0]])
    columns, known = locate(wanted[: 1 if len(keys) == len(leaves) else 2], corpus.keys)
    dated = [
        column
        for column in columns[known].tolist()
        if corpus.holds[: corpus.size_in(_last_year(corpus)), [column]].nnz
    ]
    if not dated:
        raise ClsearchError(f"no dated document has {word!r} or a translation that the lexicon knows")
    return dated[0]


def _growth(corpus: Corpus, year: int) -> tuple[Floats, Floats]:
    """Each term's growth, and Dunning's G² for those that grew enough."""
    ages = year - corpus.years
    recent = (ages >= 0) & (ages < _RECENT_YEARS)
    earlier = (ages >= _RECENT_YEARS) & (ages < _RECENT_YEARS + _EARLIER_YEARS)
    if not earlier.any():
        return np.ones(len(corpus.keys)), np.zeros(len(corpus.keys))
    now, before = corpus.holds.T @ recent.astype(float), corpus.holds.T @ earlier.astype(float)
    share = recent.sum() / (recent | earlier).sum()
    whole = (now + before).clip(1)
    growth = (now / share + 1) / (before / (1 - share) + 1)
    surprise = 2 * (xlogy(now, now / (whole * share)) + xlogy(before, before / (whole * (1 - share))))
    return growth, surprise * (growth >= _LEAST_GROWTH)


def _distinct(corpus: Corpus, scores: Floats, top: int) -> Places:
    """The best columns, less those that only repeat a better one, as a word of a phrase does."""
    columns = largest(scores, _CANDIDATES * top)
    columns = columns[scores[columns] > 0]
    columns = columns[np.lexsort((columns, -scores[columns]))]  # a phrase goes before its words
    holds = corpus.holds[:, columns]
    shared = (holds.T @ holds).tocoo()
    sizes = corpus.frequencies[columns]
    repeats = (shared.row > shared.col) & (
        shared.data >= _SAME_DOCUMENTS * np.maximum(sizes[shared.row], sizes[shared.col])
    )
    return np.delete(columns, shared.row[repeats])[:top]


def _describe(view: View, corpus: Corpus, columns: Places, least: int) -> list[Term]:
    holds, years = corpus.holds[:, columns], np.array(corpus.calendar)
    impacts = [ift(corpus, year, holds) for year in corpus.calendar]
    factors = np.array([each.factors for each in impacts]).T
    # A peak that rests on one or two documents is an accident.
    steady = np.array(
        [np.nan_to_num(each.factors) * (each.documents / least).clip(max=1) ** 2 for each in impacts]
    ).T
    modified = np.array([iftm(corpus, year, holds).factors for year in corpus.calendar]).T
    counts = np.array([holds.T @ (corpus.years == year) for year in corpus.calendar], int).T
    growth = _growth(corpus, corpus.calendar[-1])[0]
    spellings = Spelling.of(view, corpus, columns)
    terms = []
    for row, column in enumerate(columns.tolist()):
        first = int(np.flatnonzero(counts[row])[0])
        series = zip(
            corpus.calendar,
            counts[row].tolist(),
            map(_number, factors[row]),
            map(_number, modified[row]),
            strict=True,
        )
        history = [TermYear(*each) for each in series][first:]
        terms.append(
            Term(
                spellings[column].name,
                spellings[column].code,
                spellings[column].words,
                int(corpus.frequencies[column]),
                history[-1].ift,
                history[-1].iftm,
                _slope(years, factors[row]),
                round(float(growth[column]), 4),
                int(years[-1] - years[first]),
                int(years[(steady[row] if steady[row].any() else counts[row]).argmax()]),
                history,
            )
        )
    return terms


def _slope(years: Places, factors: Floats) -> float | None:
    known = ~np.isnan(factors) & (years > years[-1] - _TREND_YEARS)
    return _number(np.polyfit(years[known] - years[-1], factors[known], 1)[0]) if known.sum() > 1 else None


def _number(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 4) + 0.0
