from dataclasses import asdict
from typing import Annotated

import typer

from clsearch.cli import reading
from clsearch.cli.options import IndexOption, JsonOption, ModelOption, StoreOption, open_index
from clsearch.cli.output import print_json, report, showing_progress


def index(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help='Files or folders; "-" is standard input.')
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite an id that another source holds.")
    ] = False,
    default_language: Annotated[
        str,
        typer.Option(metavar="CODE", help="For a new index: the language of texts whose words do not tell."),
    ] = "en",
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
    field: reading.FieldOption = None,
    id_prefix: reading.IdPrefixOption = "",
    id_root: reading.IdRootOption = None,
    date_order: reading.DateOrderOption = None,
    encoding: reading.EncodingOption = None,
    format: reading.FormatOption = None,
    sheet: reading.SheetOption = None,
) -> None:
    """Add documents to an index, or update them by id.

    Example: clsearch index patents.jsonl papers/
    """
    from clsearch.formats import read

    options = reading.read_options(
        field,
        id_prefix=id_prefix,
        id_root=id_root,
        date_order=date_order,
        encoding=encoding,
        format=format,
        sheet=sheet,
    )
    with showing_progress() as progress:
        result = open_index(store, name, model, progress, default_language).add(
            read(paths, options), replace=replace
        )
    if as_json:
        print_json(asdict(result))
    else:
        failed = f", {len(result.problems):,} with problems" if result.problems else ""
        print(f"{result.added:,} added, {result.updated:,} updated, {result.unchanged:,} unchanged{failed}")
    report(result.problems)
