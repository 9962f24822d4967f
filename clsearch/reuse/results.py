"""What a check finds. Offsets count code points of each document's untouched text."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from clsearch.document import Document, Span
from clsearch.reuse.apparatus import Zone
from clsearch.reuse.disguises import Flag


class Kind(StrEnum):
    VERBATIM = "verbatim"
    PARAPHRASED = "paraphrased"
    TRANSLATED = "translated"


class Technique(StrEnum):
    """ParaPlag's ways of rewriting (Sochenkov, Zubarev and Smirnov, 2017), and the summary."""

    DELETING = "deleting"
    ADDING = "adding"
    CHANGING_FORMS = "changing forms"
    REORDERING = "reordering"
    JOINING = "joining"
    SPLITTING = "splitting"
    SYNONYMS = "synonyms"
    HEAVY_PARAPHRASE = "heavy paraphrase"
    SUMMARISING = "summarising"


@dataclass(frozen=True)
class Rewrite:
    """A sentence with the one that it was made from; several, where they were joined or split."""

    start: int
    end: int
    source_start: int
    source_end: int
    techniques: tuple[Technique, ...]


@dataclass(frozen=True)
class Passage:
    start: int
    end: int
    source_start: int
    source_end: int
    kind: Kind
    confidence: float
    """From 0.5 to 1: that one text was made from the other, or both from a third."""
    likeness: float
    """From 0 to 1: how much of their weight the paired sentences share."""
    techniques: tuple[Technique, ...] = ()
    zone: Zone = Zone.BODY
    credited: bool = True
    """False where another source, which fits no better, has the credit for these sentences."""
    sentences: tuple[Rewrite, ...] = field(default=(), repr=False)
    words: tuple[Span, ...] = field(default=(), repr=False)
    source_words: tuple[Span, ...] = field(default=(), repr=False)
    """With `words`, those that the other side repeats, translates or has a synonym for."""

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def source_span(self) -> Span:
        return self.source_start, self.source_end

    def followed_by(self, other: "Passage") -> "Passage":
        return replace(
            self,
            end=other.end,
            source_end=other.source_end,
            confidence=max(self.confidence, other.confidence),
            techniques=tuple(each for each in Technique if each in self.techniques + other.techniques),
            sentences=self.sentences + other.sentences,
            words=self.words + other.words,
            source_words=self.source_words + other.source_words,
        )


@dataclass(frozen=True)
class Source:
    document: Document = field(repr=False)
    lang: str
    passages: tuple[Passage, ...]
    share: float
    """Of the checked text, from 0 to 1: what is credited to this source, quotations included."""
    duplicate_of: str | None = None
    """The id of the source that stands for its group of near-duplicates. They share their credit."""
    date_uncertain: bool = False

    @property
    def id(self) -> str:
        return self.document.id


@dataclass(frozen=True)
class Check:
    document: Document = field(repr=False)
    lang: str
    sources: tuple[Source, ...]
    """Most reused first."""
    shares: Mapping[Zone, float]
    """Of the whole text, from 0 to 1: what is found in a source. A character counts once."""
    flags: tuple[Flag, ...]
    settings: Mapping[str, Any]

    @property
    def share(self) -> float:
        """The headline: reuse outside quotations and the bibliography."""
        return self.shares[Zone.BODY]

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.document.id,
            "lang": self.lang,
            "share": round(self.share, 4),
            "quotation_share": round(self.shares[Zone.QUOTATION], 4),
            "bibliography_share": round(self.shares[Zone.BIBLIOGRAPHY], 4),
            "sources": [self._source(source) for source in self.sources],
            "flags": [
                {"kind": flag.kind, "count": flag.count, "pages": flag.pages, "spans": flag.spans}
                for flag in self.flags
            ],
            "settings": dict(self.settings),
        }

    def _source(self, source: Source) -> dict[str, Any]:
        return {
            "id": source.id,
            "title": source.document.title,
            "lang": source.lang,
            "date": source.document.date,
            "date_uncertain": source.date_uncertain,
            "share": round(source.share, 4),
            "duplicate_of": source.duplicate_of,
            "passages": [self._passage(passage, source.document) for passage in source.passages],
        }

    def _passage(self, passage: Passage, source: Document) -> dict[str, Any]:
        return {
            "start": passage.start,
            "end": passage.end,
            "source_start": passage.source_start,
            "source_end": passage.source_end,
            "page": self.document.page_at(passage.start),
            "source_page": source.page_at(passage.source_start),
            "kind": passage.kind,
            "confidence": round(passage.confidence, 3),
            "likeness": round(passage.likeness, 3),
            "techniques": passage.techniques,
            "zone": passage.zone,
            "credited": passage.credited,
        }
