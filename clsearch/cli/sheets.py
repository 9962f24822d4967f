"""--out for results that are one table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clsearch.cli.output import check_destination, output_file
from clsearch.errors import ClsearchError

if TYPE_CHECKING:
    from clsearch.reports.sheets import Sheet

SheetOption = Annotated[
    Path | None,
    typer.Option("--out", metavar="FILE", help="Write the results to a .xlsx, .csv or .tsv file."),
]


def check_sheet(out: Path | None, *inputs: str | Path | None) -> None:
    if out and str(out) != "-" and out.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        raise ClsearchError(f"--out {out} must end in .csv, .tsv or .xlsx")
    check_destination("--out", out, *inputs)


def save_sheet(sheet: "Sheet", out: Path | None, *, for_excel: bool = True) -> None:
    """Without a byte-order mark Excel does not read text as UTF-8; with one, some programs stumble."""
    from clsearch.reports.sheets import to_xlsx, write_csv

    ending = out.suffix.lower() if out else ""
    with output_file(out) as stream:
        if ending == ".xlsx":
            stream.buffer.write(to_xlsx([sheet]))
        else:
            stream.write("\ufeff" if for_excel and ending else "")
            write_csv(sheet, stream, "\t" if ending == ".tsv" else ",")
