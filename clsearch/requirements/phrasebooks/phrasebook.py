"""The shape of what is known about one language's requirement prose."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Tag(Enum):
    SHALL = auto()
    NEED = auto()  # "shall", but with a negation it frees rather than forbids: "muss nicht"
    SHOULD = auto()
    SHALL_OR_SHOULD = auto()
    MAY = auto()
    CAN = auto()  # a permission or an ability
    ABLE = auto()
    FORBIDDEN = auto()
    ONLY = auto()

    NOT = auto()
    AVOID = auto()  # can say what another text says with "shall not": "prevent"
    WITHOUT = auto()  # can say what another text says with "not" in a condition: "unless"

    AT_LEAST = auto()
    AT_MOST = auto()
    WITHIN = auto()  # an upper bound that a translation may leave unsaid
    MORE = auto()
    LESS = auto()
    OR_MORE = auto()  # follows its number
    OR_LESS = auto()
    EXCEED = auto()  # stands on either side of its number
    FALL_SHORT = auto()

    CLAUSE = auto()
    REFERENCE = auto()  # the number after it points to a place in a document
    FILLER = auto()  # a translation may do without it: "Das Gewicht muss 5 kg betragen"
    IDIOM = auto()  # holds a cue word but is no cue: "not only"


class Cue(NamedTuple):
    tag: Tag
    start: int
    end: int


class Phrases(Generic[T]):
    """Comma-separated regular expressions for each meaning. "~" is any ending; a space is any white space."""

    def __init__(self, table: Mapping[T, str]) -> None:
        self._table = table
        self.meaning = lru_cache(maxsize=2**16)(self._meaning)

    @cached_property
    def _entries(self) -> list[tuple[str, T]]:
        """Those of most words first, so that "no more than" wins over "no"."""
        entries = [
            (" ".join(phrase.split()), meaning)
            for meaning, phrases in self._table.items()
            for phrase in phrases.split(",")
        ]
        entries.sort(key=lambda entry: -entry[0].count(" "))
        return [(phrase.replace(" ", r"\s++").replace("~", r"\w*+"), meaning) for phrase, meaning in entries]

    @cached_property
    def _finder(self) -> re.Pattern[str]:
        return re.compile(rf"\b(?=\w)(?:{'|'.join(phrase for phrase, _ in self._entries)})(?!\w)")

    @cached_property
    def _namer(self) -> re.Pattern[str]:
        """Groups make a search several times slower, so they only name what was found."""
        return re.compile(rf"(?:{'|'.join(f'({phrase})' for phrase, _ in self._entries)})(?!\w)")

    def _meaning(self, phrase: str) -> T | None:
        return self._named(self._namer.fullmatch(phrase))

    def _named(self, found: re.Match[str] | None) -> T | None:
        return self._entries[found.lastindex - 1][1] if found and found.lastindex else None

    def find(self, text: str) -> Iterator[tuple[T, int, int]]:
        for found in self._finder.finditer(text):
            if (meaning := self.meaning(found[0])) is None:  # its pattern looks at the words after it
                meaning = self._named(self._namer.match(text, found.start()))
            if meaning is not None:
                yield meaning, *found.span()


@dataclass(frozen=True, eq=False)
class Phrasebook:
    """All patterns are for lower-case text with "е" for "ё"."""

    cues: Phrases[Tag]
    opening: str
    """What a requirement may begin with and say nothing by."""
    group_mark: str
    """Between thousands. Any other single point or comma is a decimal mark."""
    numerals: Phrases[float]
    fuses_numerals: bool
    """Whether a number of several parts is one word, as "fünfundzwanzig" is."""
    articles: frozenset[str]
    """Words for 1 that count only before a unit or after a bound."""
    units: Phrases[str]
    """Pint's names for the words that Pint does not know."""
    prefixes: Mapping[str, str]
    per: str
    range_start: str
    range_end: str
    """What stands between the ends of a range that `range_start` opened."""
    negative_word: str
    """A word with a negation built in: "unencrypted", but not "unlocked"."""
    reversing_prefix: str
    """What turns a word into its opposite: "deregister"."""
    conjunctions: frozenset[str]
    """Words whose two sides may change places."""
    hinges: frozenset[str]
    """Function words of which one in place of another changes the meaning."""
    contrasts: Phrases[str]
    """Words that exclude each other but have close vectors. Each meaning is "axis:value"."""
