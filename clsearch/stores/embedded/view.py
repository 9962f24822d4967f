"""Reading from the embedded store."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clsearch.document import Document
from clsearch.filter import Filter
from clsearch.lexicon import Terms
from clsearch.lexicon.vectors import Vectors, largest, unit
from clsearch.stores.embedded.catalogue import AMONG, read_state, several
from clsearch.stores.embedded.segment import Segment, Units
from clsearch.stores.entry import load_document
from clsearch.stores.neighbours import Neighbours
from clsearch.stores.protocol import Held, Match, Query, Settings, Statistics, TermQuery
from clsearch.text import Analysis, term_ids

_JOINED = "documents JOIN bodies USING (number)"
_TERMS = "SELECT id, term, synset, vector, zipf, frequency FROM terms"
_FILTERS_KEPT = 16
_TERMS_KEPT = 150_000  # a vocabulary of this size takes 250 MB in memory

_Found = tuple[float, int, int | None]
"""A document's score, number and best passage."""


class Snapshot:
    """What one generation keeps in memory, shared by all its readers."""

    def __init__(
        self, database: sqlite3.Connection, folder: Path, generation: str, last: "Snapshot | None"
    ) -> None:
        self.generation = generation
        names = [name for (name,) in database.execute("SELECT name FROM segments ORDER BY rowid")]
        loaded = last.segments if last else {}
        self.segments: dict[str, Segment] = {
            name: loaded.get(name) or Segment.load(folder / "segments" / name) for name in names
        }
        self.deleted = _column(database.execute("SELECT number FROM deleted"))
        self.vocabulary: Terms | None = None
        self.terms_fetched = 0
        self.by_language: dict[str, tuple[NDArray[np.int64], Neighbours]] = {}
        self.passing: dict[Filter, NDArray[np.bool_]] = {}


