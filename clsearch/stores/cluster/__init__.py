"""The store on Elasticsearch or OpenSearch: an index of documents, and one for the lexicon and all else."""

from clsearch.stores.cluster.connection import Connection
from clsearch.stores.cluster.queries import plain_query
from clsearch.stores.cluster.store import ClusterStore, requests_for
from clsearch.stores.cluster.templates import Layout

__all__ = ["ClusterStore", "Connection", "Layout", "plain_query", "requests_for"]
