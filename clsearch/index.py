"""The library's front door."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, tee
from pathlib import Path
from typing import Any

from clsearch import indexing
from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.filter import Filter
from clsearch.indexing import IndexReport
from clsearch.lexicon import Lexicon, load_encoder
from clsearch.lexicon.models import DEFAULT_MODEL, model_name
from clsearch.lexicon.space import Space
from clsearch.progress import Progress, silent
from clsearch.retrieval.grouping import group_of, leaders
from clsearch.retrieval.hits import Hit, Method
from clsearch.retrieval.ists import UNRELATED
from clsearch.retrieval.searcher import Memory, Searcher
from clsearch.retrieval.steering import Steering
from clsearch.retrieval.translation import Translator
from clsearch.stores import Location, Settings, View, lexicons, open_store
from clsearch.stores.protocol import MOST_HITS
from clsearch.text import Analysis

Ranking = Callable[[Searcher, Iterable[Analysis], int, Filter], Iterable[dict[str, float]]]
"""A method of one's own: for each query, the ids and scores of its best documents under a filter."""

_SAME_MODEL = 0.98  # cosine between two encoders' vectors for the same words


@dataclass(frozen=True)
class Info:
    store: str
    documents: int
    languages: Mapping[str, int]
    model: str
    default_language: str
    format: int
    engine: Mapping[str, Any]


