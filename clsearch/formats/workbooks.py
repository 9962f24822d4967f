"""XLSX, XLS and ODS: every visible sheet is a table."""

import io
import re
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from clsearch.errors import ClsearchError, Problem
from clsearch.formats import grids, limits
from clsearch.formats.archives import ENCRYPTED, OLD_OFFICE, open_archive, read_part
from clsearch.formats.rows import Row
from clsearch.formats.sources import Source
from clsearch.formats.values import as_text

_FILLED_CELL = re.compile(rb'\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def read_workbook(source: Source, *, needs_text: bool = False) -> Iterator[Row | Problem]:
    data = source.read_bytes(limits.FILE_BYTES)
    if not data.startswith(OLD_OFFICE):
        with open_archive(data) as archive:
            _check_extent(archive)
    try:
        yield from _sheets(CalamineWorkbook.from_filelike(io.BytesIO(data)), source, needs_text)
    except PasswordError:
        raise ClsearchError(ENCRYPTED) from None
    except CalamineError as error:
        raise ClsearchError(f"it is damaged or encrypted ({error})") from None


def _sheets(workbook: CalamineWorkbook, source: Source, needs_text: bool) -> Iterator[Row | Problem]:
    names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    if wanted := source.options.sheet:
        names = [name for name in workbook.sheet_names if name.casefold() == wanted.casefold()]
        if not names:
            raise ClsearchError(
                f"it has no sheet {wanted!r}, only {', '.join(map(repr, workbook.sheet_names))}"
            )
    covers: list[Problem] = []
    for name in names:
        sheet, where = workbook.get_sheet_by_name(name, load_merged_cells=False), f"{source.name}[{name}]"
        if sheet.start is None:
            continue
        lines = ((f"{where}:{at}", list(map(as_text, row))) for at, row in enumerate(sheet.iter_rows(), 1))
        try:
            yield from grids.under_header(lines, source.options.fields, needs_text=needs_text, sheet=name)
        except ClsearchError as error:
            if _holds_sentences(sheet):
                yield Problem(where, f"{error}, or choose a sheet with --sheet")
            else:
                covers.append(Problem(where, str(error)))
    if len(covers) == len(names):
        yield from covers


def _holds_sentences(sheet: Any) -> bool:
    """Tells a table whose text column has an unknown name from a cover sheet or a legend."""
    rows = sheet.to_python(nrows=grids.OPENING_ROWS)
    return sum(any(as_text(cell).count(" ") >= 3 for cell in row) for row in rows) >= 2


def _check_extent(archive: ZipFile) -> None:
    """A sheet is laid out in memory as a full rectangle, so one stray cell far out could exhaust it."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            letters, rows = {b"A"}, 0
            for cell in _FILLED_CELL.finditer(read_part(archive, name)):
                letters.add(cell[1])
                rows = max(rows, int(cell[2]))
            last = max(letters, key=lambda column: (len(column), column))
            width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last)))
            if width * rows > limits.SHEET_CELLS:
                raise ClsearchError(
                    f"a sheet reaches to {last.decode()}{rows}, over the limit of "
                    f"{limits.SHEET_CELLS:,} cells; delete stray cells, or save it as CSV"
                )
