"""The index templates in mappings/ and the pipelines in ingest/, fitted to a server and a model."""

import json
from dataclasses import dataclass
from pathlib import Path

from clsearch.stores.cluster.connection import Connection, Json

_PIPELINES = ("clsearch-fields-1", "clsearch-pending-1")
"""The last is an index's default, and calls the first."""


@dataclass(frozen=True)
class Layout:
    """How a new index is spread. By default it has one shard, and one replica if there is a node for it."""

    shards: int | None = None
    replicas: int | None = None


def index_body(part: str, engine: str, dimension: int, layout: Layout) -> Json:
    """What creates an index. Templates are not installed, so they can touch no other index."""
    shared, own = (_load("mappings", name)["template"] for name in (part, f"{part}.{engine}"))
    body = _merged(shared, own)
    body["mappings"]["properties"]["vector"]["dimension" if engine == "opensearch" else "dims"] = dimension
    if layout.shards is not None:
        body["settings"].setdefault("index.number_of_shards", layout.shards)
    if layout.replicas is not None:
        body["settings"] |= {"index.auto_expand_replicas": False, "index.number_of_replicas": layout.replicas}
    return body


def install_pipelines(connection: Connection) -> str | None:
    """The pipeline for documents that other programs write; None if the server or the role allows none."""
    for name in _PIPELINES:
        body = _load("ingest", name)
        if connection.request("PUT", f"/_ingest/pipeline/{name}", body, allow=(400, 403, 405)) is None:
            return None
    return name


def _load(folder: str, name: str) -> Json:
    """A wheel has the folders in this package, and a checkout at its top."""
    here = Path(__file__).parent
    root = here if (here / folder).is_dir() else here.parents[2]
    return json.loads((root / folder / f"{name}.json").read_bytes())


def _merged(base: Json, over: Json) -> Json:
    shared = base.keys() & over.keys()
    return base | over | {name: _merged(base[name], over[name]) for name in shared}
