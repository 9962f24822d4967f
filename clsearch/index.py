"""The library's front door."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import tee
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
from clsearch.retrieval.hits import Hit, Method
from clsearch.retrieval.ists import UNRELATED
from clsearch.retrieval.searcher import Memory, Searcher
from clsearch.retrieval.translation import Translator
from clsearch.stores import Settings, View, open_store

_SPACE = "space"  # the blob that holds it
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

    `store` is a folder and `name` an index in it; left out, they come from CLSEARCH_STORE and CLSEARCH_INDEX.
    The first `add` makes the index, with `model` (LaBSE if none is named) and `default_language`, which is for
    texts whose words do not tell.
    """

    def __init__(
        self,
        store: str | Path | None = None,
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
        self._lexicon: tuple[str, Lexicon] | None = None
        self._memory: Memory | None = None

    def add(self, documents: Iterable[Document | Problem], *, replace: bool = False) -> IndexReport:
        """Add documents, or update them by id. Takes the stream that `read` gives, problems included.

        An id that another source holds with other content is refused, unless `replace` is true.
        """
        if not self.store.exists():
            lexicon = Lexicon(self._model or DEFAULT_MODEL, progress=self.progress)
            settings = Settings(lexicon.model, lexicon.space.dimension, self._default_language)
            self.store.create(settings, {_SPACE: lexicon.space.to_bytes()})
        with self.store.writing() as writer:
            return indexing.add(writer, self.lexicon(writer), documents, replace, self.progress)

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
        method: Method | str = Method.HYBRID,
        filter: Filter | None = None,
        group_by: str | None = None,
        min_score: float | None = None,
    ) -> list[Hit]:
        """The documents most like a text, best first, each with its evidence.

        A stored document, such as one from `get`, is not its own hit. Unrelated documents are left out when
        there is a related one; `min_score` sets a floor for `Hit.score` in place of that rule.
        """
        document = Document("", query) if isinstance(query, str) else query
        filter = filter or Filter()
        with self.searcher() as searcher:
            stored = searcher.view.documents([document.id]).get(document.id) if document.id else None
            if stored and (stored.source == document.source or stored.text == document.text):
                filter = filter.without([document.id])
            hits = searcher.search(document, top, Method.named(method), filter, group_by)
        if min_score is not None:
            return [hit for hit in hits if hit.score >= min_score]
        return [hit for hit in hits if hit.ists >= UNRELATED] or hits

    def rank(
        self,
        queries: Iterable[Document],
        *,
        top: int = 10,
        method: Method | str = Method.HYBRID,
        filter: Filter | None = None,
        group_by: str | None = None,
    ) -> Iterator[tuple[Document, dict[str, float]]]:
        """Each query with the ids and scores of its best documents. Far faster than `search` in a loop."""
        with self.searcher() as searcher:
            queries, again = tee(queries)
            rankings = searcher.rank(
                map(searcher.analyse, again), top, Method.named(method), filter or Filter(), group_by
            )
            for done, (ranking, query) in enumerate(zip(rankings, queries, strict=True), 1):
                self.progress("Searching", done, None)
                yield query, ranking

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
            if self._lexicon is None or self._lexicon[0] != view.generation:
                space = Space.from_bytes(view.blob(_SPACE) or b"")
                model = self._checked_model(view.settings.model, space)
                self._lexicon = view.generation, Lexicon(model, space, self.progress)
            return self._lexicon[1]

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
                f"the index at {self.store.location} was built with the model {recorded}, and {model} is another; "
                "leave out --model, or move the index to the new model with `clsearch reindex --model`"
            )
        return model
