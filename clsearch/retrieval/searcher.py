"""Search one state of an index: expand, fetch candidates, rerank by ISTS, explain."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from clsearch.arrays import Floats
from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.filter import Filter
from clsearch.lexicon import Lexicon, Terms
from clsearch.retrieval import candidates
from clsearch.retrieval.evidence import explain
from clsearch.retrieval.expansion import Expansion
from clsearch.retrieval.hits import Hit, Method
from clsearch.retrieval.ists import DOCUMENTS, Profile, measure
from clsearch.retrieval.links import Links, Texts
from clsearch.retrieval.rarity import rarity, rates
from clsearch.retrieval.translation import Translator
from clsearch.stores import Query, View
from clsearch.stores.protocol import MOST_HITS
from clsearch.text import Analysis

if TYPE_CHECKING:
    from clsearch.retrieval.esa import Interpreter

_RERANKED = 25  # candidates, at least
_QUERIES_AT_ONCE = 50
_BATCHES_AHEAD = 3
_CANDIDATES_AT_ONCE = 200
_FETCHED_AT_ONCE = 4_000
_REMEMBERED_TOKENS = 5_000_000  # about 200 MB of analyses


@dataclass
class Memory:
    """What searches of one generation of an index share."""

    generation: str
    translator: Translator
    analyses: dict[str, Analysis] = field(default_factory=dict)
    tokens: int = 0
    interpreter: "Interpreter | None" = None


@dataclass(frozen=True)
class Searcher:
    view: View
    lexicon: Lexicon
    memory: Memory

    def analyse(self, query: Document) -> Analysis:
        return self.lexicon.analyse(query, self.view.settings.default_language)

    def expand(self, analyses: Sequence[Analysis], described: Terms | None = None) -> list[Expansion]:
        """Many at once cost far less than one by one. `described` may hold terms that the index lacks."""
        terms = (term for analysis in analyses for term in analysis.terms)
        translations = self.memory.translator.translate(terms, self.view, described)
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
        profile: Profile = DOCUMENTS,
    ) -> Iterator[dict[str, float]]:
        """For each query, the ids and scores of its best documents, best first."""
        self.check(top, filter)
        if method == Method.ESA:
            scored = (self._by_concepts(analysis, top, filter) for analysis in analyses)
        else:
            batches = self._expanded(iter(analyses))
            scored = (
                each for batch in batches for each in self._by_terms(batch, top, method, filter, profile)
            )
        for scores in scored:
            # Rounded, so that copies of a text tie, whatever the order of the sums behind their scores.
            rounded = ((id, round(score, 6)) for id, score in scores.items())
            yield dict(sorted(rounded, key=lambda item: (-item[1], item[0]))[:top])

    def requests(
        self, query: Expansion, top: int, method: Method, filter: Filter, profile: Profile = DOCUMENTS
    ) -> list[Query]:
        """What the first stage asks the store."""
        if not query.translations:
            return []
        return candidates.requests(
            query, self.lexicon, method, _depth(top, method), filter, "phrases" in profile.weights
        )

    def explain(
        self, query: Document, analysis: Analysis, ranking: dict[str, float], filter: Filter
    ) -> Iterator[Hit]:
        documents = self.view.documents(ranking)
        for ids, links, parts in self.parts(
            self.expand([analysis])[0], [id for id in ranking if id in documents]
        ):
            for place, (id, ists) in enumerate(zip(ids, DOCUMENTS.score(parts).tolist(), strict=True)):
                yield Hit(
                    documents[id],
                    score=ranking[id],
                    lang=links.candidates.analyses[place].lang,
                    ists=ists,
                    parts={name: float(parts[name][place]) for name in DOCUMENTS.weights if name in parts},
                    evidence=explain(links, place, query, documents[id]),
                    date_uncertain=filter.is_uncertain(documents[id]),
                )

    def check(self, top: int, filter: Filter, group_by: str | None = None) -> None:
        if not 1 <= top <= MOST_HITS:
            raise ClsearchError(f"the number of hits must be from 1 to {MOST_HITS:,}, not {top}")
        for name in [*dict(filter.where), *([group_by] if group_by else [])]:
            if not self.view.has_field(name):
                spellings = name.lower(), name.capitalize(), name.upper()
                hint = next((f"; there is {each!r}" for each in spellings if self.view.has_field(each)), "")
                raise ClsearchError(f"no document in the index has a field called {name!r}{hint}")

    def _expanded(self, analyses: Iterator[Analysis]) -> Iterator[list[Expansion]]:
        """In batches. The encoder works on the new words of later ones while this one is searched."""
        waiting: deque[tuple[list[Analysis], Future[Terms]]] = deque()
        with ThreadPoolExecutor(1) as background:
            while (batch := list(islice(analyses, _QUERIES_AT_ONCE))) or waiting:
                if batch:
                    asked = {term for earlier, _ in waiting for each in earlier for term in each.terms}
                    terms = sorted({term for each in batch for term in each.terms} - asked)
                    unknown = self.memory.translator.unknown(terms, self.view)
                    waiting.append((batch, background.submit(self.lexicon.describe, unknown, synsets=False)))
                if not batch or len(waiting) > _BATCHES_AHEAD:
                    ready, described = waiting.popleft()
                    yield self.expand(ready, described.result())

    def _by_terms(
        self, queries: Sequence[Expansion], top: int, method: Method, filter: Filter, profile: Profile
    ) -> Iterator[dict[str, float]]:
        plans = [self.requests(query, top, method, filter, profile) for query in queries]
        results = iter(self.view.search([request for plan in plans for request in plan]))
        found = [candidates.merge(plan, list(islice(results, len(plan))), top) for plan in plans]
        if method != Method.HYBRID:
            yield from found
            return
        wanted = list({id: None for scores in found for id in scores})
        self.analyses(wanted[:_FETCHED_AT_ONCE])  # in one round trip
        for query, scores in zip(queries, found, strict=True):
            yield {
                id: score
                for ids, _, parts in self.parts(query, list(scores))
                for id, score in zip(ids, profile.score(parts).tolist(), strict=True)
            }

    def _by_concepts(self, query: Analysis, top: int, filter: Filter) -> dict[str, float]:
        from clsearch.retrieval.esa import BLOB, Interpreter

        if self.memory.interpreter is None:
            self.memory.interpreter = Interpreter(self.view.blob(BLOB))
        interpreter = self.memory.interpreter
        concepts = interpreter.interpret_query(query)
        results = self.view.search(interpreter.requests(concepts, top, filter))
        return interpreter.scores(
            concepts, self.analyses([match.id for matches in results for match in matches])
        )


def _depth(top: int, method: Method) -> int:
    return max(top, _RERANKED) if method == Method.HYBRID else top
