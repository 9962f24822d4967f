"""Tables as CSV or XLSX, in which no text becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import Any, TextIO

from clsearch.errors import ClsearchError

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[-+]\d+(?:[.,]\d+)?")
_ROWS, _CELL_CHARACTERS = 1_048_576, 32_767  # the most that Excel holds


@dataclass(frozen=True)
class Marked:
    """A text in runs, each with the name of its style, or "" for none."""

    runs: Sequence[tuple[str, str]]

    @classmethod
    def of(cls, text: str, spans: Iterable[tuple[int, int, str]]) -> "Marked":
        """Where spans overlap, the later one wins."""
        styles = [""] * len(text)
        for start, end, style in spans:
            styles[start:end] = [style] * (end - start)
        runs, done = [], 0
        for style, run in groupby(styles):
            start, done = done, done + len(list(run))
            runs.append((text[start:done], style))
        return cls(runs)

    def __str__(self) -> str:
        return "".join(text for text, _ in self.runs)


Cell = str | float | Marked | None


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: Mapping[str, int]
    """Each name with its width, in characters."""
    rows: Iterable[Sequence[Cell]]
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Values that a column offers in a list. Others may be typed."""


def write_csv(sheet: Sheet, stream: TextIO, separator: str = ",") -> None:
    """A text that a spreadsheet would run gets an apostrophe before it."""
    rows = chain([list(sheet.columns)], sheet.rows)
    csv.writer(stream, delimiter=separator).writerows(map(_defused, row) for row in rows)


def _defused(cell: Cell) -> str | float | None:
    if not isinstance(cell, str | Marked):
        return cell
    text = str(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def to_xlsx(sheets: Iterable[Sheet], styles: Mapping[str, Mapping[str, Any]] | None = None) -> bytes:
    """`styles` has XlsxWriter's font properties for each style of a marked text."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        fonts = {name: book.add_format(style) for name, style in {"": {}, **(styles or {})}.items()}
        heading = book.add_format({"bold": True, "bg_color": "#E8ECF2"})
        # In the text format, "007" stays "007" and "=1" stays text even when the cell is edited.
        text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        number = book.add_format({"num_format": "0.000", "valign": "top"})
        plain = book.add_format({"valign": "top"})
        for sheet in sheets:
            page, last = book.add_worksheet(sheet.name), 0
            for column, (name, width) in enumerate(sheet.columns.items()):
                page.set_column(column, column, width, text)
                _write_text(page, (0, column), name, fonts, heading)
            for last, column, cell in _cells(sheet):
                if isinstance(cell, str | Marked):
                    _write_text(page, (last, column), cell, fonts, text)
                else:
                    is_plain = isinstance(cell, int) or 0 < cell < 0.01  # three places would hide that
                    page.write_number(last, column, cell, plain if is_plain else number)
            page.freeze_panes(1, 0)
            page.autofilter(0, 0, last, len(sheet.columns) - 1)
            for name, values in sheet.choices.items():
                column = list(sheet.columns).index(name)
                rule = {"validate": "list", "source": list(values), "show_error": False}
                page.data_validation(1, column, max(last, 1), column, rule)
    return file.getvalue()


def _cells(sheet: Sheet) -> Iterator[tuple[int, int, str | float | Marked]]:
    for row, cells in enumerate(sheet.rows, 1):
        if row == _ROWS or any(len(str(cell)) > _CELL_CHARACTERS for cell in cells):
            raise ClsearchError(
                f"a workbook holds {_ROWS:,} rows and {_CELL_CHARACTERS:,} characters in a cell, "
                f"and row {row + 1:,} is past that; write CSV"
            )
        yield from ((row, column, cell) for column, cell in enumerate(cells) if cell or cell == 0)


def _write_text(
    page: Any, at: tuple[int, int], cell: str | Marked, fonts: Mapping[str, Any], format: Any
) -> None:
    runs = [(cell, "")] if isinstance(cell, str) else cell.runs
    if len(runs) == 1 and len(runs[0][0]) > 1 and (runs[0][1] or runs[0][0].startswith("<r>")):
        # XlsxWriter styles no fewer than two runs, and takes a plain "<r>...</r>" for its own markup.
        ((whole, style),) = runs
        runs = [(whole[0], style), (whole[1:], style)]
    if len(runs) > 1:
        page.write_rich_string(*at, *(part for text, style in runs for part in (fonts[style], text)), format)
    else:
        page.write_string(*at, str(cell), format)
