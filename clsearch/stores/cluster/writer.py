"""Writing to a cluster, from any number of machines at once.

The engines have no transactions, so a change goes in an order that is safe to stop at any step: a note of
the terms that it will touch, the rows of new terms, the documents, the counts, and the note's removal.
Whoever finds a note counts its terms again.
"""

import json
import time
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clsearch.errors import Problem
from clsearch.lexicon import Terms
from clsearch.stores.cluster import records
from clsearch.stores.cluster.blobs import Blobs
from clsearch.stores.cluster.builds import Build
from clsearch.stores.cluster.census import Census
from clsearch.stores.cluster.connection import Connection, Json, action, attempts, reason, replace, unchanged
from clsearch.stores.cluster.records import document_key, id_of_key, term_key
from clsearch.stores.cluster.view import ClusterView, Snapshot
from clsearch.stores.entry import Entry
from clsearch.stores.protocol import Rejected

ABANDONED_SECONDS = 3600
"""A note of this age is a dead writer's."""

_AT_ONCE = 1000  # documents that are looked up together
_DELETED_AT_ONCE = 20_000  # their lemmas are held in memory
_BEFORE = "lemmas,clsearch.digest,clsearch.derived"


class ClusterWriter(ClusterView):
    def __init__(self, connection: Connection, build: Build, snapshot: Snapshot) -> None:
        super().__init__(connection, build, snapshot)
        self._census = Census(connection, build)
        self._notes = Blobs(connection, build.lexicon, "note")
        self._claimed: dict[str, dict[str, int]] = {}

    def put(self, entries: Sequence[Entry], terms: Terms) -> None:
        left = {document_key(entry.document.id): entry for entry in entries}
        if not left:
            return
        needed = terms.select(np.concatenate([entry.analysis.ids for entry in entries]))
        refused: dict[str, str] = {}
        new: set[str] = set()
        for is_last in attempts():
            before = self._look_up(left, _BEFORE)
            for key in [key for key in left if self._is_rewritten(key, before.get(key))]:
                refused[key] = "it was deleted or written again meanwhile; a new version stays pending"
                del left[key]
            new |= {key for key in left.keys() | refused.keys() if not _digest(before.get(key))}
            with self._touching({*map(term_key, needed.terms), *_lemmas(before.values())}):
                vocabulary = self._snapshot.vocabulary
                vocabulary.write(needed.take(~vocabulary.stored(needed.ids)))
                steps = (_put(key, entry, terms, before.get(key)) for key, entry in left.items())
                outcomes = dict(zip(left, self._connection.bulk(self._build.documents, steps), strict=True))
            for key, outcome in outcomes.items():
                if outcome["status"] != 409 or is_last:
                    del left[key]
                    if "error" in outcome:
                        refused[key] = f"the server refused it: {reason(outcome)}"
            if not left:
                break
        if refused:
            documents = {document_key(entry.document.id): entry.document for entry in entries}
            problems = [
                Problem(documents[key].location or "document", why, documents[key].id)
                for key, why in refused.items()
            ]
            raise Rejected(problems, len(new & refused.keys()))

    def delete(self, ids: Collection[str]) -> None:
        wanted = list(ids)
        for start in range(0, len(wanted), _DELETED_AT_ONCE):
            while before := self._analysed(wanted[start : start + _DELETED_AT_ONCE], _BEFORE):
                with self._touching(set(_lemmas(before.values()))):
                    steps = (action("delete", key, **unchanged(found)) for key, found in before.items())
                    if self._connection.write(self._build.documents, steps):
                        break

    def set_terms(self, terms: Terms) -> None:
        with self._touching(set()):
            vocabulary = self._snapshot.vocabulary
            vocabulary.write(terms.take(vocabulary.stored(terms.ids)), "index")

    def set_derived(self, values: Mapping[str, Mapping[str, Any]]) -> None:
        given = {document_key(id): each for id, each in values.items()}

        def updates() -> Iterator[bytes]:
            for key, found in self._analysed(values, "clsearch.digest,clsearch.derived").items():
                old = records.derived_of(found["_source"])
                if any(old.get(name) != value for name, value in given[key].items()):
                    new = old | dict(given[key])
                    yield action("update", key, {"doc": records.with_derived({}, new)}, **unchanged(found))

        while not self._connection.write(self._build.documents, updates(), refresh=True):
            pass

    def set_blob(self, name: str, content: bytes | None) -> None:
        if content is None:
            self._blobs.remove(name)
        else:
            self._blobs.set(name, content)

    def claim_pending(self) -> Iterator[Json]:
        """Like `pending`. From then on this writer leaves such a document alone if it is written again."""
        for hit in self.pending():
            self._claimed[hit["_id"]] = unchanged(hit)
            yield hit

    def discard_pending(self, keys: Iterable[str]) -> None:
        """Removes claimed documents by `_id`, if they are still as they were."""
        steps = (action("delete", key, **self._claimed[key]) for key in keys)
        self._connection.write(self._build.documents, steps, refresh=True)

    def add_pending(self, hits: Iterable[Json]) -> None:
        steps = (action("index", hit["_id"], hit["_source"]) for hit in hits)
        self._connection.write(self._build.documents, steps, refresh=True)

    def recover(self) -> None:
        """Finishes what a killed writer began, and makes up for documents that another program removed."""
        if notes := self._notes.names():
            abandoned = [note for note in notes if time.time() - int(note.split("-")[0]) > ABANDONED_SECONDS]
            self._settle(self._noted(notes), abandoned)
            return
        self._connection.refresh(self._build.documents)  # or our own first count would hide the removal
        if self._census.statistics() != self.statistics:
            self._settle(set(map(term_key, self._snapshot.vocabulary.names())), [])

    @contextmanager
    def _touching(self, keys: set[str]) -> Iterator[None]:
        note = f"{time.time():.0f}-{uuid.uuid4().hex}"
        self._notes.set(note, json.dumps(list(keys), ensure_ascii=False).encode())
        yield
        self._settle(keys, [note])

    def _settle(self, keys: set[str], notes: list[str]) -> None:
        self._connection.refresh(self._build.documents)
        if unused := set(self._census.update(keys)):
            self._drop_rows(unused, notes)
        for note in notes:
            self._notes.remove(note)
        self._snapshot = Snapshot.of(self._connection, self._build, self._census.head())

    def _drop_rows(self, keys: set[str], own_notes: list[str]) -> None:
        """Another writer may have seen a row just before it went. Then its note or its document shows it."""

        def wanted(keys: set[str]) -> set[str]:
            return keys & self._noted(note for note in self._notes.names() if note not in own_notes)

        vocabulary = self._snapshot.vocabulary
        keys = keys - wanted(keys)
        rows = vocabulary.select(_ids(keys))
        vocabulary.remove(rows.ids)
        vocabulary.write(rows.select(_ids(wanted(keys) | self._census.count(keys).keys())))
        self._census.update([])  # a reader may have fetched the rows under the new generation

    def _noted(self, notes: Iterable[str]) -> set[str]:
        return {key for note in notes for key in json.loads(self._notes.get(note) or "[]")}

    def _is_rewritten(self, key: str, found: Json | None) -> bool:
        """Whether the pending document that we read has gone, or been replaced by a newer one."""
        now = unchanged(found) if found else None
        return key in self._claimed and not _digest(found) and self._claimed[key] != now

    def _analysed(self, ids: Collection[str], fields: str) -> dict[str, Json]:
        found = self._look_up(list(map(document_key, ids)), fields)
        return {key: each for key, each in found.items() if _digest(each)}

    def _look_up(self, keys: Collection[str], fields: str) -> dict[str, Json]:
        wanted, found = list(keys), {}
        for start in range(0, len(wanted), _AT_ONCE):
            found.update(
                self._connection.get(self._build.documents, wanted[start : start + _AT_ONCE], fields)
            )
        return found


def _put(key: str, entry: Entry, terms: Terms, before: Json | None) -> bytes:
    record = records.to_record(entry, terms)
    if before and _digest(before) == record["clsearch"]["digest"]:
        record = records.with_derived(record, records.derived_of(before["_source"]))
    return replace(key, record, before)


def _digest(found: Json | None) -> str | None:
    return found["_source"].get("clsearch", {}).get("digest") if found else None


def _lemmas(found: Iterable[Json]) -> Iterator[str]:
    return (key for each in found if _digest(each) for key in each["_source"].get("lemmas", ()))


def _ids(keys: Iterable[str]) -> NDArray[np.int64]:
    return np.fromiter(map(id_of_key, keys), np.int64)
