"""Index documents that are on a cluster already: another index's, or what other programs wrote to ours."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from clsearch import indexing
from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.formats import ReadOptions, Row
from clsearch.formats.options import DEFAULTS
from clsearch.formats.records import Records
from clsearch.formats.sources import Source
from clsearch.index import Index
from clsearch.indexing import IndexReport
from clsearch.stores import Location
from clsearch.stores.cluster import ClusterStore, Connection
from clsearch.stores.cluster.connection import Json, escape
from clsearch.stores.cluster.records import document_key

_NOT_TEXT = {"dense_vector", "knn_vector", "sparse_vector", "rank_features", "binary"}
_STAMPS = ("pending", "indexed_at")  # what the ingest pipelines add


@dataclass
class AdoptionReport(IndexReport):
    deleted: int = 0
    """Documents that the original no longer has."""


@dataclass(frozen=True)
class _Origin:
    """What `Records` needs to know of a file."""

    name: str
    id: str
    origin: str
    options: ReadOptions


def adopt(
    index: Index,
    original: str,
    options: ReadOptions = DEFAULTS,
    *,
    cluster: Location = None,
    overwrite: bool = False,
) -> AdoptionReport:
    """Makes `index` mirror an index, alias or pattern, which is only read. Run it again to pick up changes.

    Fields are recognised as in files, or named in `options.fields`; the id is `_id` unless one is named.
    `cluster` is a URL or a client, where the original is not on the index's own.
    """
    connection = (
        Connection(cluster) if cluster else _cluster(index, "--from-index without --from-store").connection
    )
    fields = connection.request("GET", f"/{escape(original)}/_field_caps?fields=*", allow=[404])
    if not fields or not fields["indices"]:
        raise ClsearchError(f"{connection.label} has no index called {original}")
    if own := [name for name in fields["indices"] if ".clsearch-" in name]:
        raise ClsearchError(
            f"{original} takes in {own[0]}, which clsearch made; copy that with `reindex --to`"
        )
    wanted = {
        "_source": {"excludes": [name for name, kinds in fields["fields"].items() if _NOT_TEXT & {*kinds}]}
    }

    def rows() -> Iterator[Row]:
        for hit in connection.scroll(original, wanted):
            if "_source" not in hit:
                raise ClsearchError(f"{hit['_index']} keeps no _source, so its texts cannot be read")
            yield Row({"_id": hit["_id"], **dict(_flat(hit["_source"]))}, f"{hit['_index']}/{hit['_id']}")

    source = f"the index {original} of cluster {connection.server.cluster}"
    origin = _Origin(original, original, source, replace(options, fields={"id": "_id", **options.fields}))
    met: set[str | None] = set()

    def note(item: Document | Problem) -> None:
        # A record that cannot be read is named by its id as given, and keeps the copy that it has.
        met.add(options.id_prefix + item.id if isinstance(item, Problem) and item.id else item.id)

    index.create()
    report = index.add(_noting(_read(origin, rows), note), replace=overwrite)
    gone = []
    if None not in met:  # a record with no readable id could be any of them
        gone = [
            document.id for document in index.export() if document.source == source and document.id not in met
        ]
    return AdoptionReport(**vars(report), deleted=len(index.delete(gone)))


def index_pending(index: Index, options: ReadOptions = DEFAULTS, *, overwrite: bool = False) -> IndexReport:
    """Analyses the documents that other programs wrote to the index. One with a problem stays pending.

    The id is the field `id`, or else `_id`.
    """
    store = _cluster(index, "--pending")
    index.create()  # so that there is something for those programs to write to
    prefix = f"{store.name}/"
    ids: dict[str, str | None] = {}  # by `_id`; None for one that is unreadable or repeats another

    with store.writing() as writer:

        def claimed() -> Iterator[Json]:
            for hit in writer.claim_pending():
                ids[hit["_id"]] = None
                yield hit

        def rows() -> Iterator[Row]:
            # A second pass, to settle the order of day and month, must not claim what was written since.
            for hit in writer.pending() if ids else claimed():
                cells = {name: value for name, value in _flat(hit["_source"]) if name not in _STAMPS}
                if cells.get("date"):
                    cells.pop("year", None)
                yield Row({"id": hit["_id"]} | cells, prefix + hit["_id"])

        def note(item: Document | Problem) -> None:
            if isinstance(item, Document):
                ids[item.location.removeprefix(prefix)] = item.id

        items = _noting(_read(_Origin(store.name, store.name, "a pending document", options), rows), note)
        report = indexing.add(writer, index.lexicon(writer), items, overwrite, index.progress)
        for problem in report.problems:
            key = problem.where.removeprefix(prefix)
            if ids.get(key) in (None, problem.id):  # else it was stored after all, under a numbered id
                ids.pop(key, None)
        writer.discard_pending(key for key, id in ids.items() if id is None or key != document_key(id))
    return report


def _cluster(index: Index, option: str) -> ClusterStore:
    if not isinstance(index.store, ClusterStore):
        raise ClsearchError(
            f"{option} needs --store to be a cluster's URL, and {index.store.location} is a folder"
        )
    return index.store


def _read(origin: _Origin, rows: Callable[[], Iterable[Row]]) -> Iterable[Document | Problem]:
    return Records(cast(Source, origin), rows, is_grid=False)


def _noting(
    items: Iterable[Document | Problem], note: Callable[[Document | Problem], None]
) -> Iterator[Document | Problem]:
    for item in items:
        note(item)
        yield item


def _flat(record: Json, path: str = "") -> Iterator[tuple[str, Any]]:
    """Inner fields go by their dotted names, as they do in the engine."""
    for name, value in record.items():
        if isinstance(value, Mapping):
            yield from _flat(dict(value), f"{path}{name}.")
        else:
            yield path + name, value
