"""Where an index lives."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from clsearch.errors import ClsearchError
from clsearch.stores.embedded import EmbeddedStore
from clsearch.stores.entry import Entry
from clsearch.stores.protocol import Match, Query, Settings, Store, TermQuery, VectorQuery, View, Writer

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch
    from opensearchpy import OpenSearch

__all__ = [
    "Entry",
    "Location",
    "Match",
    "Query",
    "Settings",
    "Store",
    "TermQuery",
    "VectorQuery",
    "View",
    "Writer",
    "index_name",
    "open_store",
]

Location: TypeAlias = "str | Path | Elasticsearch | OpenSearch | Store | None"
"""A folder, a cluster's URL, a client, or what `open_store` has returned."""


def open_store(
    location: Location, name: str | None = None, *, shards: int | None = None, replicas: int | None = None
) -> Store:
    """Touches nothing until it is used. The location and name fall back on the environment, then on defaults.

    `shards` and `replicas` are for an index that is made or rebuilt on a cluster.
    """
    if isinstance(location, Store):
        return location
    name = index_name(name)
    location = location or os.environ.get("CLSEARCH_STORE")
    if not location:
        from platformdirs import user_data_path

        location = user_data_path("clsearch")
    if isinstance(location, os.PathLike) or (isinstance(location, str) and not _is_url(location)):
        if shards is not None or replicas is not None:
            raise ClsearchError(f"shards and replicas are for a cluster, and {location} is a folder")
        return EmbeddedStore(Path(location).expanduser().absolute(), name)
    from clsearch.stores.cluster import ClusterStore, Connection, Layout

    return ClusterStore(Connection(location), name, Layout(shards, replicas))


def index_name(given: str | None) -> str:
    name = given or os.environ.get("CLSEARCH_INDEX") or "default"
    if not re.fullmatch(r"[^\W_][\w.-]{0,99}", name):
        raise ClsearchError(f"{name!r} cannot name an index; use letters, digits, '.', '-' and '_'")
    return name


def _is_url(text: str) -> bool:
    """Also one that lacks its scheme or has it mistyped, which is refused rather than made into a folder."""
    return bool(re.match(r"(?i)\s*(\w{2,}:/|https?[:/]/|(.*:.*@)?[\w.-]{2,}:\d{2,5}/?$)", text))
