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
from clsearch.lexicon.vectors import pack
from clsearch.stores.entry import Entry, impacts
from clsearch.stores.neighbours import Neighbours

_LEVELS = ("documents", "passages")
_VECTORS = "documents.packed"


@dataclass(frozen=True, eq=False)
class Units:
    """An inverted index of whole documents, or of passages."""

    owners: NDArray[np.int64]
    """The catalogue's number of each unit's document. A document's passages are adjacent and in order."""
    ids: NDArray[np.int64]
    """The distinct terms, sorted. The postings of term i lie from `edges[i]` up to `edges[i + 1]`."""
    edges: NDArray[np.int64]
    rows: NDArray[np.int32]
    impacts: NDArray[np.float16]

    @classmethod
    def build(cls, owners: NDArray[Any], bags: list[tuple[NDArray[Any], NDArray[Any], int]]) -> Self:
        """From each unit's term ids, their counts and its length."""
        ids, counts, lengths = zip(*bags, strict=True)
        rows = np.repeat(np.arange(len(bags), dtype=np.int32), [len(each) for each in ids])
        values = impacts(np.concatenate(counts), np.array(lengths)[rows])
        return cls._invert(owners, np.concatenate(ids), rows, values)

    @classmethod
    def merge(cls, parts: Sequence[Self], deleted: NDArray[np.int64]) -> Self:
        columns, offset = [], 0
        for part in parts:
            live = ~np.isin(part.owners, deleted)
            kept = live[part.rows]
            rows = (np.cumsum(live, dtype=np.int32) + (offset - 1))[part.rows[kept]]
            ids = np.repeat(part.ids, np.diff(part.edges))[kept]
            columns.append((part.owners[live], ids, rows, part.impacts[kept]))
            offset += int(live.sum())
        return cls._invert(*map(np.concatenate, zip(*columns, strict=True)))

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

    @classmethod
    def _invert(
        cls, owners: NDArray[Any], ids: NDArray[Any], rows: NDArray[Any], values: NDArray[Any]
    ) -> Self:
        order = np.argsort(ids)
        ids = ids[order]
        firsts = np.flatnonzero(np.diff(ids, prepend=-1))
        edges = np.append(firsts, len(ids))
        return cls(owners, ids[firsts], edges, rows[order].astype(np.int32), values[order].astype(np.float16))


@dataclass(frozen=True, eq=False)
class Segment:
    documents: Units
    passages: Units
    packed: NDArray[np.int8]
    """Each document's vector."""

    @classmethod
    def build(cls, numbers: Sequence[int], entries: Sequence[Entry]) -> Self:
        whole, parts = [], []
        for entry in entries:
            analysis = entry.analysis
            pairs, pair_counts = np.unique(analysis.pair_ids(), return_counts=True)
            ids = np.concatenate([analysis.ids, pairs])
            whole.append((ids, np.concatenate([analysis.counts, pair_counts]), len(analysis.tokens)))
            parts += [(analysis.ids[bag.places], bag.counts, bag.length) for bag in entry.passages]
        owners = np.array(numbers, np.int64)
        return cls(
            Units.build(owners, whole),
            Units.build(np.repeat(owners, [len(entry.passages) for entry in entries]), parts),
            pack(np.stack([entry.vector for entry in entries])),
        )

    @classmethod
    def merge(cls, segments: Sequence[Self], deleted: NDArray[np.int64]) -> Self:
        return cls(
            Units.merge([each.documents for each in segments], deleted),
            Units.merge([each.passages for each in segments], deleted),
            np.concatenate([each.packed[~np.isin(each.documents.owners, deleted)] for each in segments]),
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        def array(name: str) -> NDArray[Any]:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

        documents, passages = (
            Units(*(array(f"{level}.{column.name}") for column in fields(Units))) for level in _LEVELS
        )
        return cls(documents, passages, array(_VECTORS))

    def save(self, folder: Path) -> None:
        """On disk for good when it returns, since the catalogue is about to point here."""
        arrays = {
            f"{level}.{column.name}": getattr(getattr(self, level), column.name)
            for level in _LEVELS
            for column in fields(Units)
        }
        folder.mkdir(parents=True)
        for name, array in (arrays | {_VECTORS: self.packed}).items():
            with (folder / f"{name}.npy").open("wb") as file:
                np.save(file, array)
                file.flush()
                os.fsync(file.fileno())
        if os.name == "posix":
            for directory in (folder, folder.parent):
                descriptor = os.open(directory, os.O_RDONLY)
                os.fsync(descriptor)
                os.close(descriptor)

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.packed)
