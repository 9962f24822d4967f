"""What every store does. A store keeps and finds; analysis, translation and ranking happen above it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.filter import Filter
from clsearch.lexicon import Terms
from clsearch.lexicon.vectors import Vectors
from clsearch.stores.entry import Entry
from clsearch.text import Analysis

FORMAT = 1
"""The version of what is stored. A store of a newer format is refused."""

# What a search engine takes in one query, and gives in answer.
MOST_CLAUSES = 900  # they refuse 1,024, and a filter needs some
MOST_HITS = 10_000


def check_format(found: int, location: str) -> None:
    if found > FORMAT:
        raise ClsearchError(
            f"the index at {location} has format {found}, newer than {FORMAT}; upgrade clsearch"
        )


def no_index(store: "Store", advice: str = "make one with `clsearch index PATH`") -> ClsearchError:
    names = store.names()
    others = f", or name another with --index: {', '.join(names[:10])}" if names else ""
    return ClsearchError(f"there is no index at {store.location}; {advice}{others}")


class Rejected(ClsearchError):
    """A store refused some documents of a `put`, and kept all the others."""

    def __init__(self, problems: Sequence[Problem], new: int) -> None:
        super().__init__("; ".join(map(str, problems)))
        self.problems = problems
        self.new = new
        """How many of them would have been added, not updated."""


@dataclass(frozen=True)
class Settings:
    """Fixed when an index is made."""

    model: str
    dimension: int
    default_language: str
    format: int = FORMAT


@dataclass(frozen=True)
class Statistics:
    documents: int
    languages: Mapping[str, int]
    """Documents by their main language."""
    holders: Mapping[str, int]
    """Documents that hold any term of a language: the whole that a term's frequency is a part of."""


@dataclass(frozen=True)
class TermQuery:
    """Scores a document, or each passage, by the sum of weight times `entry.impacts` over its terms.

    The weights hold the rarity already. Only whole documents have pairs, such as "en:pump+en:water".
    """

    weights: Mapping[str, float]
    count: int
    filter: Filter = field(default_factory=Filter)
    passages: bool = False


@dataclass(frozen=True, eq=False)
class VectorQuery:
    """Scores a whole document by cosine."""

    vector: Vectors
    count: int
    filter: Filter = field(default_factory=Filter)
    passages: ClassVar[bool] = False


Query = TermQuery | VectorQuery


class Match(NamedTuple):
    """A document occurs once in a result. In a search over passages it has the score of its best one."""

    id: str
    score: float
    passage: int | None = None


class Held(NamedTuple):
    """Enough about a stored document to tell whether a new one repeats, updates or collides with it."""

    digest: str
    source: str


class View(Protocol):
    """Reads from one state of an index. Ids that are not there are left out of every answer."""

    @property
    def settings(self) -> Settings: ...

    @property
    def statistics(self) -> Statistics: ...

    @property
    def generation(self) -> str:
        """Changes with the documents or terms, and so tells when what derives from them is out of date."""

    def terms(self, ids: NDArray[np.int64]) -> Terms: ...

    def vocabulary(self) -> Terms:
        """Every indexed term."""

    def nearest_terms(self, vectors: Vectors, lang: str, count: int) -> tuple[Terms, NDArray[np.intp]]:
        """Indexed terms of one language, and for each vector the rows of its `count` nearest among them.

        There are fewer columns when the language has fewer terms.
        """

    def search(self, queries: Sequence[Query]) -> list[list[Match]]:
        """The best matches of each query, best first, in one round trip. A match scores above zero."""

    def held(self, ids: Collection[str]) -> dict[str, Held]: ...

    def documents(self, ids: Collection[str]) -> dict[str, Document]: ...

    def analyses(self, ids: Collection[str]) -> dict[str, Analysis]: ...

    def scan(self) -> Iterator[tuple[Document, Analysis]]:
        """Every document, streamed in a stable order."""

    def has_field(self, name: str) -> bool:
        """Whether any document has a value for this field of `filter.facets`."""

    def known_values(self, name: str, values: Collection[str]) -> set[str]:
        """Those of some values that a document has in this field of `filter.facets`."""

    def derived(self, ids: Collection[str]) -> dict[str, dict[str, Any]]:
        """What `Writer.set_derived` stored for each document."""

    def blob(self, name: str) -> bytes | None: ...

    def blob_names(self) -> list[str]: ...


class Writer(View, Protocol):
    """Each call is durable when it returns. Its reads see its own writes."""

    def put(self, entries: Sequence[Entry], terms: Terms) -> None:
        """Add documents or replace them by id. `terms` holds all their terms; a stored term keeps its row.

        May raise `Rejected`.
        """

    def delete(self, ids: Collection[str]) -> None:
        """A term goes with its last document."""

    def set_terms(self, terms: Terms) -> None:
        """Give stored terms new vectors and synset codes. Their documents are then `put` again."""

    def set_derived(self, values: Mapping[str, Mapping[str, Any]]) -> None:
        """Set named JSON values, such as scores, on documents by id. They last until its record changes."""

    def set_blob(self, name: str, content: bytes | None) -> None:
        """Keep something with the index, such as a fitted model; None removes it."""


@runtime_checkable
class Store(Protocol):
    @property
    def location(self) -> str:
        """For messages. It holds no secret."""

    def describe(self) -> dict[str, Any]:
        """Facts about the store itself, for `info`."""

    def exists(self) -> bool: ...

    def names(self) -> list[str]:
        """Of all the indexes in the same folder or cluster."""

    def drop(self) -> None:
        """Remove the index for good, and nothing that clsearch did not make."""

    def create(self, settings: Settings, blobs: Mapping[str, bytes]) -> None:
        """Make the index, unless it is there."""

    def reading(self) -> AbstractContextManager[View]:
        """Safe from many threads at once, and while a writer runs."""

    def writing(self) -> AbstractContextManager[Writer]: ...

    def replacing(self) -> AbstractContextManager["Replacement"]:
        """If the block ends well, the draft takes the place of the index, or of none, at one moment."""


@dataclass(frozen=True)
class Replacement:
    draft: Store
    """An index that does not exist yet, and that no one else sees."""
    freeze: Callable[[], bool]
    """Stops all writing to the old index, and tells whether there was any since the draft was begun."""
