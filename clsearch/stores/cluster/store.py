"""Making, opening and replacing an index on a cluster."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any

from clsearch.errors import ClsearchError
from clsearch.stores.cluster import builds, queries
from clsearch.stores.cluster.blobs import Blobs
from clsearch.stores.cluster.builds import Build
from clsearch.stores.cluster.census import HEAD, Head
from clsearch.stores.cluster.connection import Connection, Json, action, escape
from clsearch.stores.cluster.records import ANALYSED
from clsearch.stores.cluster.templates import Layout
from clsearch.stores.cluster.view import ClusterView, Snapshot
from clsearch.stores.cluster.writer import ClusterWriter
from clsearch.stores.protocol import Query, Replacement, Settings, Statistics, Store, no_index

GRACE_SECONDS = 5.0
"""For searches that began on the old build to end, before it is deleted."""


class ClusterStore:
    def __init__(
        self, connection: Connection, name: str, layout: Layout | None = None, draft: Build | None = None
    ) -> None:
        """With `draft`, the store is that one build, and no alias is read or moved."""
        if name != name.lower():
            raise ClsearchError(f"the name of an index on a cluster must be in lower case, unlike {name!r}")
        self.connection, self.name = connection, name
        self._layout, self._draft = layout or Layout(), draft
        self._snapshot: Snapshot | None = None

    @property
    def location(self) -> str:
        return f"{self.connection.label}/{self.name}"

    def describe(self) -> dict[str, Any]:
        server = self.connection.server
        vectors = builds.lacks(self.connection) or "supported"
        facts: dict[str, Any] = {"kind": server.engine, "version": server.version, "vectors": vectors}
        if found := self._find():
            build, request = found[0], self.connection.request
            settings = builds.settings_of(self.connection, build)
            sizes = request("GET", f"{build.path}/_stats/store")["_all"]["primaries"]
            request("POST", f"/{escape(build.documents)}/_refresh", allow=[403])
            raw = {"query": {"bool": {"must_not": ANALYSED}}}
            facts |= {
                "health": request("GET", f"/_cluster/health{build.path}")["status"],
                "shards": int(settings["number_of_shards"]),
                "replicas": int(settings["number_of_replicas"]),
                "pipeline": settings.get("default_pipeline"),
                "pending": request("POST", f"/{escape(build.documents)}/_count", raw)["count"],
                "megabytes": round(sizes["store"]["size_in_bytes"] / 1e6, 1),
            }
        return facts

    def exists(self) -> bool:
        return self._find() is not None

    def names(self) -> list[str]:
        return builds.names(self.connection)

    def drop(self) -> None:
        if not (found := builds.existing(self.connection, self.name)):
            builds.check_free(self.connection, self.name)
            raise no_index(self)
        for build in found:
            builds.delete(self.connection, build)

    def create(self, settings: Settings, blobs: Mapping[str, bytes]) -> None:
        if self.exists():
            return
        if self._draft:
            self._make(self._draft, settings, blobs)
            return
        builds.check_free(self.connection, self.name)
        with self._new_build() as build:
            self._make(build, settings, blobs)
            builds.publish(self.connection, build, None)  # if another machine was quicker, its index serves

    @contextmanager
    def reading(self) -> Iterator[ClusterView]:
        yield ClusterView(self.connection, *self._open())

    @contextmanager
    def writing(self) -> Iterator[ClusterWriter]:
        writer = ClusterWriter(self.connection, *self._open())
        writer.recover()
        yield writer

    @contextmanager
    def replacing(self) -> Iterator[Replacement]:
        """Writers go on until `freeze`, so a run that is killed earlier leaves the old index usable."""
        connection = self.connection
        builds.check_free(connection, self.name)
        earlier = builds.existing(connection, self.name)
        old = found[0] if (found := self._find()) else None
        layout, writes = self._layout, 0
        if old:
            given = {name: value for name, value in asdict(layout).items() if value is not None}
            layout = Layout(**asdict(builds.layout_of(connection, old)) | given)
            builds.unblock(connection, old)
            writes = builds.writes(connection, old)
            connection.request("POST", f"{old.path}/_refresh")

        def freeze() -> bool:
            if old:
                builds.block(connection, old)
            return old is not None and builds.writes(connection, old) != writes

        with self._new_build() as build:
            try:
                yield Replacement(ClusterStore(connection, self.name, layout, build), freeze)
                if not builds.publish(connection, build, old):
                    raise ClsearchError(
                        f"another run has replaced {self.location} meanwhile, and that stands"
                    )
            except BaseException:
                if old and builds.is_live(connection, old):
                    builds.unblock(connection, old)
                raise
        time.sleep(GRACE_SECONDS if old else 0)
        for each in earlier:
            builds.discard(connection, each)

    @contextmanager
    def _new_build(self) -> Iterator[Build]:
        """Deleted at the end, unless it has been published."""
        build = Build.new(self.name)
        try:
            yield build
        finally:
            with suppress(ClsearchError):  # the next `reindex` clears up
                builds.discard(self.connection, build)

    def _make(self, build: Build, settings: Settings, blobs: Mapping[str, bytes]) -> None:
        builds.make(self.connection, build, settings.dimension, self._layout)
        for name, content in blobs.items():
            Blobs(self.connection, build.lexicon).set(name, content)
        head = Head.of(settings, Statistics(0, {}, {}))
        self.connection.write(build.lexicon, [action("index", HEAD, asdict(head))])

    def _find(self) -> tuple[Build, Head] | None:
        """One request tells which build is in use, and its generation."""
        alias = self._draft.lexicon if self._draft else builds.lexicon_alias(self.name)
        found = self.connection.request("GET", f"/{escape(alias)}/_doc/{HEAD}", allow=[404])
        build = Build.of(self.name, found["_index"]) if found else None
        return (build, Head.parse(found)) if build else None

    def _open(self) -> tuple[Build, Snapshot]:
        if not (found := self._find()):
            builds.check_free(self.connection, self.name)
            ready = f"{self.connection.server} is ready, so make one with `clsearch index PATH`"
            raise no_index(self, builds.lacks(self.connection) or ready)
        (build, head), snapshot = found, self._snapshot
        if snapshot is None or snapshot.head.generation != head.generation:
            snapshot = self._snapshot = Snapshot.of(self.connection, build, head)
        return build, snapshot


def requests_for(store: Store, wanted: Sequence[Query]) -> list[Json]:
    """The bodies that a store sends to `_search`. For an embedded one, those that Elasticsearch would get."""
    engine = store.connection.server.engine if isinstance(store, ClusterStore) else "elasticsearch"
    return [queries.request(query, engine) for query in wanted]
