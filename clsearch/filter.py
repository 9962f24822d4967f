"""Which documents a search may return. Every store applies a filter before it cuts its list."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from clsearch.document import Document, full_date

LONGEST_VALUE = 512
"""Characters of a metadata value that can be filtered on. A longer value is matched by its start."""


@dataclass(frozen=True, init=False)
class Filter:
    """All conditions must hold. Several values of one condition are alternatives."""

    languages: tuple[str, ...]
    before: str | None
    """A full date. A document passes if it may be earlier; `is_uncertain` tells whether it may not be."""
    where: tuple[tuple[str, tuple[str, ...]], ...]
    """Fields with their wanted values. A value that ends in "*" is a prefix."""
    exclude: tuple[str, ...]
    """Ids."""
    terms: tuple[tuple[str, ...], ...]
    """A document must hold a term of each group, such as a word's translations."""

    def __init__(
        self,
        languages: str | Collection[str] = (),
        before: str | date | None = None,
        where: Mapping[str, Any] | None = None,
        exclude: str | Collection[str] = (),
        terms: Collection[Collection[str]] = (),
    ) -> None:
        wanted = tuple((name, tuple(_values(value))) for name, value in sorted((where or {}).items()))
        object.__setattr__(self, "languages", tuple(lang.lower() for lang in _several(languages)))
        object.__setattr__(self, "before", full_date(str(before)[:10]) if before else None)
        object.__setattr__(self, "where", wanted)
        object.__setattr__(self, "exclude", _several(exclude))
        object.__setattr__(self, "terms", tuple(map(tuple, terms)))

    def without(self, ids: Collection[str]) -> "Filter":
        return Filter(self.languages, self.before, dict(self.where), (*self.exclude, *ids), self.terms)

    def requiring(self, terms: Collection[Collection[str]]) -> "Filter":
        return Filter(self.languages, self.before, dict(self.where), self.exclude, (*self.terms, *terms))

    def admits(self, document: Document, lang: str, terms: Collection[str] = ()) -> bool:
        """What a store decides, for a document in hand with the language and terms of its analysis."""
        values = list(facets(document)) if self.where else []
        return (
            document.id not in self.exclude
            and (not self.languages or lang in self.languages)
            and (self.before is None or earliest(document.date) < self.before)
            and all(any(term in terms for term in group) for group in self.terms)
            and all(
                any(name == field and _fits(value, each) for field, value in values for each in wanted)
                for name, wanted in self.where
            )
        )

    def is_uncertain(self, document: Document) -> bool:
        """Whether a document passed `before` only because its date is missing or too coarse to tell."""
        if self.before is None:
            return False
        return document.date is None or document.date + "-12-31"[len(document.date) - 4 :] >= self.before


def earliest(day: str | None) -> str:
    """The first day that a date such as "2020" can mean. An undated document can be of any age."""
    return full_date(day) if day else "0001-01-01"


def facets(document: Document) -> Iterator[tuple[str, str]]:
    """Each field and value by which `Filter.where` finds a document."""
    known = {"id": document.id, "title": document.title, "date": document.date, "year": document.year}
    for name, value in {**document.metadata, **known}.items():
        for each in dict.fromkeys(_values(value)):
            yield name, each


def _fits(value: str, wanted: str) -> bool:
    return value.startswith(wanted[:-1]) if wanted.endswith("*") else value == wanted


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, list | tuple | set):
        for each in value:
            yield from _values(each)
    elif value is not None and value != "":
        yield (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))[:LONGEST_VALUE]


def _several(values: str | Collection[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)
