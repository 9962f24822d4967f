from typing import Annotated

import typer

from clsearch.cli.options import IndexOption, JsonOption, StoreOption, open_index
from clsearch.cli.output import print_json, report
from clsearch.cli.reading import meant_ids
from clsearch.errors import Problem


def delete(
    ids: Annotated[
        list[str],
        typer.Argument(metavar="ID", help="The documents to remove. A file's path stands for its id."),
    ],
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
) -> None:
    """Remove documents from an index.

    Example: clsearch delete EP1234567 EP7654321
    """
    index = open_index(store, name)
    with index.store.reading() as view:
        ids = meant_ids(ids, view.held, None)
    deleted = index.delete(ids)
    missing = sorted(set(ids) - set(deleted))
    if as_json:
        print_json({"deleted": deleted, "missing": missing})
    else:
        print(f"{len(deleted):,} deleted")
    report([Problem(index.store.location, "there is no such document", id) for id in missing])
