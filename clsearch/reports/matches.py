"""Matched requirements as a sheet to review, or as a page to read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.formats import read_table, workbooks
from clsearch.formats.options import DEFAULTS
from clsearch.formats.reading import opened
from clsearch.reports.sheets import Cell, Marked, Sheet, to_xlsx
from clsearch.requirements.differences import Difference
from clsearch.requirements.relation import Relation, Status
from clsearch.requirements.results import UNRELATED, Matches, Pair, Verdict
from clsearch.requirements.verdicts import key

CLASH, DETAIL = "clash", "detail"
"""The styles of words that contradict the other side, and of those that only differ from it."""

_COLUMNS = {
    "status": 11, "left": 14, "left_text": 55, "right": 14, "right_text": 55, "score": 8, "relation": 11,
    "differences": 38, "verdict": 12, "comment": 30, "key": 30,
}  # fmt: skip
_OTHER_SHEETS = ("Groups", "Headings")
_FONTS = {CLASH: {"bold": True, "font_color": "#C00000"}, DETAIL: {"underline": 1, "font_color": "#8A5A00"}}


@dataclass(frozen=True)
class Entry:
    """A requirement of the left side, with the pairs that are listed under it."""

    document: Document
    status: Status
    pairs: Sequence[Pair]


def entries(matches: Matches) -> Iterator[Entry]:
    """Within one file a pair is listed once, under its earlier requirement."""
    pairs: dict[int, list[Pair]] = {}
    for pair in matches.pairs:
        pairs.setdefault(id(pair.left), []).append(pair)
    for document, status in zip(matches.left, matches.statuses, strict=True):
        if id(document) in pairs or status == Status.NEW:
            yield Entry(document, status, pairs.get(id(document), []))


def marked(text: str, differences: Iterable[Difference]) -> Marked:
    """Highlights the left side of differences."""
    ordered = sorted(differences, key=lambda each: each.kind.contradicts)
    return Marked.of(
        text,
        ((*span, CLASH if each.kind.contradicts else DETAIL) for each in ordered for span in each.left_spans),
    )


def sides(pair: Pair) -> tuple[Marked, Marked]:
    mirrored = map(Difference.mirrored, pair.differences)
    return marked(pair.left.text, pair.differences), marked(pair.right.text, mirrored)


def match_sheet(matches: Matches) -> Sheet:
    """A row for each pair and for each requirement without one. `read_reviews` reads its verdicts back."""
    return Sheet("Matches", _COLUMNS, _rows(matches), {"verdict": [*map(str, Relation), UNRELATED]})


def _rows(matches: Matches) -> Iterator[list[Cell]]:
    listed = {id(entry.document): entry.pairs for entry in entries(matches)}
    for place, (document, status) in enumerate(zip(matches.left, matches.statuses, strict=True)):
        pairs = listed.get(id(document))
        for pair in pairs or ():
            left, right = sides(pair)
            differences = "\n".join(map(str, pair.differences))
            found: list[Cell] = [pair.right.id, right, round(pair.score, 4), pair.relation, differences]
            yield [status, document.id, left, *found, *_review(pair.review, document, pair.right)]
        if pairs == [] or place in matches.notes:
            review = _review(matches.notes.get(place, Verdict()), document, None)
            yield [status, document.id, document.text, *[None] * 5, *review]
    unmatched = set(map(id, matches.unmatched_right))
    for place, document in enumerate(matches.right or (), len(matches.left)):
        if id(document) in unmatched or place in matches.notes:
            review = _review(matches.notes.get(place, Verdict()), None, document)
            label = "unmatched" if id(document) in unmatched else None
            yield [label, None, None, document.id, document.text, None, None, None, *review]


def _review(verdict: Verdict, left: Document | None, right: Document | None) -> list[Cell]:
    return [verdict.verdict, verdict.comment, key(left, right)]


def match_workbook(matches: Matches) -> bytes:
    sheets = [match_sheet(matches)]
    if matches.groups:
        members: list[list[Cell]] = [
            [str(number), member.id, member.text, round(group.weakest, 4)]
            for number, group in enumerate(matches.groups, 1)
            for member in group.members
        ]
        sheets.append(Sheet("Groups", {"group": 8, "id": 14, "text": 90, "weakest link": 14}, members))
    if matches.headings:
        headings = [[each.id, each.text, each.location] for each in matches.headings]
        sheets.append(Sheet("Headings", {"id": 14, "text": 60, "location": 40}, headings))
    return to_xlsx(sheets, _FONTS)


def has_additions(path: Path) -> bool:
    """Whether someone has added columns or sheets to a file from `match`. Any other file is refused."""
    columns = {name for row in read_table(path) if row.sheet not in _OTHER_SHEETS for name in row.cells}
    if not columns >= {"left", "right", "relation"}:
        raise ClsearchError(f"{path} is there, and is no sheet that `match` wrote; name another file")
    if path.suffix.lower() == ".xlsx":
        with opened(path, DEFAULTS) as source:
            if sum(name not in _OTHER_SHEETS for name, _ in workbooks.sheets(source)) > 1:
                return True
    return not columns <= _COLUMNS.keys()


def match_page(matches: Matches, title: str = "Requirements") -> str:
    """One HTML file that needs no network, with the most urgent requirements first."""
    from clsearch.reports.html import render

    listed = list(entries(matches))
    sections = {status: [entry for entry in listed if entry.status == status] for status in Status}
    return render("matches.html", title=title, matches=matches, sections=sections, sides=sides)
