"""The terms of an index, with their vectors: a row for each in the lexicon's index, and a copy in memory."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from clsearch.lexicon import Terms
from clsearch.lexicon.vectors import Vectors, pack, unit
from clsearch.stores.cluster import queries
from clsearch.stores.cluster.builds import Build
from clsearch.stores.cluster.census import Census, Counts
from clsearch.stores.cluster.connection import Connection, Json, action
from clsearch.stores.cluster.records import from_base64
from clsearch.stores.neighbours import Neighbours

FETCHED_WHOLE = 50_000
"""Up to this many terms, about 50 MB, are searched in memory from the start."""

ROWS_A_SEARCH = 100
"""So many rows are fetched in the time of one kNN search by the engine."""

_MOST_HELD = 2_000_000  # packed vectors; about 900 MB
_REMEMBERED = 200_000  # rows; about 200 MB
_AT_ONCE = 5_000


class Vocabulary:
    """Good for one generation, and shared by its readers."""

    def __init__(self, connection: Connection, build: Build, dimension: int) -> None:
        self._connection, self._build, self._dimension = connection, build, dimension
        self._rows: dict[int, bytes] = {}
        self._whole: Terms | None = None
        self._by_language: dict[str, tuple[NDArray[np.int64], Neighbours]] = {}
        self._searches = 0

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
        """The engine answers until that has cost as much as fetching every vector would."""
        self._searches += len(vectors)
        if len(self._counts.ids) > max(FETCHED_WHOLE, min(ROWS_A_SEARCH * self._searches, _MOST_HELD)):
            found = self._nearest_in_engine(vectors, lang, count)
        else:
            if lang not in self._by_language:
                self._by_language[lang] = self._language(lang)
            ids, neighbours = self._by_language[lang]
            found = ids[neighbours.nearest(vectors, count)].tolist()
        table = self.select(np.unique(np.fromiter(chain.from_iterable(found), np.int64)))
        held = set(table.ids.tolist())  # a term may have gone meanwhile
        found = [[id for id in each if id in held] for each in found]
        width = min(map(len, found), default=0)
        return table, table.rows(
            np.array([each[:width] for each in found], np.int64).reshape(len(found), width)
        )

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

    def _language(self, lang: str) -> tuple[NDArray[np.int64], Neighbours]:
        if len(self._counts.ids) <= _REMEMBERED:
            whole = self.whole()
            ids, packed = whole.ids[whole.languages == lang], pack(whole.vectors[whole.languages == lang])
        else:
            rows = {id: row[: self._dimension] for id, row in self._scan({"lang": lang})}
            ids, packed = np.fromiter(rows, np.int64), self._packed(rows.values())
        counted = self._counts.of(ids) > 0
        return ids[counted], Neighbours(packed[counted])

    def _nearest_in_engine(self, vectors: Vectors, lang: str, count: int) -> list[list[int]]:
        # The engines refuse a zero vector, and any terms are as near to it as any others.
        asked = np.where(vectors.any(axis=1, keepdims=True), vectors, np.float32(1))
        engine, language = self._connection.server.engine, [{"term": {"lang": lang}}]
        wanted = {"size": count, **queries.columns("term_id")}
        bodies = [wanted | queries.nearest(vector, count, language, engine) for vector in asked]
        return [
            [hit["fields"]["term_id"][0] for hit in answer["hits"]["hits"]]
            for answer in self._connection.search_many(self._build.lexicon, bodies)
        ]

    def _remembered(self, ids: Iterable[int]) -> dict[int, bytes]:
        known, wanted = self._rows, list(ids)
        known.update(_rows_in(self._find([id for id in wanted if id not in known], "term_id", "row")))
        if len(known) > _REMEMBERED:
            self._rows = {}
        return {id: known[id] for id in wanted if id in known}

    def _scan(self, having: Json | None = None) -> Iterator[tuple[int, bytes]]:
        query = {"term": having or {"kind": "term"}}
        body = {"query": query, "size": _AT_ONCE, **queries.columns("term_id", "row")}
        for page in self._connection.pages(self._build.lexicon, body, "term_id"):
            yield from _rows_in(page)

    def _find(self, ids: Sequence[int], *fields: str) -> Iterator[Json]:
        for start in range(0, len(ids), _AT_ONCE):
            body = {"query": {"terms": {"term_id": ids[start : start + _AT_ONCE]}}, "size": _AT_ONCE}
            answer = self._connection.search(self._build.lexicon, body | queries.columns(*fields))
            yield from answer["hits"]["hits"]

    def _packed(self, vectors: Iterable[bytes]) -> NDArray[np.int8]:
        return np.frombuffer(b"".join(vectors), np.int8).reshape(-1, self._dimension)

    def _table(self, rows: dict[int, bytes]) -> Terms:
        size, ids = self._dimension, np.fromiter(rows, np.int64)
        vectors = unit(self._packed(row[:size] for row in rows.values()))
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
