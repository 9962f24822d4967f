"""The text of a file that is one document."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from clsearch.document import Span

PARAGRAPH = "\n\n"
LINE = "\n"
CELL = "\t"
SPACE = " "
SMALLEST_VISIBLE_PT = 4.0

_FULLEST_PAGE_CHARS = 4000
_STRENGTH = ["", SPACE, CELL, LINE, PARAGRAPH]
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
_HAS_LIGATURE = re.compile("[ﬀ-ﬆ]")


@dataclass(frozen=True)
class Prose:
    text: str
    title: str = ""
    lang: str | None = None
    page_starts: tuple[int, ...] = ()
    hidden: tuple[Span, ...] = ()
    unread_pages: tuple[int, ...] = ()


class ProseWriter:
    """Collects text, and the offsets of pages and hidden parts. Gaps that meet become the widest of them."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._gap = ""
        self._row_start = 0
        self._pages_due = 0
        self._page_starts = [0]
        self._hidden: list[Span] = []
        self._in_hidden = False

    def write(self, text: str, *, hidden: bool = False) -> None:
        words = text.strip(SPACE)
        if text.startswith(SPACE):
            self.gap(SPACE)
        if not words:
            return
        if _HAS_LIGATURE.search(words):
            words = words.translate(_LIGATURES)
        gap = self._gap if self._parts else ""
        start = self._length + len(gap)
        self._parts += (gap, words)
        self._length = start + len(words)
        self._page_starts += [start] * self._pages_due
        self._gap, self._pages_due = SPACE if text.endswith(SPACE) else "", 0
        if not words.isspace():
            if hidden:
                self._hidden.append((self._hidden.pop()[0] if self._in_hidden else start, self._length))
            self._in_hidden = hidden

    def gap(self, gap: str) -> None:
        if _STRENGTH.index(gap) > _STRENGTH.index(self._gap):
            self._gap = gap

    def next_row(self) -> None:
        self.gap(LINE)
        self._row_start = self._length

    def next_cell(self) -> None:
        """Keeps the cells of a row on one line, although each ends with a paragraph."""
        if self._length > self._row_start:
            self._gap = CELL

    def next_page(self) -> None:
        self._pages_due += 1

    @property
    def at_page_start(self) -> bool:
        return self._pages_due > 0 or not self._parts

    def finish(self) -> Prose:
        starts = (*self._page_starts, *[self._length] * self._pages_due)
        return Prose("".join(self._parts), page_starts=starts, hidden=tuple(self._hidden))


def is_white(rgb: str) -> bool:
    """Whether a colour, as six hexadecimal digits, cannot be told from white paper."""
    return bool(re.fullmatch("(?:f[0-9a-f]){3}", rgb.lower().removeprefix("#")))


def with_real_pages(prose: Prose, is_laid_out: bool) -> Prose:
    """Without pages if only typed breaks are known and they cannot be all: no number beats a wrong one."""
    lengths = [end - start for start, end in pairwise([*prose.page_starts, len(prose.text)])]
    is_known = is_laid_out or (len(lengths) > 1 and max(lengths) <= _FULLEST_PAGE_CHARS)
    return prose if is_known else replace(prose, page_starts=())
