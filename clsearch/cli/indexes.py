"""`list` and `drop`: the indexes of a store, as wholes."""

from typing import Annotated

import typer

from clsearch.cli.options import JsonOption, StoreOption, open_index
from clsearch.cli.output import print_json, print_table, printable
from clsearch.errors import ClsearchError


def list_indexes(as_json: JsonOption = False, store: StoreOption = None) -> None:
    """List the indexes of a store.

    Example: clsearch list --store ./indexes
    """
    listed = []
    for name in open_index(store, None).store.names():
        with open_index(store, name).store.reading() as view:
            listed.append(
                {"name": name, "documents": view.statistics.documents, "model": view.settings.model}
            )
    if as_json:
        print_json({"indexes": listed})
    elif listed:
        print_table(["index", "documents", "model"], (list(each.values()) for each in listed))
    else:
        print("The store holds no index.")


def drop(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The index.")],
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Remove an index for good, with its documents, its lexicon and its scores.

    Example: clsearch drop patents-old
    """
    if not name:  # an unset shell variable must not mean the default index
        raise ClsearchError("name the index to drop")
    index = open_index(store, name)
    index.store.drop()
    if as_json:
        print_json({"dropped": index.store.location})
    else:
        print(printable(f"Dropped {index.store.location}"))