class Index:
    """A collection of documents that can be searched across languages. One can serve many threads.

    `store` is a folder, a cluster's URL or a client of one, and `name` an index in it; left out, they come
    from CLSEARCH_STORE and CLSEARCH_INDEX.

    The first `add` makes the index, with `model` (LaBSE if none is named) and `default_language`,
    which is for texts whose words do not tell.
    """

    def __init__(
        self,
        store: Location = None,
        name: str | None = None,
        *,
        model: str | Path | None = None,
        default_language: str = "en",
        progress: Progress = silent,
    ) -> None:
        self.store = open_store(store, name)
        self.progress = progress
        self._model = model_name(model) if model else None
        self._default_language = default_language
        self._lock = threading.Lock()
        self._lexicon: Lexicon | None = None
        self._generation = ""
        self._edition: object = None
        self._memory: Memory | None = None

    def add(self, documents: Iterable[Document | Problem], *, replace: bool = False) -> IndexReport:
        """Add documents, or update them by id. Takes the stream that `read` gives, problems included.

        An id that another source holds with other content is refused, unless `replace` is true.
        """
        items, problems = iter(documents), list[Problem]()
        for item in items:
            if not isinstance(item, Problem):
                items = chain(problems, [item], items)
                break
            problems.append(item)
        else:
            if problems:  # a mistyped path must not leave an empty index behind
                return IndexReport(problems=problems)
        self.create()
        with self.store.writing() as writer:
            lexicon = self.lexicon(writer)
            if lexicons.is_unfinished(writer):
                indexing.rederive(writer, lexicon, None, self.progress)
                lexicons.finish_teaching(writer)
            return indexing.add(writer, lexicon, items, replace, self.progress)

    def create(self, default_model: str | None = None) -> None:
        """Make the index, empty, unless it is there."""
        if not self.store.exists():
            lexicon = Lexicon(self._model or default_model or DEFAULT_MODEL, progress=self.progress)
            settings = Settings(lexicon.model, lexicon.space.dimension, self._default_language)
            self.store.create(settings, {lexicons.SPACE: lexicon.space.to_bytes()})

    def delete(self, ids: Iterable[str]) -> list[str]:
        """Remove documents, and return the ids of those that were there."""
        with self.store.writing() as writer:
            found = list(writer.held([ids] if isinstance(ids, str) else list(ids)))
            if found:
                writer.delete(found)
            return found

    def get(self, id: str) -> Document:
        with self.store.reading() as view:
            if id not in (found := view.documents([id])):
                raise ClsearchError(f"the index at {self.store.location} has no document with the id {id!r}")
            return found[id]

    def export(self) -> Iterator[Document]:
        with self.store.reading() as view:
            yield from (document for document, _ in view.scan())

    def info(self) -> Info:
        with self.store.reading() as view:
            settings, statistics = view.settings, view.statistics
        languages = dict(sorted(statistics.languages.items(), key=lambda item: -item[1]))
        return Info(
            self.store.location,
            statistics.documents,
            languages,
            settings.model,
            settings.default_language,
            settings.format,
            self.store.describe(),
        )

    def search(
        self,
        query: str | Document,
        *,
        top: int = 10,
        method: Method | str | Ranking = Method.HYBRID,
        filter: Filter | None = None,
        group_by: str | None = None,
        min_score: float | None = None,
        steering: Steering | None = None,
    ) -> list[Hit]:
        """The documents most like a text, best first, each with its evidence.

        A stored document, such as one from `get`, is not its own hit. Unrelated documents are left out when
        there is a related one; `min_score` sets a floor for `Hit.score` in place of that rule.
        """
        with self.searcher() as searcher:
            document, analysis, filter = _prepared(searcher, query, filter, steering)
            (ranking,) = _rankings(searcher, [analysis], top, method, filter, group_by)
            hits = list(searcher.explain(document, analysis, ranking, filter))
        if group_by:
            hits = [replace(hit, group=group_of(hit.document, group_by)) for hit in hits]
        if min_score is not None or callable(method):
            return [hit for hit in hits if hit.score >= (min_score or 0)]
        return [hit for hit in hits if hit.ists >= UNRELATED] or hits

    def rank(
        self,
        queries: Iterable[Document],
        *,
        top: int = 10,
        method: Method | str | Ranking = Method.HYBRID,
        filter: Filter | None = None,
        group_by: str | None = None,
    ) -> Iterator[tuple[Document, dict[str, float]]]:
        """Each query with the ids and scores of its best documents. Far faster than `search` in a loop."""
        with self.searcher() as searcher:
            queries, again = tee(queries)
            rankings = _rankings(
                searcher, map(searcher.analyse, again), top, method, filter or Filter(), group_by
            )
            for done, (ranking, query) in enumerate(zip(rankings, queries, strict=True), 1):
                self.progress("Searching", done, None)
                yield query, ranking

    def requests(
        self,
        query: str | Document,
        *,
        top: int = 10,
        method: Method | str = Method.HYBRID,
        filter: Filter | None = None,
        steering: Steering | None = None,
    ) -> list[dict[str, Any]]:
        """The bodies that `search` would send to the engine; for a folder, those for Elasticsearch."""
        from clsearch.stores.cluster import requests_for

        if (method := Method.named(method)) == Method.ESA:
            raise ClsearchError("the requests of the method esa cannot be shown")
        with self.searcher() as searcher:
            _, analysis, filter = _prepared(searcher, query, filter, steering)
            (expansion,) = searcher.expand([analysis])
            return requests_for(self.store, searcher.requests(expansion, top, method, filter))

    def expansion(self, query: str | Document, lang: str, field: str = "text") -> dict[str, Any]:
        """A text's weighted words in one indexed language, as a query body for any engine's text field."""
        from clsearch.stores.cluster import plain_query

        with self.searcher() as searcher:
            _, analysis, _ = _prepared(searcher, query, None, None)
            if lang not in searcher.view.statistics.holders:
                raise ClsearchError(f"the index at {self.store.location} holds no words in {lang!r}")
            keywords = searcher.expand([analysis])[0].keywords()
            return plain_query(keywords.get(lang, {}), field)

    @contextmanager
    def searcher(self) -> Iterator[Searcher]:
        """The level below `search`, on one state of the index, for jobs built on it."""
        with self.store.reading() as view:
            lexicon, memory = self.lexicon(view), self._memory
            if memory is None or memory.generation != view.generation:
                memory = self._memory = Memory(view.generation, Translator(lexicon))
            yield Searcher(view, lexicon, memory)

    def lexicon(self, view: View) -> Lexicon:
        """The lexicon of an open index."""
        with self._lock:
            if self._lexicon is None or self._generation != view.generation:
                edition = view.settings.model, view.blob(lexicons.SPACE) or b"", view.blob(lexicons.EDITION)
                if self._lexicon is None or self._edition != edition:
                    space = Space.from_bytes(edition[1])
                    model = self._checked_model(view.settings.model, space)
                    self._lexicon = Lexicon(model, space, self.progress, *lexicons.load_teaching(view))
                self._generation, self._edition = view.generation, edition
            return self._lexicon

    def _checked_model(self, recorded: str, space: Space) -> str:
        """The model to run. A folder may stand in for the recorded model if it gives the same vectors."""
        model = self._model or recorded
        if Path(model).is_absolute() or (model != recorded and Path(recorded).is_absolute()):
            probe = load_encoder(model, self.progress).encode(Space.PROBE)
            same = probe.shape == space.probe.shape and (probe * space.probe).sum(axis=1).min() > _SAME_MODEL
        else:
            same = model == recorded
        if not same:
            raise ClsearchError(
                f"the index at {self.store.location} was built with the model {recorded}, not with "
                f"{model}; leave out --model, or move the index to it with `clsearch reindex --model`"
            )
        return model


def _prepared(
    searcher: Searcher, query: str | Document, filter: Filter | None, steering: Steering | None
) -> tuple[Document, Analysis, Filter]:
    document, filter = Document("", query) if isinstance(query, str) else query, filter or Filter()
    stored = searcher.view.documents([document.id]).get(document.id) if document.id else None
    if stored and (stored.source == document.source or stored.text == document.text):
        filter = filter.without([document.id])
    return (steering or Steering()).apply(searcher, document, filter)


def _rankings(
    searcher: Searcher,
    analyses: Iterable[Analysis],
    top: int,
    method: str | Ranking,
    filter: Filter,
    group_by: str | None,
) -> Iterable[dict[str, float]]:
    def rank(analyses: Iterable[Analysis], count: int) -> Iterable[dict[str, float]]:
        if callable(method):
            return method(searcher, analyses, count, filter)
        return searcher.rank(analyses, count, Method.named(method), filter)

    def grouped(analysis: Analysis, field: str) -> dict[str, float]:
        return leaders(
            searcher.view, lambda count: next(iter(rank([analysis], count))), field, top, MOST_HITS
        )

    searcher.check(top, filter, group_by)
    return (grouped(analysis, group_by) for analysis in analyses) if group_by else rank(analyses, top)
