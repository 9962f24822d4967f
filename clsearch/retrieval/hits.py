"""What a search returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from clsearch.document import Document
from clsearch.errors import ClsearchError


class Method(StrEnum):
    HYBRID = "hybrid"
    """Keywords and vectors find the candidates, and ISTS ranks them."""
    KEYWORDS = "keywords"
    VECTORS = "vectors"
    ESA = "esa"

    @classmethod
    def named(cls, name: str) -> "Method":
        try:
            return cls(name)
        except ValueError:
            raise ClsearchError(f"there is no method {name!r}; choose from {', '.join(cls)}") from None


@dataclass(frozen=True)
class TermMatch:
    """A word or noun phrase of the query and what the document has for it."""

    query: str
    document: str
    synset: str
    weight: float
    """Its share of the query's weight, times the strength of the match."""

    def __str__(self) -> str:
        return self.query if self.query == self.document else f"{self.query} = {self.document}"


@dataclass(frozen=True)
class Passage:
    """Offsets count code points of `Document.content`."""

    text: str
    start: int
    end: int
    page: int | None


@dataclass(frozen=True)
class Evidence:
    terms: tuple[TermMatch, ...]
    phrases: tuple[TermMatch, ...]
    passage: Passage | None
    query_passage: Passage | None


@dataclass(frozen=True)
class Hit:
    document: Document
    score: float
    """By the method asked for. Under the default method it is `ists`."""
    lang: str
    """The language that the document turned out to be in."""
    ists: float
    parts: Mapping[str, float]
    evidence: Evidence
    date_uncertain: bool = False
    """The document passed the `before` filter only because its date is missing or too coarse to tell."""
    group: str | None = None

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def title(self) -> str:
        return self.document.title

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "score": round(self.score, 4),
            "lang": self.lang,
            "title": self.title,
            "date": self.document.date,
            "date_uncertain": self.date_uncertain,
            "group": self.group,
            "metadata": dict(self.document.metadata),
            "ists": round(self.ists, 4),
            "parts": {name: round(value, 4) for name, value in self.parts.items()},
            **asdict(self.evidence),
        }
