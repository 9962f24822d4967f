"""Search by the citation profile of ISTS, alone or with the citation graph."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from clsearch.arrays import Floats
from clsearch.filter import Filter
from clsearch.influence.comparison import SHORTLIST, Comparison, compare
from clsearch.influence.corpus import Corpus
from clsearch.influence.extended import Measure
from clsearch.influence.lda import TopicModel
from clsearch.influence.profile import CITATIONS, CitationProfile
from clsearch.influence.recommendation import Recommender
from clsearch.influence.stamps import TOPIC_MODEL
from clsearch.lexicon import Lexicon
from clsearch.lexicon.vectors import largest
from clsearch.progress import Progress, silent
from clsearch.retrieval.searcher import Searcher
from clsearch.stores import View
from clsearch.stores.holders import holders
from clsearch.text import Analysis

# Each open index has a lexicon of its own, so an entry goes when its index does.
_loaded: WeakKeyDictionary[Lexicon, tuple[tuple[str, bytes | None], Recommender]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Ranker:
    """Give its `rank` to `Index.search` or `Index.rank` as the method."""

    profile: CitationProfile
    influence: bool
    """Whether it ranks what a text should cite, or by similarity alone."""
    notes: tuple[str, ...] = ()

    @classmethod
    def load(cls, searcher: Searcher, influence: bool = True, progress: Progress = silent) -> Self:
        """Reads the whole index. So does `rank`, but only after the index has changed."""
        corpus = _recommender(searcher, progress).measure.corpus
        tuned = CitationProfile.stored(searcher.view)
        notes = tuned.notes(searcher.view) if tuned else []
        if not tuned and not influence:
            notes.append("this index is not tuned, so the default weights are used; run `clsearch tune`")
        if influence and not corpus.citations.matrix.nnz:
            notes.append("no indexed document cites another, so only similarity and age count")
        return cls(tuned or CITATIONS, influence, tuple(notes))

    def rank(
        self, searcher: Searcher, analyses: Iterable[Analysis], top: int, filter: Filter
    ) -> Iterator[dict[str, float]]:
        """For each query, the ids and scores of its best documents, best first."""
        searcher.check(top, filter)
        recommender = _recommender(searcher)
        corpus = recommender.measure.corpus
        admitted = _admitted(corpus, filter, searcher.view)
        for comparison in compare(searcher, recommender.measure, analyses):
            if comparison is None:
                yield {}
                continue
            if self.influence:
                scores = self._should_cite(recommender, comparison, filter) * admitted
            else:
                places, parts = comparison.shortlist(self.profile, admitted, top + SHORTLIST // 2)
                scores = np.zeros(len(corpus))
                scores[places] = self.profile.score(parts)
            best = [(corpus.ids[place], float(scores[place])) for place in largest(scores, top)]
            yield dict(sorted((hit for hit in best if hit[1] > 0), key=lambda hit: (-hit[1], hit[0])))

    def _should_cite(self, recommender: Recommender, comparison: Comparison, filter: Filter) -> Floats:
        """Documents outside the filter still vote. An excluded one does not: it may be the query itself."""
        corpus = recommender.measure.corpus
        voting = np.ones(len(corpus), bool)
        voting[[corpus.places[id] for id in filter.exclude if id in corpus.places]] = False
        ists = self.profile.score(comparison.cosines) * voting
        places, parts = comparison.shortlist(self.profile, voting)
        if len(places):
            whole = self.profile.score(parts)
            ists *= whole.sum() / ists[places].sum()  # the rest, on the scale of the shortlist
            ists[places] = whole
        before = int(filter.before[:4]) if filter.before else None
        return recommender.scores(ists, comparison.cosines["terms"] * voting, before)


def _recommender(searcher: Searcher, progress: Progress = silent) -> Recommender:
    view = searcher.view
    state = view.generation, view.blob(TOPIC_MODEL)
    known, recommender = _loaded.get(searcher.lexicon, (None, None))
    if recommender is None or known != state:
        corpus = Corpus.read(view, searcher.lexicon, progress)
        recommender = Recommender(Measure(corpus, TopicModel.stored(view)))
        _loaded[searcher.lexicon] = state, recommender
    return recommender


def _admitted(corpus: Corpus, filter: Filter, view: View) -> Floats:
    if not filter.terms:
        return np.array(list(map(filter.admits, corpus.documents, corpus.languages.tolist())))
    passing = set(holders(view, filter.terms[0], filter))
    return np.array([id in passing for id in corpus.ids])
