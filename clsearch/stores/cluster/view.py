"""Reading from a cluster."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clsearch.document import Document
from clsearch.lexicon import Terms
from clsearch.lexicon.vectors import Vectors
from clsearch.stores.cluster import records
from clsearch.stores.cluster.blobs import Blobs
from clsearch.stores.cluster.builds import Build
from clsearch.stores.cluster.census import Census, Head
from clsearch.stores.cluster.connection import Connection, Json
from clsearch.stores.cluster.queries import columns, matches, request
from clsearch.stores.cluster.records import ANALYSED, DOCUMENT_FIELDS, document_key
from clsearch.stores.cluster.vocabulary import Vocabulary
from clsearch.stores.protocol import Held, Match, Query, Settings, Statistics, VectorQuery
from clsearch.text import Analysis

_AT_ONCE = 500  # documents


@dataclass(frozen=True)
class Snapshot:
    """What one generation keeps in memory, shared by all its readers."""

    head: Head
    vocabulary: Vocabulary

    @classmethod
    def of(cls, connection: Connection, build: Build, head: Head) -> "Snapshot":
        return cls(head, Vocabulary(connection, build, head.settings.dimension))


class ClusterView:
    """Its statistics are those of one generation. Documents that are written meanwhile may show already."""

    def __init__(self, connection: Connection, build: Build, snapshot: Snapshot) -> None:
        self._connection, self._build, self._snapshot = connection, build, snapshot
        self._blobs = Blobs(connection, build.lexicon)

    @property
    def settings(self) -> Settings:
        return self._snapshot.head.settings

    @property
    def statistics(self) -> Statistics:
        return self._snapshot.head.statistics

    @property
    def generation(self) -> str:
        return self._snapshot.head.generation

    def terms(self, ids: NDArray[np.int64]) -> Terms:
        return self._snapshot.vocabulary.select(ids)

    def vocabulary(self) -> Terms:
        return self._snapshot.vocabulary.whole()

    def nearest_terms(self, vectors: Vectors, lang: str, count: int) -> tuple[Terms, NDArray[np.intp]]:
        return self._snapshot.vocabulary.nearest(vectors, lang, count)

    def search(self, queries: Sequence[Query]) -> list[list[Match]]:
        asked = [not isinstance(query, VectorQuery) or query.vector.any() for query in queries]
        engine = self._connection.server.engine
        bodies = [request(query, engine) for query, ask in zip(queries, asked, strict=True) if ask]
        answers = iter(self._connection.search_many(self._build.documents, bodies))
        return [
            matches(query, next(answers)) if ask else [] for query, ask in zip(queries, asked, strict=True)
        ]

    def held(self, ids: Collection[str]) -> dict[str, Held]:
        return {id: Held(*rest) for id, *rest in self._columns(ids, "clsearch.digest", "clsearch.source")}

    def documents(self, ids: Collection[str]) -> dict[str, Document]:
        found = (records.to_document(hit["_source"]) for hit in self._find(ids, {"_source": DOCUMENT_FIELDS}))
        return {document.id: document for document in found}

    def analyses(self, ids: Collection[str]) -> dict[str, Analysis]:
        """Leaves out a document whose terms have gone since it was fetched, because it has gone too."""
        found = {id: records.to_analysis(packed) for id, packed in self._columns(ids, "clsearch.analysis")}
        if not found:
            return {}
        gone = self._snapshot.vocabulary.lacks(np.concatenate([each.ids for each in found.values()]))
        return {id: each for id, each in found.items() if not (len(gone) and np.isin(each.ids, gone).any())}

    def scan(self) -> Iterator[tuple[Document, Analysis]]:
        body = {"query": ANALYSED, "size": _AT_ONCE // 2, "_source": [*DOCUMENT_FIELDS, "clsearch.analysis"]}
        for page in self._connection.pages(self._build.documents, body, "id"):
            for record in (hit["_source"] for hit in page):
                yield records.to_document(record), records.to_analysis(record["clsearch"]["analysis"])

    def has_field(self, name: str) -> bool:
        body = {"query": {"prefix": {"facets": records.facet(name, "")}}, "size": 1, **columns("id")}
        return bool(self._connection.search(self._build.documents, body)["hits"]["hits"])

    def known_values(self, name: str, values: Collection[str]) -> set[str]:
        wanted = {records.facet(name, value): value for value in values}
        return {wanted[each] for each in Census(self._connection, self._build).count(wanted, "facets")}

    def derived(self, ids: Collection[str]) -> dict[str, dict[str, Any]]:
        found = (hit["_source"] for hit in self._find(ids, {"_source": ["id", "clsearch.derived"]}))
        return {record["id"]: records.derived_of(record) for record in found}

    def blob(self, name: str) -> bytes | None:
        return self._blobs.get(name)

    def blob_names(self) -> list[str]:
        return self._blobs.names()

    def pending(self) -> Iterator[Json]:
        """The engine's hits for the documents that other programs wrote, and that are not analysed yet."""
        self._connection.refresh(self._build.documents)
        body = {"query": {"bool": {"must_not": ANALYSED}}, "seq_no_primary_term": True}
        return self._connection.scroll(self._build.documents, body)

    def _columns(self, ids: Collection[str], *names: str) -> Iterator[list[Any]]:
        for hit in self._find(ids, columns("id", *names)):
            yield [hit["fields"][name][0] for name in ("id", *names)]

    def _find(self, ids: Collection[str], wanted: Json) -> Iterator[Json]:
        keys = list(map(document_key, ids))
        for start in range(0, len(keys), _AT_ONCE):
            query = {"bool": {"filter": [{"ids": {"values": keys[start : start + _AT_ONCE]}}, ANALYSED]}}
            answer = self._connection.search(
                self._build.documents, {"query": query, "size": _AT_ONCE, **wanted}
            )
            yield from answer["hits"]["hits"]
