"""Writing to the embedded store. Each call is one transaction: it happens whole or not at all."""

import json
import math
import shutil
import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import numpy as np

from clsearch.filter import earliest, facets
from clsearch.lexicon import Terms
from clsearch.lexicon.vectors import pack
from clsearch.stores.embedded.catalogue import AMONG, several, write_state
from clsearch.stores.embedded.segment import Segment
from clsearch.stores.embedded.view import EmbeddedView
from clsearch.stores.entry import Entry, dump_fields
from clsearch.stores.protocol import Statistics
from clsearch.text import Analysis

_MERGE_FACTOR = 6  # this many segments of about one size become one
_LARGEST_MERGED = 4_000_000  # postings; merging six of these takes about 1 GB
_MOST_DELETED = 0.2  # of a segment's documents, before it is written anew


class EmbeddedWriter(EmbeddedView):
    def put(self, entries: Sequence[Entry], terms: Terms) -> None:
        if not entries:
            return
        with self._changing():
            added = [entry.analysis for entry in entries]
            ids = [entry.document.id for entry in entries]
            derived = {
                (id, digest): values
                for id, digest, values in self._select("digest, derived", "documents", ids)
            }
            replaced = self._remove(ids)
            terms = terms.select(np.concatenate([each.ids for each in added]))  # others would never go
            self._database.executemany(
                "INSERT OR IGNORE INTO terms VALUES (?, ?, ?, ?, ?, 0)",
                zip(
                    terms.ids.tolist(),
                    terms.terms,
                    terms.synsets,
                    map(bytes, pack(terms.vectors)),
                    terms.zipf.tolist(),
                    strict=True,
                ),
            )
            self._count(added, replaced)
            self._add_segment(Segment.build([self._insert(entry, derived) for entry in entries], entries))

    def delete(self, ids: Collection[str]) -> None:
        with self._changing():
            self._count([], self._remove(ids))

    def set_terms(self, terms: Terms) -> None:
        rows = zip(terms.synsets, map(bytes, pack(terms.vectors)), terms.ids.tolist(), strict=True)
        with self._changing():
            self._database.executemany("UPDATE terms SET synset = ?, vector = ? WHERE id = ?", rows)

    def set_derived(self, values: Mapping[str, Mapping[str, Any]]) -> None:
        rows = ((json.dumps(dict(each)), id) for id, each in values.items())
        with self._transaction():
            self._database.executemany(
                "UPDATE documents SET derived = json_patch(derived, ?) WHERE id = ?", rows
            )

    def set_blob(self, name: str, content: bytes | None) -> None:
        if content is None:
            self._database.execute("DELETE FROM blobs WHERE name = ?", [name])
        else:
            self._database.execute("INSERT OR REPLACE INTO blobs VALUES (?, ?)", [name, content])

    def sweep(self) -> None:
        """Remove the segments that were merged away, or that a killed writer never committed."""
        for folder in self._folder.glob("segments/*"):
            if folder.name not in self.snapshot.segments:
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            with self._transaction():
                yield
                self._refresh(self.snapshot, force=True)
                self._merge()
                write_state(self._database, generation=uuid.uuid4().hex)
        finally:
            self._refresh(self.snapshot, force=True)
            self.sweep()

    def _insert(self, entry: Entry, derived: Mapping[tuple[str, str], str]) -> int:
        document, digest = entry.document, entry.document.digest()
        number: int = self._database.execute(
            "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING number",
            [
                document.id,
                digest,
                document.source,
                entry.analysis.lang,
                earliest(document.date),
                derived.get((document.id, digest), "{}"),
            ],
        ).fetchone()[0]
        body = [number, entry.analysis.to_bytes(), dump_fields(document), document.text]
        self._database.execute("INSERT INTO bodies VALUES (?, ?, ?, ?)", body)
        self._database.executemany(
            "INSERT INTO facets VALUES (?, ?, ?)", [(*each, number) for each in facets(document)]
        )
        return number

    def _remove(self, ids: Collection[str]) -> list[Analysis]:
        removed = list(self.analyses(ids).values())
        self._database.execute(
            f"INSERT INTO deleted SELECT number FROM documents WHERE id {AMONG}", [several(ids)]
        )
        self._database.execute(f"DELETE FROM documents WHERE id {AMONG}", [several(ids)])
        return removed

    def _count(self, added: list[Analysis], removed: list[Analysis]) -> None:
        """Bring term frequencies and the index's statistics up to date."""
        languages, holders = Counter(self.statistics.languages), Counter(self.statistics.holders)
        for analyses, sign in ((added, 1), (removed, -1)):
            if not analyses:
                continue
            ids, counts = np.unique(np.concatenate([each.ids for each in analyses]), return_counts=True)
            changes = zip((sign * counts).tolist(), ids.tolist(), strict=True)
            self._database.executemany("UPDATE terms SET frequency = frequency + ? WHERE id = ?", changes)
            self._database.execute(
                f"DELETE FROM terms WHERE id {AMONG} AND frequency = 0", [several(ids.tolist())]
            )
            for analysis in analyses:
                languages[analysis.lang] += sign
                holders.update(dict.fromkeys(analysis.languages, sign))
        statistics = Statistics(languages.total(), dict(+languages), dict(+holders))
        write_state(self._database, statistics=asdict(statistics))

    def _add_segment(self, segment: Segment) -> None:
        if len(segment.documents.owners):
            name = uuid.uuid4().hex
            segment.save(self._folder / "segments" / name)
            self._database.execute("INSERT INTO segments VALUES (?)", [name])

    def _merge(self) -> None:
        """Keep segments few and mostly alive. A document is rewritten once for each sixfold growth."""
        segments, deleted = self.snapshot.segments, self.snapshot.deleted
        tiers: defaultdict[int, list[str]] = defaultdict(list)
        groups = []
        for name, segment in segments.items():
            postings = len(segment.documents.rows)
            if np.isin(segment.documents.owners, deleted).mean() > _MOST_DELETED:
                groups.append([name])
            elif postings < _LARGEST_MERGED:
                tiers[int(math.log(max(postings, 10_000), _MERGE_FACTOR))].append(name)
        for names in groups + [tier for tier in tiers.values() if len(tier) >= _MERGE_FACTOR]:
            old = [segments[name] for name in names]
            self._add_segment(Segment.merge(old, deleted))
            gone = np.intersect1d(np.concatenate([segment.documents.owners for segment in old]), deleted)
            self._database.execute(f"DELETE FROM deleted WHERE number {AMONG}", [several(gone.tolist())])
            self._database.execute(f"DELETE FROM segments WHERE name {AMONG}", [several(names)])
