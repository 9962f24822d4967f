"""Rows of cells under a header, wherever the header is."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from clsearch.errors import Problem
from clsearch.formats import columns, exports
from clsearch.formats.rows import Row

Line = tuple[str, list[str]]
"""A location and the cells there."""

OPENING_ROWS = 50


def has_text(header: list[str], chosen: Mapping[str, str]) -> bool:
    return bool(columns.columns_for("text", header, chosen) or exports.recognise(header))


def trimmed(cells: list[str]) -> list[str]:
    """Without the space around cells, and without empty cells at the end."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def past_titles(rows: list[list[str]]) -> int:
    """The place of the first row that is as wide as the table."""
    width = _usual_width(rows)
    return next(
        (at for at, row in enumerate(rows) if len(row) >= width and 2 * sum(map(bool, row)) > width), 0
    )


def find_header(rows: list[list[str]], chosen: Mapping[str, str]) -> int:
    """The first row as wide as the table, unless a row of known names shows that to be a title."""
    usual_width, first_wide = _usual_width(rows), past_titles(rows)
    for at, row in enumerate(rows):
        known = set(map(columns.usual_field, filter(None, row))) - {None}
        stands_out = len(known) + len(chosen) > 1 or exports.recognise(row) or len(row) == usual_width == 1
        if (stands_out or at == first_wide) and len(row) >= min(usual_width, 2) and has_text(row, chosen):
            return at
    return first_wide


def under_header(
    lines: Iterable[Line | Problem], chosen: Mapping[str, str], *, needs_text: bool, sheet: str = ""
) -> Iterator[Row | Problem]:
    items = (line if isinstance(line, Problem) else (line[0], trimmed(line[1])) for line in lines)
    filled = (item for item in items if isinstance(item, Problem) or item[1])
    opening = list(islice(filled, OPENING_ROWS))
    yield from (item for item in opening if isinstance(item, Problem))
    first_lines = [item for item in opening if not isinstance(item, Problem)]
    if not first_lines:
        return
    at = find_header([cells for _, cells in first_lines], chosen)
    written = first_lines[at][1]
    header = _distinct(written)
    if needs_text and not has_text(header, chosen):
        raise columns.no_such_column("text", header, chosen)
    for item in chain(first_lines[at + 1 :], filled):
        if isinstance(item, Problem):
            yield item
            continue
        location, cells = item
        if cells == written and len(cells) > 1:  # exports that were pasted together
            continue
        if len(cells) > len(header) and not sheet:
            counts = f"{len(cells)} cells under a header of {len(header)}"
            yield Problem(location, f"it has {counts}; put a cell that holds the separator in quotes")
            continue
        names = header if len(cells) <= len(header) else _distinct(header + [""] * (len(cells) - len(header)))
        yield Row(dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=True)), location, sheet)


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, written in enumerate(header, 1):
        name = " ".join(written.split()) or f"column {number}"
        while name in names:
            name = f"{name} {number}"
        names[name] = None
    return list(names)
