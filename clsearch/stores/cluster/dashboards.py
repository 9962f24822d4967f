"""Saved objects for Kibana and OpenSearch Dashboards, of the kinds that both can load."""

import json
from urllib.parse import quote

import urllib3

from clsearch.errors import ClsearchError
from clsearch.stores.cluster.address import Address
from clsearch.stores.cluster.clients import Unreachable
from clsearch.stores.cluster.connection import Json

_SECONDS = 60
_COLUMNS, _WIDTH, _HEIGHT = 3, 16, 14  # a dashboard is 48 units wide
_VIEW = "kibanaSavedObjectMeta.searchSourceJSON.index"
_COUNT = {"id": "1", "enabled": True, "type": "count", "schema": "metric", "params": {}}


def saved_objects(name: str) -> list[Json]:
    """A data view, saved searches, charts and a dashboard for the index of this name."""
    # It has no time field, so that Discover hides no old document.
    view = _saved(name, "index-pattern", "documents", {"title": name})
    scores = [f"derived.{score}" for score in ("pagerank", "iii", "forecast", "cited_by", "topic")]
    charts = [
        _chart(name, view, "Languages", "pie", _terms("lang", 10)),
        _chart(name, view, "Years", "histogram", ("histogram", {"field": "year", "interval": 1})),
        _chart(name, view, "Topics", "table", _terms("derived.topic", 30)),
        _chart(name, view, "Concepts", "tagcloud", _terms("synsets", 50)),
        _chart(name, view, "Phrases", "table", _terms("phrases", 50)),
        _chart(
            name, view, "Citations", "histogram", ("histogram", {"field": "derived.cited_by", "interval": 5})
        ),
    ]
    known = ["id", "title", "lang", "year"]
    documents = _search(name, view, "Documents", [*known, "phrases"], "year", "clsearch.digest:*")
    influential = _search(name, view, "Influential", [*known, *scores], scores[0], f"{scores[0]}:*")
    pending = _search(
        name, view, "Pending", ["title", "text", "indexed_at"], "indexed_at", "not clsearch.digest:*"
    )
    return [
        view,
        *charts,
        documents,
        influential,
        pending,
        _dashboard(name, charts, [influential, documents]),
    ]


def export_dashboards(name: str) -> str:
    """The file that Stack Management, Saved Objects, Import takes."""
    return "".join(json.dumps(each) + "\n" for each in saved_objects(name))


def install_dashboards(name: str, url: str) -> str:
    """Imports the objects over any earlier ones for this index, and returns the dashboard's address."""
    address = Address.parse(url)
    try:
        with urllib3.PoolManager(ssl_context=address.tls(), retries=False, timeout=_SECONDS) as pool:
            reply = pool.request(
                "POST",
                f"{address.urls[0]}/api/saved_objects/_import?overwrite=true",
                fields={"file": ("clsearch.ndjson", export_dashboards(name), "application/ndjson")},
                headers={"kbn-xsrf": "true", "osd-xsrf": "true", **address.headers},
            )
    except urllib3.exceptions.HTTPError as error:
        raise ClsearchError(f"cannot reach {address}: {Unreachable(error)}") from None
    if reply.status in (401, 403):
        raise ClsearchError(f"{address} refused the login, or its right to import; check CLSEARCH_USER")
    if reply.status != 200 or "json" not in reply.headers.get("content-type", ""):
        raise ClsearchError(
            f"{address} did not take the import (status {reply.status}); "
            "give the URL of Kibana or Dashboards, which mostly has the port 5601"
        )
    if not (answer := reply.json()).get("success"):
        failures = (f"{each['id']} ({each['error']['type']})" for each in answer.get("errors", ()))
        raise ClsearchError(f"{address} refused {', '.join(failures) or 'the import'}")
    return f"{address.urls[0]}/app/dashboards#/view/{quote(saved_objects(name)[-1]['id'])}"


def _saved(name: str, kind: str, label: str, attributes: Json, references: list[Json] | None = None) -> Json:
    id = f"clsearch-{name}-{kind}-{label.lower()}"
    attributes = {"title": f"{name}: {label}"} | attributes
    return {"type": kind, "id": id, "attributes": attributes, "references": references or []}


def _reference(name: str, target: Json) -> Json:
    return {"name": name, "type": target["type"], "id": target["id"]}


def _source(query: str = "", **more: str) -> Json:
    source = {"query": {"query": query, "language": "kuery"}, "filter": [], **more}
    return {"kibanaSavedObjectMeta": {"searchSourceJSON": json.dumps(source)}}


def _terms(field: str, size: int) -> tuple[str, Json]:
    return "terms", {"field": field, "size": size, "order": "desc", "orderBy": _COUNT["id"]}


def _chart(name: str, view: Json, label: str, kind: str, buckets: tuple[str, Json]) -> Json:
    schema = "bucket" if kind == "table" else "segment"
    split = {"id": "2", "enabled": True, "type": buckets[0], "schema": schema, "params": buckets[1]}
    state = {"title": label, "type": kind, "params": {}, "aggs": [_COUNT, split]}
    attributes = {"visState": json.dumps(state), "uiStateJSON": "{}", **_source(indexRefName=_VIEW)}
    return _saved(name, "visualization", label, attributes, [_reference(_VIEW, view)])


def _search(name: str, view: Json, label: str, columns: list[str], order: str, query: str) -> Json:
    attributes = {"columns": columns, "sort": [[order, "desc"]], **_source(query, indexRefName=_VIEW)}
    return _saved(name, "search", label, attributes, [_reference(_VIEW, view)])


def _dashboard(name: str, charts: list[Json], lists: list[Json]) -> Json:
    """Charts side by side, and lists at full width below them."""
    rows = -(-len(charts) // _COLUMNS)
    places = [(number % _COLUMNS, number // _COLUMNS, 1) for number in range(len(charts))]
    places += [(0, rows + number, _COLUMNS) for number in range(len(lists))]
    panels = [
        {
            "version": "7.10.0",  # the last that the two products share; a panel must name one
            "panelIndex": str(number),
            "panelRefName": f"panel_{number}",
            "gridData": {"x": x * _WIDTH, "y": y * _HEIGHT, "w": w * _WIDTH, "h": _HEIGHT, "i": str(number)},
            "embeddableConfig": {},
        }
        for number, (x, y, w) in enumerate(places)
    ]
    options = json.dumps({"useMargins": True, "hidePanelTitles": False})
    attributes = {"panelsJSON": json.dumps(panels), "optionsJSON": options, "timeRestore": False, **_source()}
    references = [_reference(f"panel_{number}", each) for number, each in enumerate([*charts, *lists])]
    return _saved(name, "dashboard", "Overview", attributes, references)
