"""How many documents hold each term, and the statistics of the whole index.

Nothing is ever added to or taken from a count. A writer asks the engine to count the terms that it touched,
and stores the answer only if no one else has stored one meanwhile. So writers need no lock, and counting
twice, as after a crash, does no harm.
"""

import uuid
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from clsearch.errors import ClsearchError
from clsearch.stores.cluster.builds import Build
from clsearch.stores.cluster.connection import Connection, Json, attempts, replace
from clsearch.stores.cluster.records import ANALYSED, from_binary, id_of_key, to_binary
from clsearch.stores.protocol import Settings, Statistics, check_format

HEAD = "head"

_PAGES = [f"counts:{number}" for number in range(32)]
_TERMS_AT_ONCE = 50_000  # the engines allow 65,535 buckets


@dataclass(frozen=True)
class Head:
    """The one document that every reader fetches first."""

    settings: Settings
    statistics: Statistics
    generation: str

    @classmethod
    def of(cls, settings: Settings, statistics: Statistics) -> Self:
        return cls(settings, statistics, uuid.uuid4().hex)

    @classmethod
    def parse(cls, found: Json) -> Self:
        stored = found["_source"]
        check_format(stored["settings"]["format"], found["_index"])
        return cls(Settings(**stored["settings"]), Statistics(**stored["statistics"]), stored["generation"])


@dataclass(frozen=True, eq=False)
class Counts:
    ids: NDArray[np.int64]
    """Sorted."""
    documents: NDArray[np.int64]

    def of(self, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        if not len(self.ids):
            return np.zeros(len(ids), np.int64)
        places = np.searchsorted(self.ids, ids).clip(max=len(self.ids) - 1)
        return np.where(self.ids[places] == ids, self.documents[places], 0)


@dataclass(frozen=True)
class Census:
    connection: Connection
    build: Build

    def head(self) -> Head:
        return Head.parse(self.connection.get(self.build.lexicon, [HEAD])[HEAD])

    def counts(self) -> Counts:
        pages = self.connection.get(self.build.lexicon, _PAGES)
        rows = np.concatenate([_rows(pages.get(key)) for key in _PAGES])
        return Counts(*rows[np.argsort(rows[:, 0])].T.copy())

    def update(self, keys: Collection[str]) -> list[str]:
        """Counts some terms anew and begins a new generation. Returns those that no document holds."""
        ids = np.fromiter(map(id_of_key, keys), np.int64)
        numbers = ids % len(_PAGES)
        touched = {_PAGES[number]: numbers == number for number in np.unique(numbers).tolist()}
        for _ in self._rounds():
            pages = self.connection.get(self.build.lexicon, list(touched))
            counted = self.count(keys)
            new = np.column_stack([ids, np.array([counted.get(key, 0) for key in keys], np.int64)])
            # Even a page that stays the same is written, so that an older count of it cannot be.
            steps = (
                replace(key, _page(_rows(pages.get(key)), new[mask]), pages.get(key))
                for key, mask in touched.items()
            )
            if self.connection.write(self.build.lexicon, steps):
                break
        for _ in self._rounds():
            found = self.connection.get(self.build.lexicon, [HEAD])[HEAD]
            head = Head.of(Head.parse(found).settings, self.statistics())
            if self.connection.write(self.build.lexicon, [replace(HEAD, asdict(head), found)]):
                break
        return [key for key in keys if key not in counted]

    def count(self, keys: Collection[str], field: str = "lemmas") -> dict[str, int]:
        """Exact on any number of shards, since each reports every term that is asked for."""
        wanted, counted = list(keys), {}
        for start in range(0, len(wanted), _TERMS_AT_ONCE):
            some = wanted[start : start + _TERMS_AT_ONCE]
            terms = {field: {"field": field, "include": some, "size": len(some)}}
            counted.update(self._aggregate(terms, {"terms": {field: some}})[field])
        return counted

    def statistics(self) -> Statistics:
        fields = {"languages": "lang", "holders": "clsearch.languages"}
        answer = self._aggregate({name: {"field": field, "size": 1000} for name, field in fields.items()})
        return Statistics(sum(answer["languages"].values()), **answer)

    def _aggregate(self, wanted: Json, *conditions: Json) -> dict[str, dict[str, int]]:
        aggregations = {name: {"terms": terms} for name, terms in wanted.items()}
        body = {"size": 0, "query": {"bool": {"filter": [ANALYSED, *conditions]}}, "aggs": aggregations}
        answer = self.connection.search(self.build.documents, body)
        return {
            name: {bucket["key"]: bucket["doc_count"] for bucket in found["buckets"]}
            for name, found in answer["aggregations"].items()
        }

    def _rounds(self) -> Iterator[None]:
        for _ in range(3):
            yield from (None for _ in attempts())
        raise ClsearchError(f"too many writers are changing {self.build.name} at once; run this one again")


def _rows(page: Json | None) -> NDArray[np.int64]:
    """An id and a count in each."""
    return np.frombuffer(from_binary(page["_source"]["content"]) if page else b"", "<i8").reshape(-1, 2)


def _page(old: NDArray[np.int64], new: NDArray[np.int64]) -> Json:
    rows = np.concatenate([old[~np.isin(old[:, 0], new[:, 0])], new[new[:, 1] > 0]])
    return {"content": to_binary(rows.astype("<i8").tobytes())}
