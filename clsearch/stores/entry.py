"""All that is stored for one document. None of it depends on the rest of the corpus."""

import json
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clsearch.document import Document
from clsearch.lexicon.vectors import Vectors
from clsearch.text import Analysis

# BM25's constants, with a fixed pivot in place of the mean length, so that an impact never changes.
SATURATION = 2.0
LENGTH_NORMALISATION = 0.9
PIVOT_TOKENS = 150


def impacts(counts: NDArray[Any], length: NDArray[Any] | int) -> NDArray[np.float32]:
    """What a term adds to a keyword score for each unit of query weight: from 0 to 1."""
    norm = 1 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * np.asarray(length) / PIVOT_TOKENS
    values: NDArray[np.float32] = (counts / (counts + SATURATION * norm)).astype(np.float32)
    return values


@dataclass(frozen=True, eq=False)
class Bag:
    """The distinct terms of a document or a passage."""

    places: NDArray[Any]
    """In `Analysis.terms`."""
    counts: NDArray[np.intp]

    @property
    def length(self) -> int:
        return int(self.counts.sum())


def passage_bags(analysis: Analysis) -> list[Bag]:
    edges = analysis.passage_edges.tolist()
    if len(edges) == 2:
        return [Bag(np.arange(len(analysis.terms)), analysis.counts)]
    return [Bag(*np.unique(analysis.tokens[start:end], return_counts=True)) for start, end in pairwise(edges)]


@dataclass(frozen=True, eq=False)
class Entry:
    document: Document
    analysis: Analysis
    vector: Vectors
    """Zero for a text of nothing but numbers and stop words."""
    passages: list[Bag]
    """One for each passage of `Analysis.passage_edges`."""


def dump_fields(document: Document) -> str:
    """What every store keeps of a document beside its id, source and text."""
    names = ("title", "lang", "date", "references", "page_starts", "hidden")
    return json.dumps(
        {name: getattr(document, name) for name in names} | {"metadata": dict(document.metadata)}
    )


def load_document(id: str, source: str, fields: str, text: str) -> Document:
    values = json.loads(fields)
    values["references"], values["page_starts"] = tuple(values["references"]), tuple(values["page_starts"])
    values["hidden"] = tuple(map(tuple, values["hidden"]))
    return Document(id, text, source=source, **values)
