from pathlib import Path
from typing import Annotated

import typer

from clsearch.cli.options import IndexOption, StoreOption, open_index
from clsearch.cli.output import check_destination, json_line, output_file


def export(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    store: StoreOption = None,
    name: IndexOption = None,
) -> None:
    """Write every document as JSON Lines, which `index` reads back.

    Example: clsearch export --out backup.jsonl
    """
    from clsearch.formats.exporting import as_records

    check_destination("--out", out, endings=["jsonl", "ndjson", "json", "txt"])
    with output_file(out) as file:
        file.writelines(map(json_line, as_records(open_index(store, name).export())))
