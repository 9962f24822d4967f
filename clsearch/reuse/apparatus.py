"""Quotations and the bibliography: text that may honestly repeat a source, and is counted apart."""

from bisect import bisect_left
from dataclasses import dataclass
from enum import StrEnum

import regex

from clsearch.document import Span
from clsearch.reuse.spans import merged


class Zone(StrEnum):
    BODY = "body"
    QUOTATION = "quotation"
    BIBLIOGRAPHY = "bibliography"


# A mark that is not closed within 5,000 characters, about two pages, opens nothing.
_QUOTATION = regex.compile(
    r"""(?<![\p{L}\p{N}])(?:
        «(?:[^«»]|«[^«»]{1,200}»(?=[^«»]{0,5000}»)){1,5000}+»
      | »(?=\w)[^«»]{1,5000}+«
      | „[^„“”"]{1,5000}+[“”"]
      | “(?=[\w…\[.])(?:[^„“”]|(?<=\n)“){1,5000}+”
      | "(?=[\w…\[])[^"]{1,5000}+(?<=\S)"
      | ‘(?:[^‘’]|’(?=\w)){1,5000}+’
      | ‚[^‚‘]{1,5000}+‘
      | ^>[ ].*
    )""",
    regex.VERBOSE | regex.MULTILINE,
)
_HEADING = regex.compile(
    r"""^[ \t#*\ufeff]*(?:[\dIVX]{1,4}\.?[ \t]+)?(?:
        references | bibliography | works\ cited | literature(?:\ cited)? | reference\ list
      | list\ of\ (?:references|sources) | sources
      | (?:literatur|quellen)(?:verzeichnis|liste|angaben)? | bibliogra(?:f|ph)ie | referenzen
      | (?:quellen-?\ und\ literatur|literatur-?\ und\ quellen)(?:verzeichnis)?
      | (?:список\ )?(?:(?:использ|цитир)\w+\ )?(?:литератур[аы]|источник(?:и|ов))(?:\ и\ \w+)?
      | библиография | библиографический\ список
    )[ \t*.:\r]*$""",
    regex.VERBOSE | regex.MULTILINE | regex.IGNORECASE,
)
_REFERENCE_SIGN = regex.compile(
    r"\b(?:1[5-9]|20)\d\d[a-z]?(?=[.,;:)]|\s*$)|https?://|\bdoi\b|\bISBN\b|\b\p{Lu}\.[ ,\p{Lu}]|\bet al\b",
    regex.MULTILINE,
)
_LONGEST_GAP = 300  # characters of a reference with no year, address or initial


@dataclass(frozen=True)
class Apparatus:
    quotations: list[Span]
    bibliographies: list[Span]

    @classmethod
    def of(cls, text: str) -> "Apparatus":
        return cls(
            merged((found.span() for found in _QUOTATION.finditer(text)), reach=2), _bibliographies(text)
        )

    def zone(self, sentence: Span) -> Zone:
        """Where most of a sentence lies."""
        start, end = sentence
        for zone, spans in ((Zone.BIBLIOGRAPHY, self.bibliographies), (Zone.QUOTATION, self.quotations)):
            near = spans[max(bisect_left(spans, (start,)) - 1, 0) : bisect_left(spans, (end,))]
            if 2 * sum(max(min(end, last) - max(start, first), 0) for first, last in near) > end - start:
                return zone
        return Zone.BODY


def _bibliographies(text: str) -> list[Span]:
    """Each runs from its heading for as long as the lines look like references, so prose ends it."""
    found: list[Span] = []
    for heading in _HEADING.finditer(text):
        if found and heading.end() <= found[-1][1]:
            continue
        end = heading.end()
        while sign := _REFERENCE_SIGN.search(text, end, end + _LONGEST_GAP):
            end = sign.end()
        if end > heading.end():
            line_end = text.find("\n", end, end + _LONGEST_GAP)
            found.append((heading.start(), line_end if line_end > 0 else min(end + _LONGEST_GAP, len(text))))
    return merged(found)
