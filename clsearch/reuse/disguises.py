"""Signs that a text was prepared to slip past a checker, and parts of it that could not be checked."""

from dataclasses import dataclass, replace
from enum import StrEnum

import regex

from clsearch.document import Document, Span
from clsearch.text.words import restore_script

_TWO_SCRIPTS = regex.compile(
    r"(?<!\p{L})(?=\p{L}*?(?:\p{Latin}[\p{Cyrillic}\p{Greek}]|[\p{Cyrillic}\p{Greek}]\p{Latin}"
    r"|\p{Cyrillic}\p{Greek}|\p{Greek}\p{Cyrillic}))\p{L}{3,}"
)
# Soft hyphens and marks of direction come from typesetting, and other scripts need their joiners.
_INVISIBLE = regex.compile(
    r"(?V1)(?<=[\p{Latin}\p{Cyrillic}\d]\s?)[\p{Cf}--[\xad\u200e\u200f]]+"
    r"|(?<=[\p{Latin}\p{Cyrillic}])[\u200e\u200f]+(?=[\p{Latin}\p{Cyrillic}])"
)
_LONGEST_FILLER = 40  # characters


class Trick(StrEnum):
    LOOK_ALIKE_LETTERS = "look-alike letters"
    INVISIBLE_CHARACTERS = "invisible characters"
    HIDDEN_TEXT = "hidden text"
    UNREAD_PAGES = "unread pages"


@dataclass(frozen=True)
class Flag:
    """Something to look at. Each can have an innocent cause, such as text recognition."""

    kind: Trick
    spans: tuple[Span, ...]
    pages: tuple[int, ...]

    @property
    def count(self) -> int:
        return len(self.spans or self.pages)


def flags(document: Document) -> tuple[Flag, ...]:
    text = document.text
    places = {
        Trick.LOOK_ALIKE_LETTERS: [
            word.span() for word in _TWO_SCRIPTS.finditer(text) if restore_script(word[0]) != word[0]
        ],
        Trick.INVISIBLE_CHARACTERS: [found.span() for found in _INVISIBLE.finditer(text)],
        Trick.HIDDEN_TEXT: list(document.hidden),
    }
    found = [
        Flag(kind, tuple(spans), tuple(sorted({document.page_at(start) or 0 for start, _ in spans} - {0})))
        for kind, spans in places.items()
        if spans
    ]
    if unread := document.metadata.get("unread_pages"):
        found.append(Flag(Trick.UNREAD_PAGES, (), tuple(unread)))
    return tuple(found)


def as_seen(document: Document) -> Document:
    """With spaces for hidden fillers and quote marks. Longer hidden text stays, to be searched."""
    pieces, end = [], 0
    for start, stop in sorted(document.hidden):
        if end <= start and stop - start <= _LONGEST_FILLER:
            pieces += [document.text[end:start], " " * (stop - start)]
            end = stop
    return replace(document, text="".join(pieces) + document.text[end:])
