"""No Kibana runs here. The objects are checked against each other, and their fields against a real engine."""

import json
from email import message_from_bytes

import pytest

from clsearch import ClsearchError, Document
from clsearch.stores.cluster.dashboards import install_dashboards, saved_objects


def test_the_export_refers_only_to_its_own_objects(cli):
    objects = [json.loads(line) for line in cli("dashboards", "--index", "patents").out.splitlines()]
    known = {(each["type"], each["id"]) for each in objects}
    assert len(known) == len(objects) and objects[0]["attributes"] == {"title": "patents"}
    for each in objects:
        for reference in each["references"]:
            assert (reference["type"], reference["id"]) in known
            assert reference["name"] in json.dumps(each["attributes"])


def test_every_chart_and_search_has_data_on_a_real_index(cluster, kit):
    store = kit.open(cluster, [Document("a", "The water pump is steel.", "Pump", date="2020")])
    with store.writing() as writer:
        writer.set_derived(
            {"a": {"pagerank": 0.5, "iii": 1, "forecast": 2.5, "cited_by": 7, "topic": "pumps"}}
        )
    fields = store.connection.request("GET", f"/{store.name}/_field_caps?fields=*")["fields"]
    for attributes in (each["attributes"] for each in saved_objects(store.name)):
        assert set(attributes.get("columns", ())) <= fields.keys()
        for field, order in attributes.get("sort", ()):
            assert (
                store.connection.search(store.name, {"sort": {field: order}})["hits"]["hits"][0]["sort"][0]
                > 0
            )
        if "visState" in attributes:
            split = json.loads(attributes["visState"])["aggs"][1]
            wanted = {name: value for name, value in split["params"].items() if not name.startswith("order")}
            answer = store.connection.search(store.name, {"aggs": {"split": {split["type"]: wanted}}})
            assert answer["aggregations"]["split"]["buckets"], attributes["title"]


def test_installing_sends_the_import_request_and_checks_its_answer(serve):
    requests = []
    refusal = {"success": False, "errors": [{"id": "x", "error": {"type": "conflict"}}]}
    answers = [(200, b'{"success": true}'), (200, json.dumps(refusal).encode()), (404, b"{}")]
    url = serve(lambda request: requests.append(request) or answers.pop(0))
    assert install_dashboards("patents", url.replace("//", "//me:s3cret@")).startswith(
        f"{url}/app/dashboards#"
    )
    (sent,) = requests
    assert (sent.command, sent.path) == ("POST", "/api/saved_objects/_import?overwrite=true")
    assert all(name in sent.headers for name in ("kbn-xsrf", "osd-xsrf", "authorization"))
    (part,) = message_from_bytes(
        f"content-type: {sent.headers['content-type']}\n\n".encode() + sent.body
    ).get_payload()
    assert list(map(json.loads, part.get_payload().splitlines())) == saved_objects("patents")
    for cause in (r"x \(conflict\)", "port 5601"):
        with pytest.raises(ClsearchError, match=cause):
            install_dashboards("patents", url)
