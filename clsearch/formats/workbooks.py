"""XLSX, XLS and ODS: every visible sheet is a table."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from clsearch.errors import ClsearchError, Problem
from clsearch.formats import grids, limits
from clsearch.formats.archives import ENCRYPTED, OLD_OFFICE, open_archive, read_part
from clsearch.formats.rows import Row
from clsearch.formats.sources import Source
from clsearch.formats.values import as_text

_FILLED_CELL = re.compile(rb'\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def read_workbook(source: Source, *, needs_text: bool = False) -> Iterator[Row | Problem]:
    covers: list[Problem] = []
    has_table = False
    for name, lines in sheets(source):
        opening, where = list(islice(lines, grids.OPENING_ROWS)), f"{source.name}[{name}]"
        try:
            yield from grids.under_header(
                chain(opening, lines), source.options.fields, needs_text=needs_text, sheet=name
            )
        except ClsearchError as error:
            if not _holds_sentences(opening):
                covers.append(Problem(where, str(error)))
                continue
            yield Problem(where, f"{error}, or choose a sheet with --sheet")
        has_table = True
    if not has_table:
        yield from covers


def sheets(source: Source) -> Iterator[tuple[str, Iterator[grids.Line]]]:
    """The name and the rows of each sheet that is to be read and is not empty."""
    data = source.read_bytes(limits.FILE_BYTES)
    if not data.startswith(OLD_OFFICE):
        with open_archive(data) as archive:
            _check_extent(archive)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in _chosen(workbook, source.options.sheet):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.start is not None:
                yield name, _lines(sheet, f"{source.name}[{name}]")
    except PasswordError:
        raise ClsearchError(ENCRYPTED) from None
    except CalamineError as error:
        raise ClsearchError(f"it is damaged or encrypted ({error})") from None


def _chosen(workbook: CalamineWorkbook, wanted: str | None) -> list[str]:
    if not wanted:
        return [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    if names := [name for name in workbook.sheet_names if name.casefold() == wanted.casefold()]:
        return names
    raise ClsearchError(f"it has no sheet {wanted!r}, only {', '.join(map(repr, workbook.sheet_names))}")


def _lines(sheet: CalamineSheet, where: str) -> Iterator[grids.Line]:
    return ((f"{where}:{at}", list(map(as_text, row))) for at, row in enumerate(sheet.iter_rows(), 1))


def _holds_sentences(lines: list[grids.Line]) -> bool:
    """Tells a table whose text column has an unknown name from a cover sheet or a legend."""
    return sum(any(cell.count(" ") >= 3 for cell in cells) for _, cells in lines) >= 2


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
