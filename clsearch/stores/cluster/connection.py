"""The one place that sends requests. It retries what may pass, and lets no failure look like success."""

import random
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

import orjson

from clsearch.errors import ClsearchError
from clsearch.stores.cluster import clients
from clsearch.stores.cluster.address import Address

Json = dict[str, Any]

PAUSES = (0.1, 0.2, 0.5, 1, 2, 4, 8, 16)
"""Seconds between attempts. Together they outlast the promotion of a replica."""

_GREETING_SECONDS, _REQUEST_SECONDS = 15, 300
_BUSY = (429, 502, 503, 504)
_REQUEST_BYTES = 4_000_000
_LARGEST_REQUEST = 100_000_000  # the engines' default limit
_IN_FLIGHT = 2
_SEARCHES_AT_ONCE = 200


class Refused(ClsearchError):
    """The server answered with an error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Server:
    engine: str
    """"elasticsearch" or "opensearch"."""
    version: str
    cluster: str
    """Its uuid."""

    def __str__(self) -> str:
        return f"{'OpenSearch' if self.engine == 'opensearch' else 'Elasticsearch'} {self.version}"


class Connection:
    """To a URL, or through an `Elasticsearch` or `OpenSearch` client. Nothing is sent until it is used."""

    def __init__(self, target: Any) -> None:
        self._address = Address.parse(target) if isinstance(target, str) else None
        self._client = target
        self.label = str(self._address or f"your {type(target).__name__} client")

    @property
    def server(self) -> Server:
        return self._greeted[0]

    def request(
        self, method: str, path: str, body: Json | bytes | None = None, allow: Collection[int] = ()
    ) -> Any:
        """None for a status in `allow`. A request may be sent twice, so it must do no harm when repeated."""
        kind = "application/x-ndjson" if isinstance(body, bytes) else "application/json"
        headers = {"accept": "application/json", "content-type": kind}
        content = dumps(body) if isinstance(body, dict) else body
        send = self._greeted[1]
        for is_last in attempts():
            try:
                status, answer = send(method, path, headers, content, _REQUEST_SECONDS)
            except clients.Unreachable as error:
                if is_last:
                    raise ClsearchError(f"lost the connection to {self.label}: {error}") from None
                continue
            if status not in _BUSY:
                break
        return None if status in allow else self._checked(status, answer)

    def search(self, index: str, body: Json) -> Json:
        path = f"/{escape(index)}/_search?allow_partial_search_results=false"
        return self._whole(self.request("POST", path, body))

    def search_many(self, index: str, bodies: Sequence[Json]) -> list[Json]:
        """Equal bodies are sent once, and share an answer."""
        searches = [b"{}\n" + dumps(body) + b"\n" for body in bodies]
        path, distinct, answers = f"/{escape(index)}/_msearch", list(dict.fromkeys(searches)), {}
        for start in range(0, len(distinct), _SEARCHES_AT_ONCE):
            for chunk in _chunks(distinct[start : start + _SEARCHES_AT_ONCE]):
                for search, answer in zip(chunk, self._each(path, chunk, "responses"), strict=True):
                    answers[search] = self._whole(self._checked(answer["status"], answer))
        return [answers[search] for search in searches]

    def pages(self, index: str, body: Json, order: str) -> Iterator[list[Json]]:
        """Every hit, `size` at a time, in the order of a field that is unique."""
        body = body | {"sort": [order], "track_total_hits": False}
        while hits := self.search(index, body)["hits"]["hits"]:
            yield hits
            if len(hits) < body["size"]:
                return
            body["search_after"] = hits[-1]["sort"]

    def scroll(self, index: str, body: Json) -> Iterator[Json]:
        """Every hit of one moment, for an index with no unique field to sort by."""
        path = f"/{escape(index)}/_search?scroll=30m&allow_partial_search_results=false"
        page = self._whole(self.request("POST", path, body | {"sort": ["_doc"], "size": 200}))
        left = page["hits"]["total"]["value"]
        try:
            while hits := page["hits"]["hits"]:
                yield from hits
                left -= len(hits)
                further = {"scroll": "30m", "scroll_id": page["_scroll_id"]}
                page = self._whole(self.request("POST", "/_search/scroll", further))
        finally:
            if "_scroll_id" in page:
                self.request("DELETE", "/_search/scroll", {"scroll_id": page["_scroll_id"]}, allow=[404])
        if left:  # a repeated request skips a page
            raise ClsearchError(f"{self.label} left out {left:,} documents of {index}; try again")

    def get(self, index: str, keys: Sequence[str], fields: str = "*") -> dict[str, Json]:
        """The latest version of documents by `_id`, refreshed or not."""
        if not keys:
            return {}
        path = f"/{escape(index)}/_mget?_source_includes={fields}"
        found = self.request("POST", path, {"ids": list(keys)})["docs"]
        for each in found:
            self._checked(500 if "error" in each else 200, each)
        return {each["_id"]: each for each in found if each["found"]}

    def bulk(self, alias: str, actions: Iterable[bytes], refresh: bool = False) -> list[Json]:
        """The outcome of each `action`, in order. Only an alias will do: a missing index would be made up."""
        path = f"/{escape(alias)}/_bulk?require_alias=true&pipeline=_none"
        sent: list[Future[list[Json]]] = []
        with ThreadPoolExecutor(_IN_FLIGHT) as pool:
            for chunk in _chunks(actions):
                if len(sent) >= _IN_FLIGHT:
                    sent[-_IN_FLIGHT].result()
                sent.append(pool.submit(self._write, path, chunk))
        outcomes = [outcome for future in sent for outcome in future.result()]
        for outcome in outcomes:  # faults of the index, not of one document
            if "error" in outcome and outcome["error"]["type"].startswith(
                ("cluster_block", "index_not", "secur")
            ):
                self.check(outcome)
        if refresh and outcomes:
            self.refresh(alias)
        return outcomes

    def write(self, alias: str, actions: Iterable[bytes], refresh: bool = False) -> bool:
        """Like `bulk`, where any refusal is an error. False if another writer came first on some document."""
        outcomes = self.bulk(alias, actions, refresh)
        for outcome in outcomes:
            if outcome["status"] != 409:
                self.check(outcome)
        return all(outcome["status"] != 409 for outcome in outcomes)

    def check(self, outcome: Json) -> None:
        if "error" in outcome:
            self._checked(outcome["status"], outcome)

    def refresh(self, index: str) -> None:
        self.request("POST", f"/{escape(index)}/_refresh")

    @cached_property
    def _greeted(self) -> tuple[Server, clients.Send]:
        address = self._address
        send = clients.through_elastic_transport(address) if address else clients.through_client(self._client)
        status, answer = self._ask(send, "/")
        if status == 405:  # Elastic's minimal server has no page at its root
            status, answer = self._ask(send, "/_cluster/stats?filter_path=cluster_uuid,nodes.versions")
        match answer:
            case {"cluster_uuid": uuid, "version": {"distribution": "opensearch", "number": number}}:
                send = clients.through_opensearch_client(address) if address else send
                return Server("opensearch", number, uuid), send
            case {"cluster_uuid": uuid, "version": {"number": number}} | {
                "cluster_uuid": uuid,
                "nodes": {"versions": [number, *_]},
            }:
                return Server("elasticsearch", number, uuid), send
        raise ClsearchError(
            f"{self.label} does not answer as Elasticsearch or OpenSearch does (status {status}); "
            "give the engine's own URL, which mostly has the port 9200 and no path"
        )

    def _ask(self, send: clients.Send, path: str) -> tuple[int, Any]:
        """A first request. A wrong address is not tried again, so that it is reported at once."""
        for _ in attempts():
            try:
                status, answer = send("GET", path, {"accept": "application/json"}, None, _GREETING_SECONDS)
            except clients.Unreachable as error:
                raise ClsearchError(f"cannot reach {self.label}: {error}") from None
            if status != 429:
                break
        return status, self._checked(status, answer) if status in (401, 403, 429) else answer

    def _write(self, path: str, actions: list[bytes]) -> list[Json]:
        if len(actions[0]) <= _LARGEST_REQUEST:
            try:
                return self._each(path, actions, "items")
            except Refused as error:
                if error.status != 413:
                    raise
        if half := len(actions) // 2:
            return self._write(path, actions[:half]) + self._write(path, actions[half:])
        reason = (
            f"its {len(actions[0]) / 1e6:,.1f} MB are more than the server takes in one request; split it"
        )
        return [{"status": 413, "error": {"type": "too_large", "reason": reason}}]

    def _each(self, path: str, parts: list[bytes], key: str) -> list[Json]:
        """Sends many parts as one request, and then again those that the server was too busy for."""
        answers: dict[int, Json] = {}
        left = list(range(len(parts)))
        for _ in attempts():
            found = self.request("POST", path, b"".join(parts[place] for place in left))[key]
            for place, answer in zip(left, found, strict=True):
                answers[place] = answer if "status" in answer else next(iter(answer.values()))
            if not (left := [place for place in left if answers[place]["status"] in _BUSY]):
                break
        return list(answers.values())

    def _whole(self, answer: Json) -> Json:
        shards = answer["_shards"]
        if answer["timed_out"]:
            raise ClsearchError(f"a search timed out on {self.label}; try again, or raise its search timeout")
        if shards["successful"] < shards["total"] or shards["failed"]:
            cause = (
                reason({"error": shards["failures"][0]["reason"]}) if shards.get("failures") else "offline"
            )
            raise ClsearchError(
                f"only {shards['successful']} of {shards['total']} shards answered on {self.label} ({cause})"
            )
        return answer

    def _checked(self, status: int, answer: Any) -> Any:
        if status < 300:
            return answer
        cause = reason(answer) or f"status {status}"
        if status == 401:
            message = "refused the login; check CLSEARCH_USER and CLSEARCH_PASSWORD, or CLSEARCH_API_KEY"
        elif "no such index" in cause and ".clsearch-" in cause:
            message = "no longer has this index, which was rebuilt or deleted meanwhile; try again"
        elif "index write (api)" in cause:
            message = "blocks writing to this index, as `reindex` does at its end; try again, or run it again"
        elif status == 429:
            message = f"is still too busy after {sum(PAUSES):.0f} seconds: {cause}"
        else:
            message = f"refused a request: {cause}"
        raise Refused(f"{self.label} {message}", status)


def attempts() -> Iterator[bool]:
    """Waits longer before each further attempt, and tells whether it is the last."""
    for pause in PAUSES:
        yield False
        time.sleep(pause * random.uniform(0.75, 1.25))
    yield True


def action(verb: str, key: str, body: Json | None = None, /, **conditions: int) -> bytes:
    """One step of a bulk request."""
    lines = [{verb: {"_id": key, **conditions}}] + ([] if body is None else [body])
    return b"".join(dumps(line) + b"\n" for line in lines)


def unchanged(found: Json) -> dict[str, int]:
    """The conditions under which an action only succeeds if a document is still as it was found."""
    return {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}


def replace(key: str, body: Json, found: Json | None) -> bytes:
    """An action that conflicts if another writer has made or changed the document since it was looked up."""
    return action("index", key, body, **unchanged(found)) if found else action("create", key, body)


def reason(answer: Any) -> str:
    """The innermost cause of an engine's error. A proxy's page is never quoted: it may echo credentials."""
    error = answer.get("error") if isinstance(answer, dict) else None
    if not isinstance(error, dict):
        return ""
    error = (error.get("root_cause") or [error])[0] if "caused_by" not in error else error
    while "caused_by" in error:
        error = error["caused_by"]
    return " ".join(str(error.get("reason") or error.get("type")).split())[:300]


def dumps(body: Json) -> bytes:
    return orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY)


def escape(name: str) -> str:
    return quote(name, safe=",*")


def _chunks(parts: Iterable[bytes]) -> Iterator[list[bytes]]:
    chunk: list[bytes] = []
    size = 0
    for part in parts:
        if chunk and size + len(part) > _REQUEST_BYTES:
            yield chunk
            chunk, size = [], 0
        chunk.append(part)
        size += len(part)
    if chunk:
        yield chunk
