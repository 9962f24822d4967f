"""A build is a pair of the engine's indexes. Two aliases, moved together, say which build is in use."""

import re
import secrets
from dataclasses import dataclass
from typing import Self

from clsearch.errors import ClsearchError
from clsearch.stores.cluster.connection import Connection, Json, Refused, escape
from clsearch.stores.cluster.templates import Layout, index_body, install_pipelines

_OLDEST = {"elasticsearch": (8, 12), "opensearch": (2, 19)}
_MARK = {"created_by": "clsearch"}


@dataclass(frozen=True)
class Build:
    name: str
    """The user's name for the index, which is the alias of its documents."""
    token: str

    @classmethod
    def new(cls, name: str) -> Self:
        return cls(name, secrets.token_hex(4))

    @classmethod
    def of(cls, name: str, index: str) -> Self | None:
        """The build that an index of the engine belongs to."""
        found = re.fullmatch(rf"{re.escape(name)}\.clsearch-([\da-f]{{8}})-(?:documents|lexicon)-data", index)
        return cls(name, found[1]) if found else None

    @property
    def documents(self) -> str:
        """An alias that never moves, so a late writer fails where it would have spoiled the next build."""
        return f"{self.name}.clsearch-{self.token}-documents"

    @property
    def lexicon(self) -> str:
        return f"{self.name}.clsearch-{self.token}-lexicon"

    @property
    def indexes(self) -> dict[str, str]:
        """Both, by the alias that each has while the build is in use."""
        return {self.name: f"{self.documents}-data", lexicon_alias(self.name): f"{self.lexicon}-data"}

    @property
    def path(self) -> str:
        return f"/{escape(','.join(self.indexes.values()))}"


def lexicon_alias(name: str) -> str:
    return f"{name}.clsearch"


def lacks(connection: Connection) -> str | None:
    """Why a server cannot hold an index, if it cannot."""
    server = connection.server
    oldest = _OLDEST.get(server.engine, (0, 0))
    if tuple(map(int, re.findall(r"\d+", server.version)[:2])) < oldest:
        return f"{server} is too old for its kNN queries; it takes {oldest[0]}.{oldest[1]} or later"
    if server.engine == "opensearch":
        plugins = connection.request("GET", "/_cat/plugins?format=json", allow=[403])
        if plugins is not None and not any(each["component"] == "opensearch-knn" for each in plugins):
            return f"{server} has no k-NN plugin; install opensearch-knn on every node"
    return None


def check_free(connection: Connection, name: str) -> None:
    """Refuses a name that means anything but a build."""
    for alias in (name, lexicon_alias(name)):
        found = connection.request("GET", f"/{escape(alias)}/_settings/index.uuid", allow=[404]) or {}
        if not all(Build.of(name, index) for index in found):
            raise ClsearchError(
                f"{connection.label} has an index called {alias} that clsearch did not make, and leaves "
                f"alone; choose another --index, and add `--from-index {alias}` to search its documents"
            )


def make(connection: Connection, build: Build, dimension: int, layout: Layout) -> None:
    if cause := lacks(connection):
        raise ClsearchError(f"{connection.label} cannot hold an index: {cause}")
    for part, alias in (("lexicon", build.lexicon), ("documents", build.documents)):
        body = index_body(part, connection.server.engine, dimension, layout)
        body["aliases"] = {alias: {}}
        body["mappings"]["_meta"] = _MARK
        if part == "documents" and (pipeline := install_pipelines(connection)):
            body["settings"]["index.default_pipeline"] = pipeline
        connection.request("PUT", f"/{escape(alias)}-data", body)


def publish(connection: Connection, build: Build, old: Build | None) -> bool:
    """False if another build got there first: an alias cannot have two indexes to write to."""
    actions: list[Json] = [
        {"remove": {"index": index, "alias": alias, "must_exist": True}}
        for alias, index in (old.indexes if old else {}).items()
    ]
    actions += [
        {"add": {"index": index, "alias": alias, "is_write_index": True}}
        for alias, index in build.indexes.items()
    ]
    try:
        connection.request("POST", "/_aliases", {"actions": actions})
    except Refused:
        if not is_live(connection, build):  # else the request was sent twice
            if connection.request("GET", f"/_alias/{escape(lexicon_alias(build.name))}", allow=[404]):
                return False
            raise
    return True


def is_live(connection: Connection, build: Build) -> bool:
    found = connection.request("GET", f"/_alias/{escape(build.name)}", allow=[404]) or {}
    return build.indexes[build.name] in found


def discard(connection: Connection, build: Build) -> None:
    """Deletes a build, unless it is in use."""
    if not is_live(connection, build):
        delete(connection, build)


def delete(connection: Connection, build: Build) -> None:
    connection.request("DELETE", f"{build.path}?ignore_unavailable=true")


def names(connection: Connection) -> list[str]:
    """Of the indexes in use that this login may see."""
    ending = lexicon_alias("")
    found = connection.request("GET", f"/_alias/*{ending}", allow=[403, 404]) or {}
    named = (
        (alias.removesuffix(ending), index) for index, each in found.items() for alias in each["aliases"]
    )
    return sorted(name for name, index in named if Build.of(name, index))


def existing(connection: Connection, name: str) -> set[Build]:
    """The build in use, and any that a killed run left behind."""
    found = connection.request("GET", f"/{escape(name)}.clsearch-*/_mapping")
    ours = (index for index, each in found.items() if each["mappings"].get("_meta") == _MARK)
    return {build for index in ours if (build := Build.of(name, index))}


def settings_of(connection: Connection, build: Build) -> Json:
    found = connection.request("GET", f"/{escape(build.documents)}/_settings")
    return found[build.indexes[build.name]]["settings"]["index"]


def layout_of(connection: Connection, build: Build) -> Layout:
    settings = settings_of(connection, build)
    fixed = settings.get("auto_expand_replicas", "false") == "false"
    return Layout(int(settings["number_of_shards"]), int(settings["number_of_replicas"]) if fixed else None)


def writes(connection: Connection, build: Build) -> int:
    """A number that grows with every write to a build, by any program."""
    found = connection.request("GET", f"{build.path}/_stats/docs?level=shards")["indices"]
    shards = (copies for index in found.values() for copies in index["shards"].values())
    return sum(max(copy["seq_no"]["max_seq_no"] for copy in copies) for copies in shards)


def block(connection: Connection, build: Build) -> None:
    """Returns once the writes under way have ended."""
    connection.request("PUT", f"{build.path}/_block/write")
    connection.request("POST", f"{build.path}/_refresh")


def unblock(connection: Connection, build: Build) -> None:
    connection.request("PUT", f"{build.path}/_settings", {"index.blocks.write": False}, allow=[404])
