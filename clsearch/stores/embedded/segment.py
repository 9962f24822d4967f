"""A segment: the postings and vectors of some documents, written once and then only read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from clsearch.arrays import ranges
from clsearch.lexicon.vectors import Vectors, pack
from clsearch.stores.embedded.neighbours import Neighbours
from clsearch.stores.entry import Entry, impacts


@dataclass(frozen=True, eq=False)
class Units:
    """Whole documents, or passages: an inverted index of their terms, and their vectors."""

    owners: NDArray[np.int64]
    """The catalogue's number of each unit's document. A document's passages are adjacent and in order."""
    packed: NDArray[np.int8]
    ids: NDArray[np.int64]
    """The distinct terms, sorted. The postings of term i lie from `edges[i]` up to `edges[i + 1]`."""
    edges: NDArray[np.int64]
    rows: NDArray[np.int32]
    impacts: NDArray[np.float16]

    @classmethod
    def invert(
        cls,
        owners: NDArray[Any],
        packed: NDArray[Any],
        ids: NDArray[Any],
        rows: NDArray[Any],
        values: NDArray[Any],
    ) -> Self:
        order = np.argsort(ids)
        ids = ids[order]
        firsts = np.flatnonzero(np.diff(ids, prepend=-1))
        edges = np.append(firsts, len(ids))
        return cls(
            owners, packed, ids[firsts], edges, rows[order].astype(np.int32), values[order].astype(np.float16)
        )

    @classmethod
    def merge(cls, parts: Sequence[Self], deleted: NDArray[np.int64]) -> Self:
        columns, offset = [], 0
        for part in parts:
            live = ~np.isin(part.owners, deleted)
            kept = live[part.rows]
            rows = (np.cumsum(live, dtype=np.int32) + (offset - 1))[part.rows[kept]]
            ids = np.repeat(part.ids, np.diff(part.edges))[kept]
            columns.append((part.owners[live], part.packed[live], ids, rows, part.impacts[kept]))
            offset += int(live.sum())
        return cls.invert(*map(np.concatenate, zip(*columns, strict=True)))

    def term_scores(self, ids: NDArray[np.int64], weights: NDArray[np.float32]) -> NDArray[Any]:
        places = np.searchsorted(self.ids, ids)
        found = places < len(self.ids)
        found[found] = self.ids[places[found]] == ids[found]
        starts, ends = self.edges[places[found]], self.edges[places[found] + 1]
        postings = ranges(starts, ends)
        values = np.repeat(weights[found], ends - starts) * self.impacts[postings]
        return np.bincount(self.rows[postings], values, len(self.owners))

    @cached_property
    def owner_edges(self) -> NDArray[np.intp]:
        """The units of the i-th document lie from edge i up to edge i + 1."""
        return np.flatnonzero(np.diff(self.owners, prepend=-1, append=-1))

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.packed)


@dataclass(frozen=True)
class Segment:
    documents: Units
    passages: Units

    @classmethod
    def build(cls, numbers: Sequence[int], entries: Sequence[Entry]) -> Self:
        whole, parts = [], []
        for entry in entries:
            analysis = entry.analysis
            pairs, pair_counts = np.unique(analysis.pair_ids(), return_counts=True)
            ids, counts = (
                np.concatenate([analysis.ids, pairs]),
                np.concatenate([analysis.counts, pair_counts]),
            )
            whole.append((ids, counts, len(analysis.tokens)))
            parts += [(analysis.ids[bag.places], bag.counts, bag.length) for bag in entry.passages]
        owners = np.array(numbers, np.int64)
        return cls(
            _units(owners, np.stack([entry.vector for entry in entries]), whole),
            _units(
                np.repeat(owners, [len(entry.passages) for entry in entries]),
                np.concatenate([entry.passage_vectors for entry in entries]),
                parts,
            ),
        )

    @classmethod
    def merge(cls, segments: Sequence[Self], deleted: NDArray[np.int64]) -> Self:
        return cls(
            Units.merge([segment.documents for segment in segments], deleted),
            Units.merge([segment.passages for segment in segments], deleted),
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        def units(level: str) -> Units:
            paths = (folder / f"{level}.{column.name}.npy" for column in fields(Units))
            return Units(*(np.asarray(np.load(path, mmap_mode="r")) for path in paths))

        return cls(units("documents"), units("passages"))

    def save(self, folder: Path) -> None:
        """On disk for good when it returns, since the catalogue is about to point here."""
        folder.mkdir(parents=True)
        for level in fields(self):
            for column in fields(Units):
                with (folder / f"{level.name}.{column.name}.npy").open("wb") as file:
                    np.save(file, getattr(getattr(self, level.name), column.name))
                    file.flush()
                    os.fsync(file.fileno())
        if os.name == "posix":
            for directory in (folder, folder.parent):
                descriptor = os.open(directory, os.O_RDONLY)
                os.fsync(descriptor)
                os.close(descriptor)


def _units(
    owners: NDArray[Any], vectors: Vectors, bags: list[tuple[NDArray[Any], NDArray[Any], int]]
) -> Units:
    ids, counts, lengths = zip(*bags, strict=True)
    rows = np.repeat(np.arange(len(bags), dtype=np.int32), [len(each) for each in ids])
    values = impacts(np.concatenate(counts), np.array(lengths)[rows])
    return Units.invert(owners, pack(vectors), np.concatenate(ids), rows, values)
