"""The terms of an index, with their vectors: a row for each in the lexicon's index, and a copy in memory."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from clsearch.lexicon import Terms
from clsearch.lexicon.vectors import Vectors, nearest, pack, unit
from clsearch.stores.cluster import queries
from clsearch.stores.cluster.builds import Build
from clsearch.stores.cluster.census import Census, Counts
from clsearch.stores.cluster.connection import Connection, Json, action
from clsearch.stores.cluster.records import from_base64

FETCHED_WHOLE = 50_000
"""Up to this many terms, about 50 MB, are searched exactly in memory. Beyond it the engine's kNN does it."""

_REMEMBERED = 200_000  # rows; about 200 MB
_AT_ONCE = 5_000


class Vocabulary:
    """Good for one generation, and shared by its readers."""

    def __init__(self, connection: Connection, build: Build, dimension: int) -> None:
        self._connection, self._build, self._dimension = connection, build, dimension
        self._rows: dict[int, bytes] = {}
        self._whole: Terms | None = None
        self._by_language: dict[str, tuple[NDArray[np.intp], Vectors]] = {}

    def whole(self) -> Terms:
        if self._whole is None:
            self._whole = self._table(dict(self._scan()))
        return self._whole

    def names(self) -> Iterator[str]:
        """Every term, without holding the vectors."""
        return (json.loads(row[self._dimension :])[0] for _, row in self._scan())

    def select(self, ids: NDArray[np.int64]) -> Terms:
        whole = self._whole or self._table({})
        rest = self._remembered(ids[~whole.holds(ids)].tolist())
        return Terms.union([whole.select(ids), self._table(rest)]) if rest else whole.select(ids)

    def lacks(self, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        """Those that have no row. The others will be at hand for `select`."""
        if self._whole is not None:
            ids = ids[~self._whole.holds(ids)]
        return np.setdiff1d(ids, np.fromiter(self._remembered(np.unique(ids).tolist()), np.int64))

    def nearest(self, vectors: Vectors, lang: str, count: int) -> tuple[Terms, NDArray[np.intp]]:
        if len(self._counts.ids) > FETCHED_WHOLE:
            return self._nearest_in_engine(vectors, lang, count)
        whole = self.whole()
        if lang not in self._by_language:
            rows = np.flatnonzero((whole.languages == lang) & (self._counts.of(whole.ids) > 0))
            self._by_language[lang] = rows, whole.vectors[rows]
        rows, candidates = self._by_language[lang]
        return whole, rows[nearest(vectors, candidates, count)[0]]

    def stored(self, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Which have a row now, whatever is remembered."""
        hits = self._find(ids.tolist(), "term_id")
        return np.isin(ids, np.fromiter((hit["fields"]["term_id"][0] for hit in hits), np.int64))

    def write(self, terms: Terms, verb: str = "create") -> None:
        """With "create", a row that another writer has made stays; with "index", it is replaced."""
        self._connection.write(self._build.lexicon, _actions(terms, verb), refresh=True)

    def remove(self, ids: NDArray[np.int64]) -> None:
        steps = (action("delete", _key(id)) for id in ids.tolist())
        self._connection.write(self._build.lexicon, steps, refresh=True)

    @cached_property
    def _counts(self) -> Counts:
        return Census(self._connection, self._build).counts()

    def _nearest_in_engine(self, vectors: Vectors, lang: str, count: int) -> tuple[Terms, NDArray[np.intp]]:
        # The engines refuse a zero vector, and any terms are as near to it as any others.
        asked = np.where(vectors.any(axis=1, keepdims=True), vectors, np.float32(1))
        engine, language = self._connection.server.engine, [{"term": {"lang": lang}}]
        wanted = {"size": count, **queries.columns("term_id")}
        bodies = [wanted | queries.nearest(vector, count, language, engine) for vector in asked]
        found = [
            [hit["fields"]["term_id"][0] for hit in answer["hits"]["hits"]]
            for answer in self._connection.search_many(self._build.lexicon, bodies)
        ]
        rows = self._remembered({id for ids in found for id in ids})
        found = [[id for id in ids if id in rows] for ids in found]
        width = min(map(len, found), default=0)
        table = self._table(rows)
        return table, table.rows(
            np.array([ids[:width] for ids in found], np.int64).reshape(len(found), width)
        )

    def _remembered(self, ids: Iterable[int]) -> dict[int, bytes]:
        known, wanted = self._rows, list(ids)
        known.update(_rows_in(self._find([id for id in wanted if id not in known], "term_id", "row")))
        if len(known) > _REMEMBERED:
            self._rows = {}
        return {id: known[id] for id in wanted if id in known}

    def _scan(self) -> Iterator[tuple[int, bytes]]:
        body = {"query": {"term": {"kind": "term"}}, "size": _AT_ONCE, **queries.columns("term_id", "row")}
        for page in self._connection.pages(self._build.lexicon, body, "term_id"):
            yield from _rows_in(page)

    def _find(self, ids: Sequence[int], *fields: str) -> Iterator[Json]:
        for start in range(0, len(ids), _AT_ONCE):
            body = {"query": {"terms": {"term_id": ids[start : start + _AT_ONCE]}}, "size": _AT_ONCE}
            answer = self._connection.search(self._build.lexicon, body | queries.columns(*fields))
            yield from answer["hits"]["hits"]

    def _table(self, rows: dict[int, bytes]) -> Terms:
        size, ids = self._dimension, np.fromiter(rows, np.int64)
        vectors = unit(
            np.frombuffer(b"".join(row[:size] for row in rows.values()), np.int8).reshape(-1, size)
        )
        facts = json.loads(b"[%b]" % b",".join(row[size:] for row in rows.values()))
        terms, synsets, zipf = list(zip(*facts, strict=True)) or [()] * 3
        # A row that is not counted yet belongs to a document that is being written.
        frequencies = self._counts.of(ids).clip(1).tolist() if rows else []
        return Terms.of(ids, terms, synsets, vectors, zipf, frequencies)


def _key(id: int) -> str:
    return f"term:{id}"


def _rows_in(hits: Iterable[Json]) -> Iterator[tuple[int, bytes]]:
    return ((hit["fields"]["term_id"][0], from_base64(hit["fields"]["row"][0])) for hit in hits)


def _actions(terms: Terms, verb: str) -> Iterator[bytes]:
    """A row is the packed vector, and then the term, its synset and its Zipf value as JSON."""
    facts = zip(terms.terms, terms.synsets, terms.zipf.tolist(), strict=True)
    rows = zip(terms.ids.tolist(), terms.languages.tolist(), pack(terms.vectors), facts, strict=True)
    for id, lang, packed, each in rows:
        row = b64encode(packed.tobytes() + json.dumps(each, ensure_ascii=False).encode()).decode()
        vector = {"vector": packed} if packed.any() else {}
        yield action(verb, _key(id), {"kind": "term", "term_id": id, "lang": lang, "row": row, **vector})
