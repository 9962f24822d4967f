"""Measure every part of ISTS between queries and a corpus."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from clsearch.arrays import Floats, Places
from clsearch.influence.extended import Extended, Measure, Parts
from clsearch.influence.synsets import Codes
from clsearch.lexicon.vectors import largest
from clsearch.retrieval.expansion import Expansion
from clsearch.retrieval.ists import Profile
from clsearch.retrieval.searcher import Searcher
from clsearch.retrieval.translation import Translation
from clsearch.stores import View
from clsearch.text import NO_LANGUAGE, Analysis, language_of, term_ids

SHORTLIST = 100
"""Documents for each query that are compared word by word, at least."""

_SCORES_AT_ONCE = 2_000_000
_QUERIES_AT_ONCE = 100


@dataclass(frozen=True, eq=False)
class Comparison:
    """One query against a corpus."""

    searcher: Searcher
    ids: Sequence[str]
    query: Expansion
    cosines: Parts
    """The parts that come from extended vectors, for every document."""

    def shortlist(self, profile: Profile, among: Floats, count: int = SHORTLIST) -> tuple[Places, Parts]:
        """The documents of a mask that the cosines put first, with all their parts."""
        rough = profile.score(self.cosines) * among
        places = largest(rough, count)
        by_id = {self.ids[place]: place for place in places[rough[places] > 0].tolist()}
        found, blocks = [], []
        for ids, _, parts in self.searcher.parts(self.query, list(by_id)):
            found += ids  # on a cluster, some may have gone since the corpus was read
            blocks.append(parts)
        places = np.array([by_id[id] for id in found], np.intp)
        names = set.intersection(*map(set, blocks)) if blocks else set()
        fine = {name: np.concatenate([block[name] for block in blocks]) for name in names}
        return places, fine | {name: values[places] for name, values in self.cosines.items()}


def compare(
    searcher: Searcher, measure: Measure, analyses: Iterable[Analysis]
) -> Iterator[Comparison | None]:
    """None for a query without words."""
    stream = iter(analyses)
    size = int(np.clip(_SCORES_AT_ONCE // len(measure.corpus), 1, _QUERIES_AT_ONCE))
    while batch := list(islice(stream, size)):
        queries = searcher.expand([analysis for analysis in batch if analysis.terms])
        parts = measure.against_all(_extend(searcher, measure, queries)) if queries else {}
        comparisons = (
            Comparison(searcher, measure.corpus.ids, query, {name: rows[row] for name, rows in parts.items()})
            for row, query in enumerate(queries)
        )
        yield from (next(comparisons) if analysis.terms else None for analysis in batch)


def _extend(searcher: Searcher, measure: Measure, queries: Sequence[Expansion]) -> Extended:
    codes = _codes(searcher.view, {each.term: each for query in queries for each in query.translations})
    bags = [
        Codes(query.terms, term_ids(codes[term] for term in query.terms.terms)).bag(query.analysis)
        for query in queries
    ]
    vectors = np.stack([searcher.lexicon.document_vector(query.analysis, query.terms) for query in queries])
    return measure.extend(bags, vectors, np.array([query.analysis.lang for query in queries]))


def _codes(view: View, translations: dict[str, Translation]) -> dict[str, str]:
    """A term's synset code. One in another language than most of the index takes its best translation's."""
    languages = view.statistics.languages
    main = max(sorted(languages), key=languages.__getitem__)
    stand_ins = {
        term: each.targets[main][0][0]
        for term, each in translations.items()
        if language_of(term) not in (main, NO_LANGUAGE) and each.targets.get(main)
    }
    stored = view.terms(term_ids([*stand_ins, *stand_ins.values()]))
    codes = dict(zip(stored.terms, stored.synsets, strict=True))
    return {
        term: codes[stand_ins[term]] if term in stand_ins and term not in codes else each.synset
        for term, each in translations.items()
    }
