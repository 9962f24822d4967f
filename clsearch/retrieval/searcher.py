"""Search one state of an index: expand, fetch candidates, rerank by ISTS, explain."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.filter import Filter, facets
from clsearch.lexicon import Lexicon
from clsearch.retrieval import candidates
from clsearch.retrieval.evidence import explain
from clsearch.retrieval.expansion import Expansion
from clsearch.retrieval.hits import Hit, Method
from clsearch.retrieval.ists import DOCUMENTS, Profile, measure
from clsearch.retrieval.links import Floats, Links, Texts
from clsearch.retrieval.rarity import rarity, rates
from clsearch.retrieval.translation import Translator
from clsearch.stores import View
from clsearch.text import Analysis

MOST_HITS = 10_000

_RERANKED = 25  # candidates, at least
_QUERIES_AT_ONCE = 100
_CANDIDATES_AT_ONCE = 200
_REMEMBERED_TOKENS = 5_000_000  # about 200 MB of analyses


@dataclass
class Memory:
    """What searches of one generation of an index share."""

    generation: str
    translator: Translator
    analyses: dict[str, Analysis] = field(default_factory=dict)
    tokens: int = 0


@dataclass(frozen=True)
class Searcher:
    view: View
    lexicon: Lexicon
    memory: Memory

    def analyse(self, query: Document) -> Analysis:
        return self.lexicon.analyse(query, self.view.settings.default_language)

    def expand(self, analyses: Sequence[Analysis]) -> list[Expansion]:
        """Many at once cost far less than one by one."""
        terms = (term for analysis in analyses for term in analysis.terms)
        translations = self.memory.translator.translate(terms, self.view)
        return [Expansion.of(analysis, translations) for analysis in analyses]

    def analyses(self, ids: Sequence[str]) -> dict[str, Analysis]:
        """In the order asked for."""
        known = self.memory.analyses
        if missing := [id for id in ids if id not in known]:
            fetched = self.view.analyses(missing)
            known.update(fetched)
            self.memory.tokens += sum(len(analysis.tokens) for analysis in fetched.values())
            if self.memory.tokens > _REMEMBERED_TOKENS:
                self.memory.analyses, self.memory.tokens = {}, 0
        return {id: known[id] for id in ids if id in known}

    def link(self, query: Expansion, analyses: Sequence[Analysis]) -> Links:
        """Between a query and the analyses of stored documents."""
        statistics = self.view.statistics
        terms = self.view.terms(np.unique(np.concatenate([analysis.ids for analysis in analyses])))
        theirs = Texts(analyses, terms, rarity(rates(terms, statistics), statistics))
        return Links.between(Texts([query.analysis], query.terms, query.rarities), theirs)

    def parts(
        self, query: Expansion, ids: Sequence[str]
    ) -> Iterator[tuple[list[str], Links, dict[str, Floats]]]:
        """The parts of ISTS between a query and stored documents, some documents at a time."""
        for start in range(0, len(ids), _CANDIDATES_AT_ONCE):
            if analyses := self.analyses(ids[start : start + _CANDIDATES_AT_ONCE]):
                links = self.link(query, list(analyses.values()))
                yield list(analyses), links, measure(links, self.lexicon)

    def rank(
        self,
        analyses: Iterable[Analysis],
        top: int,
        method: Method = Method.HYBRID,
        filter: Filter = Filter(),  # noqa: B008
        group_by: str | None = None,
        profile: Profile = DOCUMENTS,
    ) -> Iterator[dict[str, float]]:
        """For each query, the ids and scores of its best documents, best first."""
        self.check(top, filter, group_by)
        stream = iter(analyses)
        while batch := list(islice(stream, _QUERIES_AT_ONCE)):
            expansions = self.expand(batch)
            for query, ranking in zip(
                expansions, self._rankings(expansions, top, method, filter, profile), strict=True
            ):
                if group_by:
                    ranking = self._grouped(query, ranking, top, method, filter, profile, group_by)
                yield dict(islice(ranking.items(), top))

    def search(
        self,
        query: Document,
        top: int,
        method: Method,
        filter: Filter,
        group_by: str | None,
        profile: Profile = DOCUMENTS,
    ) -> list[Hit]:
        analysis = self.analyse(query)
        if not analysis.terms:
            raise ClsearchError("the query has no words to search for")
        (ranking,) = self.rank([analysis], top, method, filter, group_by, profile)
        return self.explain(query, analysis, ranking, filter, group_by, profile)

    def explain(
        self,
        query: Document,
        analysis: Analysis,
        ranking: dict[str, float],
        filter: Filter,
        group_by: str | None,
        profile: Profile,
    ) -> list[Hit]:
        documents = self.view.documents(ranking)
        hits = []
        for ids, links, parts in self.parts(
            self.expand([analysis])[0], [id for id in ranking if id in documents]
        ):
            for place, (id, ists) in enumerate(zip(ids, profile.score(parts).tolist(), strict=True)):
                document = documents[id]
                hits.append(
                    Hit(
                        document,
                        score=ranking[id],
                        lang=links.candidates.analyses[place].lang,
                        ists=ists,
                        parts={name: float(parts[name][place]) for name in profile.weights if name in parts},
                        evidence=explain(links, place, query, document),
                        date_uncertain=filter.is_uncertain(document),
                        group=_group(document, group_by) if group_by else None,
                    )
                )
        return hits

    def _rankings(
        self, queries: Sequence[Expansion], top: int, method: Method, filter: Filter, profile: Profile
    ) -> Iterator[dict[str, float]]:
        count = max(top, _RERANKED) if method == Method.HYBRID else top
        plans = [
            candidates.requests(query, self.lexicon, method, count, filter) if query.translations else []
            for query in queries
        ]
        results = iter(self.view.search([request for plan in plans for request in plan]))
        for query, plan in zip(queries, plans, strict=True):
            scores = candidates.merge(plan, list(islice(results, len(plan))), count)
            if method == Method.HYBRID:
                measured = self.parts(query, list(scores))
                scores = {
                    id: score
                    for ids, _, parts in measured
                    for id, score in zip(ids, profile.score(parts).tolist(), strict=True)
                }
            yield dict(sorted(scores.items(), key=lambda item: (-item[1], item[0])))

    def _grouped(
        self,
        query: Expansion,
        ranking: dict[str, float],
        top: int,
        method: Method,
        filter: Filter,
        profile: Profile,
        name: str,
    ) -> dict[str, float]:
        """The best document of each group. Looks deeper for as long as a few large groups fill the list."""
        groups: dict[str, str | None] = {}
        depth = top
        while True:
            documents = self.view.documents([id for id in ranking if id not in groups])
            groups.update((id, _group(document, name)) for id, document in documents.items())
            leaders: dict[str | tuple[str], str] = {}
            for id in ranking:
                leaders.setdefault(groups.get(id) or (id,), id)  # a document without the field stands alone
            if len(leaders) >= top or len(ranking) < depth or depth == MOST_HITS:
                return {id: ranking[id] for id in leaders.values()}
            depth = min(4 * max(depth, _RERANKED), MOST_HITS)
            (ranking,) = self._rankings([query], depth, method, filter, profile)

    def check(self, top: int, filter: Filter, group_by: str | None = None) -> None:
        if not 1 <= top <= MOST_HITS:
            raise ClsearchError(f"the number of hits must be from 1 to {MOST_HITS:,}, not {top}")
        for name in [*dict(filter.where), *([group_by] if group_by else [])]:
            if not self.view.has_field(name):
                raise ClsearchError(f"no document in the index has a field called {name!r}")


def _group(document: Document, name: str) -> str | None:
    return ", ".join(sorted(value for each, value in facets(document) if each == name)) or None
