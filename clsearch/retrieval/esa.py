"""Cross-lingual explicit semantic analysis: a text is its cosines with concepts written in its own language.

Documents store nothing for it. The query's concepts are spelled out as terms of each language to fetch
candidates, which are then ranked by the cosine of the two concept vectors.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy import sparse

from clsearch.errors import ClsearchError
from clsearch.filter import Filter
from clsearch.lexicon.vectors import Vectors, largest, unit
from clsearch.stores import TermQuery
from clsearch.stores.protocol import MOST_CLAUSES
from clsearch.text import Analysis, term_ids

BLOB = "concepts"
_STRONGEST = 300  # concepts that describe a text; the rest are noise
_CANDIDATES = 300
_REMEMBERED = 30_000  # documents; about 100 MB


@dataclass(frozen=True, eq=False)
class Articles:
    """The concepts as one language tells them."""

    terms: NDArray[np.object_]
    """In the order of their ids."""
    rarities: NDArray[np.float32]
    weights: sparse.csr_array
    """A row for each term and a unit column of TF-IDF weights for each concept."""

    @classmethod
    def of(cls, analyses: Sequence[Analysis | None]) -> Self:
        given = {column: analysis for column, analysis in enumerate(analyses) if analysis}
        _, firsts, rows, holders = np.unique(
            np.concatenate([each.ids for each in given.values()]), True, True, True
        )
        columns = np.repeat(list(given), [len(each.ids) for each in given.values()])
        rarities = np.log((len(given) + 1) / holders).astype(np.float32)
        values = (1 + np.log(np.concatenate([each.counts for each in given.values()]))) * rarities[rows]
        values /= np.sqrt(np.bincount(columns, values**2))[columns]
        terms = np.array([term for each in given.values() for term in each.terms], object)[firsts]
        return cls(
            terms,
            rarities,
            sparse.csr_array((values.astype(np.float32), (rows, columns)), (len(terms), len(analyses))),
        )

    @cached_property
    def _ids(self) -> NDArray[np.int64]:
        return term_ids(self.terms)

    def interpret(self, analysis: Analysis) -> Vectors:
        rows = np.searchsorted(self._ids, analysis.ids).clip(max=len(self._ids) - 1)
        known = self._ids[rows] == analysis.ids
        cosines = ((1 + np.log(analysis.counts[known])) * self.rarities[rows[known]]) @ self.weights[
            rows[known]
        ]
        if len(cosines) > _STRONGEST:
            cosines = (cosines - np.partition(cosines, -_STRONGEST)[-_STRONGEST]).clip(0)
        return unit(cosines)

    def spell_out(self, concepts: Vectors) -> dict[str, float]:
        weights = (self.weights @ concepts**2) * self.rarities
        rows = largest(weights, MOST_CLAUSES // 3)
        rows = rows[weights[rows] > 0]
        return dict(zip(self.terms[rows], (weights[rows] / weights[rows].sum()).tolist(), strict=True))


@dataclass(frozen=True)
class Concepts:
    languages: Mapping[str, Articles]

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {}
        for lang, articles in self.languages.items():
            weights = articles.weights
            words = np.frombuffer("\n".join(articles.terms).encode(), np.uint8)
            columns = (
                words,
                articles.rarities,
                weights.data,
                weights.indices,
                weights.indptr,
                np.array(weights.shape),
            )
            arrays |= {f"{lang}.{number}": column for number, column in enumerate(columns)}
        return safetensors.numpy.save(arrays)

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        arrays = safetensors.numpy.load(packed)
        languages = {}
        for lang in sorted({name.partition(".")[0] for name in arrays}):
            words, rarities, data, indices, edges, shape = (arrays[f"{lang}.{number}"] for number in range(6))
            terms = np.array(words.tobytes().decode().split("\n"), object)
            languages[lang] = Articles(
                terms, rarities, sparse.csr_array((data, indices, edges), tuple(shape))
            )
        return cls(languages)


class Interpreter:
    """Good for one generation of one index, whose documents' concept vectors it remembers."""

    def __init__(self, blob: bytes | None) -> None:
        if blob is None:
            raise ClsearchError(
                "the method esa needs a concept collection; give one with `clsearch lexicon concepts`"
            )
        self._languages = Concepts.from_bytes(blob).languages
        self._known: dict[str, tuple[NDArray[np.intp], Vectors]] = {}

    def interpret_query(self, query: Analysis) -> Vectors:
        if query.lang not in self._languages:
            raise ClsearchError(
                f"the query is in {query.lang}, and the concepts only in {', '.join(self._languages)}"
            )
        return self._languages[query.lang].interpret(query)

    def requests(self, concepts: Vectors, count: int, filter: Filter) -> list[TermQuery]:
        spelled = (articles.spell_out(concepts) for articles in self._languages.values())
        return [TermQuery(weights, max(count, _CANDIDATES), filter) for weights in spelled if weights]

    def scores(self, concepts: Vectors, candidates: Mapping[str, Analysis]) -> dict[str, float]:
        if len(self._known) > _REMEMBERED:
            self._known = {}
        known, scores = self._known, {}
        for id, analysis in candidates.items():
            if analysis.lang in self._languages:
                if id not in known:
                    vector = self._languages[analysis.lang].interpret(analysis)
                    known[id] = np.flatnonzero(vector), vector[vector > 0]
                places, values = known[id]
                scores[id] = float(concepts[places] @ values)
        return scores
