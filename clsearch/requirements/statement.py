"""A requirement taken apart: what it is about, and the exact points that embeddings are blind to."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

from clsearch.document import Span
from clsearch.requirements.obligation import Clauses, Modal, Negation, read_obligation
from clsearch.requirements.phrasebooks import PHRASEBOOKS, Cue, Phrasebook, Tag
from clsearch.requirements.quantities import Quantity, find_quantities
from clsearch.text.words import normalise, split_words

NUMBERING = (
    r"(?:[-*•▪–]|\d++(?:\.\d++){2,}+[a-z]{0,4}\.?"
    r"|\d++\.\d++[a-z]?\.?(?=\s+(?:[A-ZÄÖÜА-ЯЁ][a-zäöüа-яё]|[AВ]\s|[A-Z]{4}))"
    r"|\d{1,3}[.)]|\[?[A-Z][A-Z_-]++\d[\d.-]*+(?:\]:?|:))"
)
"""A bullet, "4.2.1", "3." or "REQ-12:" before a text."""

_OPENING_NUMBER = re.compile(rf"\s*+(?:{NUMBERING}\s++)?")
# Left as it is, the micro sign would pass for a disguise, and "µA" would lose its capital.
_TYPESET = str.maketrans("’‘\xa0\u202f\u2009‑‐ё\xb5", "''   --е\u03bc")
_PLAIN = re.compile(r"[\x00-\x7fäöüÄÖÜß°€–„“”«»]*|[^a-zA-Z\u0300-\u036f\u200b-\u200f\u2060\ufeff\xad]*")
_WORD = re.compile(r"\w+")
_EMPTY = frozenset({Tag.SHALL, Tag.NEED, Tag.SHOULD, Tag.SHALL_OR_SHOULD, Tag.MAY, Tag.CAN, Tag.ABLE})


@dataclass(frozen=True, eq=False)
class Statement:
    """Spans are offsets into `text`."""

    text: str
    lang: str
    cues: Sequence[Cue]
    quantities: Sequence[Quantity]
    modals: Sequence[Modal]
    negations: Sequence[Negation]
    negative_words: Sequence[Span]
    contrasts: Mapping[str, Mapping[str, Span]]
    """By axis, where each of its values is first named."""
    clauses: Clauses
    boilerplate: Sequence[Span]
    """With the modal verbs, whose force is compared apart."""

    @classmethod
    def read(cls, text: str, lang: str) -> "Statement":
        """A language without a phrasebook gets the English one, which still reads digits and unit symbols."""
        book = PHRASEBOOKS.get(lang, PHRASEBOOKS["en"])
        cased = _tidy(text)
        lower = cased.replace("İ", "I").lower().replace("ё", "е")  # the one letter that grows in lower case
        numbering = _OPENING_NUMBER.match(cased)
        start = numbering.end() if numbering else 0
        lower = " " * start + lower[start:]

        cues = [Cue(*found) for found in book.cues.find(lower)]
        quantities = find_quantities(lower, cased, cues, book)
        clauses = Clauses(lower, cues)
        modals, negations = read_obligation(cased, cues, quantities, clauses)
        opening, negative_word = _patterns(book)
        found = opening.match(lower, start)
        return cls(
            text,
            lang,
            cues,
            quantities,
            modals,
            negations,
            [word.span() for word in negative_word.finditer(lower)],
            _contrasts(lower, book, quantities),
            clauses,
            [
                (0, found.end() if found else start),
                *((cue.start, cue.end) for cue in cues if cue.tag in _EMPTY),
            ],
        )

    def tagged(self, *tags: Tag) -> list[Span]:
        return [(cue.start, cue.end) for cue in self.cues if cue.tag in tags]

    @property
    def compared_apart(self) -> list[Span]:
        """What says nothing about the subject."""
        return [*self.boilerplate, *self.tagged(Tag.NOT, Tag.FORBIDDEN)]

    @property
    def subject(self) -> str:
        """What the sentence encoder reads. It cannot tell that 500 ms is 0,5 s, so measures are left out."""
        measures = [(each.start, each.end) for each in self.quantities if each.unit]
        pieces, done = [], 0
        for start, end in sorted([*self.compared_apart, *measures]):
            pieces.append(self.text[done:start])
            done = max(done, end)
        return " ".join("".join([*pieces, self.text[done:]]).split()) or self.text

    def is_abbreviation(self, span: Span) -> bool:
        word = self.text[span[0] : span[1]]
        return (
            word.isupper() and len(word) > 1 and word.isascii() and word.isalpha() and not self.text.isupper()
        )

    def agreements(self, other: "Statement") -> set[int]:
        """The offsets of words such as "unlock" for which the other has a word of the same meaning."""
        shared = self.contrasts.keys() & other.contrasts.keys()
        spans = [
            span
            for axis in shared
            for value, span in self.contrasts[axis].items()
            if value in other.contrasts[axis]
        ]
        return {offset for span in spans for offset in range(*span)}

    @cached_property
    def words(self) -> list[str]:
        """Function words too, but not what is compared apart."""
        return [found[0].lower() for found in self._words()]

    @property
    def neighbours(self) -> frozenset[int]:
        """A hash of every two words that follow each other."""
        return frozenset(map(hash, pairwise(["", *self.words, ""])))

    def span_of_word(self, place: int) -> Span:
        return self._words()[place].span()

    def _words(self) -> list[re.Match[str]]:
        apart = {offset for start, end in self.compared_apart for offset in range(start, end)}
        return [found for found in _WORD.finditer(self.text) if found.start() not in apart]


def _tidy(text: str) -> str:
    """Of the same length, with hidden characters and look-alike letters put right."""
    text = text.translate(_TYPESET)
    if _PLAIN.fullmatch(text):
        return text
    words, pieces = split_words(text), []
    for gap, form in zip(words.gaps, words.forms, strict=True):
        word = normalise(form)
        is_disguised = word != form.lower() and word.isalpha() and 1 < len(word) <= len(form)
        pieces += [gap, word.ljust(len(form)) if is_disguised else form]
    tidied = "".join(pieces)
    return tidied + text[len(tidied) :]


def _contrasts(text: str, book: Phrasebook, quantities: Sequence[Quantity]) -> dict[str, dict[str, Span]]:
    bounds = {offset for each in quantities if each.cue for offset in range(each.cue.start, each.cue.end)}
    axes: dict[str, dict[str, Span]] = defaultdict(dict)
    for meaning, start, end in book.contrasts.find(text):
        if start not in bounds:
            axis, _, value = meaning.partition(":")
            axes[axis].setdefault(value, (start, end))
    return dict(axes)


@cache
def _patterns(book: Phrasebook) -> tuple[re.Pattern[str], re.Pattern[str]]:
    return re.compile(book.opening), re.compile(rf"\b(?:{book.negative_word})\b")
