"""The result of analysing a text: a few flat arrays, cheap to store and to compare."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from clsearch.text.terms import pair_term

# The bits of `Analysis.flags`.
COMPOUND = 1  # the tokens of its parts follow it
PART = 2
JOINED = 4  # it continues the noun phrase of the word or part before it
TITLE = 8

LONGEST_PHRASE = 4
PASSAGE_TOKENS = 120
"""About half a printed page."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """A text's content words in order, as tokens. Offsets count code points of the untouched text."""

    lang: str
    """The language of most of the text."""
    terms: tuple[str, ...]
    """The distinct terms, in the order of their ids."""
    ids: NDArray[np.int64]
    tokens: NDArray[np.int32]
    """Each token's place in `terms`."""
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    flags: NDArray[np.uint8]
    sentences: NDArray[np.int32]
    """A row of start and end offsets for each sentence."""

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How often each term occurs."""
        return np.bincount(self.tokens, minlength=len(self.terms))

    @property
    def languages(self) -> set[str]:
        """Those of its terms."""
        return {prefix.partition(":")[0] for prefix in {term[:3] for term in self.terms}}

    @cached_property
    def sentence_edges(self) -> NDArray[np.intp]:
        """Sentence i holds the tokens from edge i up to edge i + 1."""
        return np.append(np.searchsorted(self.starts, self.sentences[:, 0]), len(self.tokens))

    @cached_property
    def passage_edges(self) -> NDArray[np.intp]:
        """Like `sentence_edges`, for passages: runs of whole sentences of about equal length."""
        count = max(round(len(self.tokens) / PASSAGE_TOKENS), 1)
        if count == 1:
            return np.array([0, len(self.tokens)])
        even = np.arange(count + 1) * len(self.tokens) // count
        return np.unique(self.sentence_edges[np.searchsorted(self.sentence_edges, even)])

    @cached_property
    def pairs(self) -> NDArray[np.intp]:
        """A row of two token positions for each pair of neighbours in a noun phrase."""
        leaves = np.flatnonzero(self.flags & COMPOUND == 0)
        second = np.flatnonzero(self.flags[leaves] & JOINED)
        second = second[second > 0]
        return np.stack([leaves[second - 1], leaves[second]], axis=1)

    def pair_ids(self) -> NDArray[np.int64]:
        """The term id of each row of `pairs`."""
        ids: NDArray[np.int64] = self.ids[self.tokens[self.pairs]].sum(axis=1)
        return ids

    def pair_terms(self) -> list[str]:
        """The term of each row of `pairs`."""
        return [pair_term(self.terms[a], self.terms[b]) for a, b in self.tokens[self.pairs].tolist()]

    def phrases(self) -> Iterator[list[int]]:
        """The token positions of each noun phrase. A longer chain gives overlapping phrases of four."""
        pairs = self.pairs
        breaks = np.flatnonzero(pairs[1:, 0] != pairs[:-1, 1]) + 1
        firsts, seconds = pairs.T.tolist()
        for start, end in pairwise([0, *breaks.tolist(), len(pairs)] if len(pairs) else []):
            chain = [firsts[start], *seconds[start:end]]
            for first in range(max(len(chain) - LONGEST_PHRASE, 0) + 1):
                yield chain[first : first + LONGEST_PHRASE]

    def between(self, first: int, last: int) -> Self:
        """The analysis of the tokens from `first` up to `last`. Offsets stay those of the whole text."""
        edges = self.sentence_edges
        return replace(
            self.keeping(slice(first, last)),
            sentences=self.sentences[(edges[1:] > first) & (edges[:-1] < last)],
        )

    def keeping(self, tokens: slice | NDArray[np.bool_]) -> Self:
        kept, places = np.unique(self.tokens[tokens], return_inverse=True)
        return replace(
            self,
            terms=tuple(self.terms[place] for place in kept.tolist()),
            ids=self.ids[kept],
            tokens=places.astype(np.int32),
            starts=self.starts[tokens],
            ends=self.ends[tokens],
            flags=self.flags[tokens],
        )

    def to_bytes(self) -> bytes:
        words = "\n".join((self.lang, *self.terms)).encode()
        arrays = {field.name: np.ascontiguousarray(getattr(self, field.name)) for field in fields(self)[2:]}
        return safetensors.numpy.save({"words": np.frombuffer(words, np.uint8), **arrays})

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        arrays: dict[str, Any] = safetensors.numpy.load(packed)
        lang, *terms = arrays.pop("words").tobytes().decode().split("\n")
        return cls(lang, tuple(terms), **arrays)
