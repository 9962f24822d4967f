from dataclasses import asdict
from typing import Annotated

import typer

from clsearch.cli.options import (
    IndexOption,
    JsonOption,
    ModelOption,
    ReplicasOption,
    ShardsOption,
    StoreOption,
    open_index,
)
from clsearch.cli.output import note, print_json, printable, showing_progress


def reindex(
    to: Annotated[
        str | None, typer.Option(metavar="FOLDER|URL", help="Copy to this store, and keep the original.")
    ] = None,
    to_index: Annotated[
        str | None, typer.Option(metavar="NAME", help="Copy under this name, and keep the original.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite an index that is there.")] = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
    shards: ShardsOption = None,
    replicas: ReplicasOption = None,
) -> None:
    """Rebuild an index under a new model or format, or copy it to another store. Searches go on meanwhile.

    Example: clsearch reindex --model labse
    """
    from clsearch import reindexing
    from clsearch.stores import open_store

    target = open_store(to or store, to_index or name, shards=shards, replicas=replicas)
    with showing_progress() as progress:
        index = open_index(store, name, progress=progress)
        result = reindexing.reindex(index, model=model, to=target, overwrite=replace)
    if result.dropped:
        note(f"dropped what was fitted to the old model; make it again: {', '.join(result.dropped)}")
    if as_json:
        print_json(asdict(result))
    else:
        print(printable(f"{result.documents:,} documents at {result.store}, with {result.model}"))