class EmbeddedView:
    def __init__(self, database: sqlite3.Connection, folder: Path, last: Snapshot | None) -> None:
        self._database, self._folder = database, folder
        self._refresh(last)

    def _refresh(self, last: Snapshot | None, force: bool = False) -> None:
        state = read_state(self._database)
        self.settings = Settings(**state["settings"])
        self.statistics = Statistics(**state["statistics"])
        self.generation: str = state["generation"]
        if force or last is None or last.generation != self.generation:
            last = Snapshot(self._database, self._folder, self.generation, last)
        self.snapshot = last

    def terms(self, ids: NDArray[np.int64]) -> Terms:
        snapshot = self.snapshot
        snapshot.terms_fetched += len(ids)
        size = sum(len(each) for each, _ in list(snapshot.by_language.values()))
        # Once searches have fetched as many terms as there are, holding them all is the cheaper way.
        if snapshot.vocabulary is not None or 0 < size < min(snapshot.terms_fetched, _TERMS_KEPT):
            return self.vocabulary().select(ids)
        return self._terms(self._database.execute(f"{_TERMS} WHERE id {AMONG}", [several(ids.tolist())]))

    def vocabulary(self) -> Terms:
        if self.snapshot.vocabulary is None:
            self.snapshot.vocabulary = self._terms(self._database.execute(f"{_TERMS} ORDER BY id"))
        return self.snapshot.vocabulary

    def nearest_terms(self, vectors: Vectors, lang: str, count: int) -> tuple[Terms, NDArray[np.intp]]:
        by_language = self.snapshot.by_language
        if lang not in by_language:
            by_language[lang] = self._language(lang)
        ids, neighbours = by_language[lang]
        found = ids[neighbours.nearest(vectors, count)]
        terms = self.terms(np.unique(found))
        return terms, terms.rows(found)

    def search(self, queries: Sequence[Query]) -> list[list[Match]]:
        found = [
            _matches(query, self.snapshot.segments.values(), self._passing(query.filter)) for query in queries
        ]
        numbers = several({number for matches in found for _, number, _ in matches})
        ids = dict(
            self._database.execute(f"SELECT number, id FROM documents WHERE number {AMONG}", [numbers])
        )
        return [
            [Match(ids[number], score, passage) for score, number, passage in matches] for matches in found
        ]

    def held(self, ids: Collection[str]) -> dict[str, Held]:
        return {id: Held(*rest) for id, *rest in self._select("digest, source", "documents", ids)}

    def documents(self, ids: Collection[str]) -> dict[str, Document]:
        return {row[0]: load_document(*row) for row in self._select("source, fields, text", _JOINED, ids)}

    def analyses(self, ids: Collection[str]) -> dict[str, Analysis]:
        return {id: Analysis.from_bytes(packed) for id, packed in self._select("analysis", _JOINED, ids)}

    def scan(self) -> Iterator[tuple[Document, Analysis]]:
        rows = self._database.execute(
            f"SELECT analysis, id, source, fields, text FROM {_JOINED} ORDER BY number"
        )
        for packed, *row in rows:
            yield load_document(*row), Analysis.from_bytes(packed)

    def has_field(self, name: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM facets WHERE field = ? LIMIT 1", [name]).fetchone())

    def known_values(self, name: str, values: Collection[str]) -> set[str]:
        statement = f"SELECT value FROM facets WHERE field = ? AND value {AMONG}"
        return {value for (value,) in self._database.execute(statement, [name, several(values)])}

    def derived(self, ids: Collection[str]) -> dict[str, dict[str, Any]]:
        return {id: json.loads(values) for id, values in self._select("derived", "documents", ids)}

    def blob(self, name: str) -> bytes | None:
        row = self._database.execute("SELECT content FROM blobs WHERE name = ?", [name]).fetchone()
        return bytes(row[0]) if row else None

    def blob_names(self) -> list[str]:
        return [name for (name,) in self._database.execute("SELECT name FROM blobs ORDER BY name")]

    def _select(self, columns: str, tables: str, ids: Iterable[str]) -> sqlite3.Cursor:
        return self._database.execute(f"SELECT id, {columns} FROM {tables} WHERE id {AMONG}", [several(ids)])

    def _terms(self, rows: sqlite3.Cursor) -> Terms:
        ids, terms, synsets, packed, zipf, frequencies = list(zip(*rows, strict=True)) or [()] * 6
        return Terms.of(ids, terms, synsets, unit(self._rows(b"".join(packed))), zipf, frequencies)

    def _language(self, lang: str) -> tuple[NDArray[np.int64], Neighbours]:
        ids, packed = [], bytearray()
        statement = "SELECT id, vector FROM terms WHERE term > ? || ':' AND term < ? || ';' ORDER BY id"
        for id, vector in self._database.execute(statement, [lang, lang]):
            ids.append(id)
            packed += vector
        return np.array(ids, np.int64), Neighbours(self._rows(packed))

    def _rows(self, packed: bytes | bytearray) -> NDArray[np.int8]:
        return np.frombuffer(packed, np.int8).reshape(-1, self.settings.dimension)

    def _passing(self, filter: Filter) -> NDArray[np.bool_]:
        """A mask by document number."""
        if filter.exclude or filter.terms:  # these change with every query, so they are not kept
            mask = self._passing(Filter(filter.languages, filter.before, dict(filter.where))).copy()
            for group in filter.terms:
                for segment in self.snapshot.segments.values():
                    scores = segment.documents.term_scores(term_ids(group), np.ones(len(group), np.float32))
                    mask[segment.documents.owners[scores == 0]] = False
            mask[[number for _, number in self._select("number", "documents", filter.exclude)]] = False
            return mask
        kept = self.snapshot.passing
        if (known := kept.get(filter)) is not None:
            return known
        (last,) = self._database.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").fetchone()
        mask = np.ones(last + 1, bool)
        mask[self.snapshot.deleted] = False
        for condition in _conditions(filter):
            met = np.zeros_like(mask)
            for statement, parameters in condition:
                met[_column(self._database.execute(statement, parameters))] = True
            mask &= met
        if len(kept) >= _FILTERS_KEPT:
            kept.clear()
        kept[filter] = mask
        return mask


def _conditions(filter: Filter) -> Iterator[list[tuple[str, list[str]]]]:
    """For each condition, statements that between them select the documents that meet it."""
    if filter.languages:
        yield [(f"SELECT number FROM documents WHERE lang {AMONG}", [several(filter.languages)])]
    if filter.before:
        yield [("SELECT number FROM documents WHERE earliest < ?", [filter.before])]
    between = "SELECT number FROM facets WHERE field = ? AND value BETWEEN ? AND ?"
    for name, values in filter.where:
        bounds = [
            (value[:-1], value[:-1] + "\U0010ffff") if value.endswith("*") else (value, value)
            for value in values
        ]
        yield [(between, [name, *each]) for each in bounds]


def _matches(query: Query, segments: Iterable[Segment], passing: NDArray[np.bool_]) -> list[_Found]:
    if isinstance(query, TermQuery):
        ids, weights = term_ids(query.weights), np.fromiter(query.weights.values(), np.float32)
    found = []
    for segment in segments:
        units = segment.passages if query.passages else segment.documents
        allowed = passing[units.owners]
        if isinstance(query, TermQuery):
            scores = units.term_scores(ids, weights)
        else:
            scores = segment.neighbours.cosines(query.vector, query.count, allowed)
        found += _best(units, scores * allowed, query)
    return sorted(found, key=lambda match: (-match[0], match[1]))[: query.count]


def _best(units: Units, scores: NDArray[Any], query: Query) -> list[_Found]:
    if not query.passages:
        rows = _leaders(scores, query.count)
        return list(zip(scores[rows].tolist(), units.owners[rows].tolist(), [None] * len(rows), strict=True))
    edges = units.owner_edges
    best = np.maximum.reduceat(scores, edges[:-1])
    return [
        (float(best[row]), int(units.owners[edges[row]]), int(scores[edges[row] : edges[row + 1]].argmax()))
        for row in _leaders(best, query.count).tolist()
    ]


def _leaders(scores: NDArray[Any], count: int) -> NDArray[np.intp]:
    rows = np.flatnonzero(scores > 0)
    return rows[largest(scores[rows], count)]


def _column(rows: sqlite3.Cursor) -> NDArray[np.int64]:
    return np.fromiter((value for (value,) in rows), np.int64)
