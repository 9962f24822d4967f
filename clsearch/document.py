"""The record that every reader yields and every store keeps."""

import hashlib
import json
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Self

from clsearch.errors import ClsearchError

Span = tuple[int, int]
"""Start and end, in code points of the untouched text."""

LONGEST_TEXT = 50_000_000
"""In characters: about 20,000 pages."""

LITERAL = "_literal"
"""True in a record whose keys and values are to be taken as they stand, with no usual names recognised."""

RECORD_KEYS = {"id", "text", "title", "lang", "date", "references", "page_starts", "hidden_spans", LITERAL}


def full_date(text: str) -> str:
    """The first day that a date such as "2020" or "2020-06" can mean."""
    try:
        full = text + "-01-01"[len(text) - 4 :]
        if date.fromisoformat(full).isoformat() == full:
            return full
    except (TypeError, ValueError):
        pass
    raise ClsearchError(f"{text!r} is not a date; write 2020, 2020-06 or 2020-06-01")


@dataclass(frozen=True)
class Document:
    """A text, exactly as it was read, with what is known about it."""

    id: str
    text: str
    title: str = ""
    lang: str | None = None
    """A declared ISO 639 code. It only settles paragraphs that their own words leave open."""
    date: str | None = None
    """The publication date, as precise as it is known: 2020, 2020-06 or 2020-06-01."""
    references: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    page_starts: tuple[int, ...] = ()
    """The offset in `text` at which each page begins."""
    hidden: tuple[Span, ...] = ()
    """Parts of `text` that a reader of the original file would not see."""
    source: str = field(default="", compare=False)
    """The file (and sheet) that it came from. Only the same source may update it unasked."""
    location: str = field(default="", compare=False)
    """Where to look when it is reported, such as "pumps.jsonl:12". Not stored."""

    @property
    def content(self) -> str:
        """What is analysed. The title comes last, so that offsets hold for `text` too."""
        if self.title and not self.text.lstrip().startswith(self.title):
            return f"{self.text}\n\n{self.title}"
        return self.text

    @property
    def year(self) -> int | None:
        return int(self.date[:4]) if self.date else None

    def page_at(self, offset: int) -> int | None:
        """The page, from 1, that holds an offset; None for a text without pages."""
        return max(bisect_right(self.page_starts, offset), 1) if self.page_starts else None

    def validate(self) -> None:
        """Refuse what a store could not keep, or could not give back unchanged."""
        if not isinstance(self.id, str) or not self.id or "\0" in self.id:
            raise ClsearchError("the id must be a string that is not empty")
        if not all(isinstance(each, str) for each in (self.title, self.lang or "", *self.references)):
            raise ClsearchError("the title, the language and each reference must be a string")
        if not isinstance(self.text, str) or not self.content.strip():
            raise ClsearchError("there is no text")
        if len(self.text) > LONGEST_TEXT:
            raise ClsearchError(f"the text is longer than {LONGEST_TEXT:,} characters; split it")
        if not isinstance(self.date, str | None):
            raise ClsearchError(f'the date must be a string, such as "{self.date}"')
        if self.date is not None:
            full_date(self.date)
        if taken := RECORD_KEYS & self.metadata.keys():
            raise ClsearchError(f"metadata cannot be called {min(taken)!r}")
        try:
            json.dumps(self.to_record(), ensure_ascii=False, allow_nan=False).encode()
        except (TypeError, ValueError) as error:
            raise ClsearchError(f"the record cannot be written as JSON: {error}") from error

    def to_record(self) -> dict[str, Any]:
        """The flat JSON form."""
        optional = {
            "title": self.title,
            "lang": self.lang,
            "date": self.date,
            "references": list(self.references),
            "page_starts": list(self.page_starts),
            "hidden_spans": [list(span) for span in self.hidden],
        }
        known = {name: value for name, value in optional.items() if value}
        return {"id": self.id, **known, **self.metadata, "text": self.text}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """The reverse of `to_record`."""
        try:
            document = cls(
                record["id"],
                record["text"],
                record.get("title", ""),
                record.get("lang"),
                record.get("date"),
                tuple(record.get("references", ())),
                {name: value for name, value in record.items() if name not in RECORD_KEYS},
                tuple(record.get("page_starts", ())),
                tuple((start, end) for start, end in record.get("hidden_spans", ())),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise ClsearchError(f"it is not a record as `export` writes them: {error!r}") from error
        document.validate()
        return document

    def digest(self) -> str:
        """Equal for two documents exactly when they hold the same record."""
        record = json.dumps(self.to_record(), sort_keys=True)
        return hashlib.blake2b(record.encode(), digest_size=16).hexdigest()
