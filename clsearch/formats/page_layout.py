"""The words of a printed page, put into reading order and joined into running text."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from clsearch.formats.prose import LINE, PARAGRAPH, SPACE, ProseWriter

_CONJUNCTIONS = {"und", "oder", "bzw.", "sowie", "bis", "and", "or", "и", "или"}
_BROKEN = re.compile(r"[^\W\d_][-\u00ad\u2010]$")
_SENTENCE_END = re.compile(r"[.!?:][\"'”»“)\]]*$")


@dataclass(slots=True)
class Word:
    """Positions are in points from the page's lower left corner."""

    text: str
    left: float
    right: float
    bottom: float
    height: float
    hidden: bool


class Line:
    """Words on one baseline with no wide gap between them."""

    __slots__ = ("bottom", "height", "left", "right", "words")

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.left, self.right = words[0].left, words[-1].right
        longest = max(words, key=lambda word: len(word.text))  # not a footnote mark or an index
        self.bottom, self.height = longest.bottom, longest.height


def lines_of(words: Iterable[Word]) -> list[Line]:
    """In reading order, less the page number, which would otherwise land inside a sentence."""
    runs: list[list[Word]] = []
    for word in words:
        last = runs[-1][-1] if runs else None
        if (
            last
            and abs(word.bottom - last.bottom) < last.height * 0.6
            and -2 < (word.left - last.right) / last.height < 1
        ):
            runs[-1].append(word)
        else:
            runs.append([word])
    lines = list(map(Line, runs))
    for edge in (min, max):
        if len(lines) > 1:
            outermost = edge(lines, key=lambda line: line.bottom)
            is_alone = sum(abs(line.bottom - outermost.bottom) < 2 * line.height for line in lines) == 1
            if is_alone and re.fullmatch(r"-?\d{1,4}-?", "".join(word.text for word in outermost.words)):
                lines.remove(outermost)
    return _by_columns(lines)


def _by_columns(lines: list[Line], depth: int = 0) -> list[Line]:
    """Most programs draw a column at a time, and their order is kept. Some draw across the page."""
    gutter = _gutter(lines) if depth < 2 else None
    if gutter is None:
        return lines
    across = sorted(-line.bottom for line in lines if line.left < gutter < line.right)
    sides = [
        line.left >= gutter for line in lines if len(line.words) > 2 and not line.left < gutter < line.right
    ]
    if not sides[0] and sum(a != b for a, b in pairwise(sides)) <= 3:
        return lines

    def place(line: Line) -> tuple[int, int]:
        """The band between two lines that span the page; then left, right, or the spanning line below."""
        return bisect_left(
            across, -line.bottom
        ), 0 if line.right <= gutter else 1 if line.left >= gutter else 2

    return [
        line
        for _, part in groupby(sorted(lines, key=place), place)
        for line in _by_columns(list(part), depth + 1)
    ]


def _gutter(lines: list[Line]) -> float | None:
    """Where running text stands side by side. A table's cells are too short or too uneven to count."""
    prose = [line for line in lines if len(line.words) > 2]
    if len(prose) < 4:
        return None
    left, right = min(line.left for line in prose), max(line.right for line in prose)
    width = right - left
    starts = sorted(
        {round(line.left) - 2 for line in prose if 0.3 < (line.left - left) / (width or 1) < 0.72}
    )
    if not starts:
        return None
    gutter = min(starts, key=lambda x: sum(line.left < x < line.right for line in prose))
    sides = [line for line in lines if line.right <= gutter], [line for line in lines if line.left >= gutter]
    for side in sides:
        filling = [line for line in side if len(line.words) > 2 and line.right - line.left > width / 5]
        if len(filling) < max(2, 0.6 * len(side)):
            return None
    return gutter if sum(map(len, sides)) > len(lines) / 2 else None


def write_pages(pages: Iterable[list[Line]], writer: ProseWriter) -> None:
    """Each line waits for the next, which decides how it ends."""
    compounds: set[str] = set()
    previous: Line | None = None
    turned = -1
    for lines in pages:
        turned += 1
        drops = [a.bottom - b.bottom for a, b in pairwise(lines) if a.bottom - b.bottom > a.height / 2]
        pitch = median(drops) if drops else 0
        widths = sorted(line.right - line.left for line in lines)
        compounds.update(_bare(word.text) for line in lines for word in line.words if "-" in word.text[1:-1])
        for line in lines:
            if previous:
                broken = _rejoin(previous.words[-1], line.words[0], compounds)
                _write(previous, writer)
                writer.gap("" if broken else _gap(previous, line, pitch, widths[len(widths) * 3 // 4]))
            for _ in range(turned):
                writer.next_page()
            previous, turned = line, 0
    if previous:
        _write(previous, writer)
    for _ in range(turned):
        writer.next_page()


def _write(line: Line, writer: ProseWriter) -> None:
    for at, (hidden, words) in enumerate(groupby(line.words, lambda word: word.hidden)):
        writer.gap(SPACE if at else "")
        writer.write(" ".join(word.text for word in words).replace("\u00ad", ""), hidden=hidden)


def _bare(text: str) -> str:
    return text.lower().strip(".,;:!?()\"'")


def _rejoin(end: Word, start: Word, compounds: set[str]) -> bool:
    """Whether a word runs on into the next line. Drops its hyphen, unless that belongs to the word."""
    if not _BROKEN.search(end.text[-2:]) or not start.text[0].isalnum() or start.text in _CONJUNCTIONS:
        return False
    same_case = start.text[0].islower() or (end.text.isupper() and start.text.isupper())
    if same_case and _bare(end.text + start.text) not in compounds:
        end.text = end.text[:-1]
    return True


def _gap(line: Line, following: Line, pitch: float, full_width: float) -> str:
    drop = line.bottom - following.bottom
    if abs(drop) < line.height / 2:
        return SPACE
    if drop > min(1.35 * pitch, 2.6 * line.height) > 0 or not 0.85 < following.height / line.height < 1.18:
        return SPACE if following.words[0].text[0].islower() else PARAGRAPH
    is_short = line.right - line.left < 0.8 * full_width
    if _SENTENCE_END.search(line.words[-1].text[-6:]):
        is_indented = following.left - line.left > line.height * 0.7
        return PARAGRAPH if is_short or is_indented or drop < 0 else SPACE
    return LINE if is_short and not following.words[0].text[0].islower() else SPACE
