"""The report of `check`: one HTML file with no scripts and nothing to fetch."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from clsearch.document import Document, Span
from clsearch.reports.html import render
from clsearch.reuse.apparatus import Zone
from clsearch.reuse.disguises import Flag, Trick
from clsearch.reuse.results import Check, Passage, Source

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#b0508a", "#b07d00", "#5b4bb7", "#2a8fa8", "#8a5a2b")
_CONTEXT = 90  # characters on either side of a passage
_EXAMPLES = 5  # of each flag
_LONGEST_EXAMPLE = 300
_MOST_TICKS = 12


@dataclass(frozen=True)
class Excerpt:
    """One side of a passage."""

    before: str
    pieces: list[tuple[str, bool]]
    """Each with whether the other side has it too."""
    after: str
    place: str

    @classmethod
    def of(cls, document: Document, span: Span, words: Sequence[Span]) -> "Excerpt":
        text, (start, end) = document.text, span
        cuts = [start, *(edge for word in words for edge in word), end]
        pieces = [(text[a:b], place % 2 == 1) for place, (a, b) in enumerate(pairwise(cuts)) if a < b]
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
        if start > _CONTEXT:
            before = "… " + before.partition(" ")[2]
        if end + _CONTEXT < len(text):
            after = after.rpartition(" ")[0] + " …"
        first, last = document.page_at(start), document.page_at(end - 1)
        pages = "" if first is None else f"page {first}, " if first == last else f"pages {first}–{last}, "
        return cls(before, pieces, after, f"{pages}characters {start:,}–{end:,}")


@dataclass(frozen=True)
class Listed:
    """A source as the report names it. Near-duplicates share a number and a colour."""

    source: Source
    number: int

    @property
    def colour(self) -> str:
        return _COLOURS[(self.number - 1) % len(_COLOURS)]


@dataclass(frozen=True)
class Exhibit:
    number: int
    passage: Passage
    listed: Listed
    ours: Excerpt
    theirs: Excerpt


@dataclass(frozen=True)
class Case:
    """All that the template shows for one checked text."""

    check: Check
    sources: list[Listed]
    exhibits: list[Exhibit]
    """Those that are counted, in the order of the text."""
    repeats: list[Exhibit]
    """From sources that fit as well as the credited one."""

    @classmethod
    def of(cls, check: Check) -> "Case":
        numbers: dict[str, int] = {}
        sources = [
            Listed(source, numbers.setdefault(source.duplicate_of or source.id, len(numbers) + 1))
            for source in check.sources
        ]
        sources.sort(key=lambda listed: listed.number)
        counted: list[tuple[Passage, Listed]] = []
        repeated: list[tuple[Passage, Listed]] = []
        for listed in sources:
            for passage in listed.source.passages:
                is_new = passage.credited and not _shown(passage, listed, sources)
                (counted if is_new else repeated).append((passage, listed))
        zones = list(Zone)
        counted.sort(key=lambda each: (zones.index(each[0].zone), each[0].start))
        repeated.sort(key=lambda each: each[0].start)
        exhibits = [
            Exhibit(
                number,
                passage,
                listed,
                Excerpt.of(check.document, passage.span, passage.words),
                Excerpt.of(listed.source.document, passage.source_span, passage.source_words),
            )
            for number, (passage, listed) in enumerate([*counted, *repeated], 1)
        ]
        return cls(check, sources, exhibits[: len(counted)], exhibits[len(counted) :])

    def percent(self, offset: int) -> str:
        return f"{100 * offset / len(self.check.document.text):.3f}%"

    def ticks(self) -> list[tuple[int, int]]:
        """Page numbers with their offsets."""
        starts = self.check.document.page_starts
        return list(enumerate(starts, 1))[:: len(starts) // _MOST_TICKS + 1]

    def examples(self, flag: Flag) -> Iterator[str]:
        text = self.check.document.text
        margin = 12 if flag.kind == Trick.INVISIBLE_CHARACTERS else 0
        for start, end in flag.spans[:_EXAMPLES]:
            example = text[max(start - margin, 0) : min(end + margin, start + _LONGEST_EXAMPLE)]
            if flag.kind == Trick.LOOK_ALIKE_LETTERS:
                yield f"{example} ({_odd_letters(example)})"
            else:
                yield "".join(f"[U+{ord(c):04X}]" if unicodedata.category(c) == "Cf" else c for c in example)


def render_report(checks: Check | Sequence[Check]) -> str:
    cases = [Case.of(check) for check in ([checks] if isinstance(checks, Check) else checks)]
    return render("reuse.html", cases=cases, today=date.today())


def _shown(passage: Passage, listed: Listed, sources: Sequence[Listed]) -> bool:
    """Whether a near-duplicate's passage lies within one of the source that stands for the group."""
    leader = next((each.source for each in sources if each.source.id == listed.source.duplicate_of), None)
    others = leader.passages if leader else ()
    return any(other.start <= passage.start and passage.end <= other.end for other in others)


def _odd_letters(word: str) -> str:
    """Those from the alphabet that the word has least of."""
    scripts = [unicodedata.name(letter, "other").split()[0].title() for letter in word]
    rarest = min(scripts, key=scripts.count)
    letters = dict.fromkeys(letter for letter, script in zip(word, scripts, strict=True) if script == rarest)
    return f"{rarest} {', '.join(letters)}"
