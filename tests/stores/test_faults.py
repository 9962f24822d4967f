"""Wrong addresses, busy servers, and failures that look like success."""

import json
import os
import socket
from base64 import b64encode

import pytest

from clsearch import ClsearchError, Document, Index
from clsearch.stores import TermQuery, open_store
from clsearch.stores.cluster import Connection
from clsearch.stores.cluster.address import Address

pytestmark = pytest.mark.usefixtures("no_waiting")

BUSY = {"status": 429, "error": {"type": "rejected_execution_exception", "reason": "the queue is full"}}


def failure(store, name="absent"):
    with pytest.raises(ClsearchError) as caught:
        Index(store, name).info()
    assert "\n" not in str(caught.value) and "s3cret" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("written", ["s3cret", "s3cret/a@b#c?d,e:f", "s3cret%40%D1%8F"])
def test_a_password_in_a_url_is_sent_and_never_shown(written):
    address = Address.parse(f"https://me:{written}@a.example:9200/es/, https://b.example")
    password = written.replace("%40%D1%8F", "@я")
    assert address.headers == {"authorization": f"Basic {b64encode(f'me:{password}'.encode()).decode()}"}
    assert str(address) == "https://a.example:9200/es,https://b.example:443"
    assert "s3cret" not in repr(address)


@pytest.mark.parametrize(
    "url",
    ["localhost:9200", "me:s3cret@host:9200", "htps://me:s3cret@host", "http:/host", "https://h/?key=s3cret"],
)
def test_a_mistyped_url_does_not_become_a_folder(url):
    with pytest.raises(ClsearchError, match="must look like https://") as caught:
        open_store(url)
    assert "s3cret" not in str(caught.value)


def test_a_wrong_address_gets_one_clear_line(serve, cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = cli("info", "--store", f"http://me:s3cret@127.0.0.1:{closed.getsockname()[1]}")
    assert result.status == 1 and result.err.count("\n") == 1
    assert "connection refused" in result.err and "s3cret" not in result.err
    website = serve(lambda request: (200, b"<html>s3cret</html>"))
    assert "does not answer as Elasticsearch" in failure(website)
    assert "may expect http://" in failure(website.replace("http:", "https:"))
    assert "refused the login" in failure(serve(lambda request: (401, b"s3cret")))


@pytest.mark.parametrize(
    ("version", "cause"),
    [
        ({"number": "7.17.0"}, "too old"),
        ({"number": "3.5.0", "distribution": "opensearch"}, "no k-NN plugin"),
    ],
)
def test_a_server_without_knn_is_refused_with_the_cause(serve, kit, version, cause):
    greeting = json.dumps({"cluster_uuid": "x", "version": version}).encode()
    methods = set()

    def answer(request):
        methods.add(request.command)
        return {"/": (200, greeting), "/_cat/plugins?format=json": (200, b"[]")}.get(
            request.path, (404, b"{}")
        )

    url = serve(answer)
    assert cause in failure(url)
    with pytest.raises(ClsearchError, match=cause):
        kit.open(url)
    assert "PUT" not in methods


def test_busy_answers_are_retried(proxy, kit):
    seen = set()

    def busy_at_first(request, forward):
        kind = request.path.rpartition("/")[2], b'"clsearch"' in request.body
        if (kind, "whole") not in seen:
            seen.add((kind, "whole"))
            return 429, json.dumps(BUSY).encode()
        if kind[0].startswith(("_bulk", "_msearch")) and (kind, "item") not in seen:
            seen.add((kind, "item"))
            request.body = request.body.split(b"\n", 2)[2]
            answer = json.loads(forward(request)[1]) if request.body else {}
            parts = {"items": [{"create": BUSY}], "responses": [BUSY]}
            return 200, json.dumps(
                {key: first + answer.get(key, []) for key, first in parts.items()}
            ).encode()
        return forward(request)

    store = kit.open(proxy(busy_at_first), [Document("a", "pump"), Document("b", "valve")])
    assert set(kit.assert_consistent(store)) == {"a", "b"}
    with store.reading() as view:
        found = view.search([TermQuery({"en:pump": 1}, 5), TermQuery({"en:valve": 1}, 5)])
    assert [[match.id for match in each] for each in found] == [["a"], ["b"]]
    assert sum(level == "item" for _, level in seen) == 3


def test_each_rejected_document_is_listed_and_the_rest_are_stored(proxy, kit, cli, tmp_path):
    url = proxy(lambda request, forward: (413, b"") if b"too heavy" in request.body else forward(request))
    records = [
        ("good", "A pump."),
        ("x" * 40_000, "A valve."),
        ("heavy", "It is too heavy."),
        ("fine", "A door."),
    ]
    (tmp_path / "in.jsonl").write_text(
        "".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in records)
    )
    name = kit.name()
    result = cli("index", "in.jsonl", "--store", url, "--index", name, "--json")
    assert (result.status, result.json["added"]) == (1, 2)
    assert sorted(problem["where"] for problem in result.json["problems"]) == ["in.jsonl:2", "in.jsonl:3"]
    assert set(kit.assert_consistent(open_store(url, name))) == {"good", "fine"}


def test_a_partial_search_is_an_error(proxy, kit):
    damage = {}

    def spoil(request, forward):
        status, body = forward(request)
        if "_msearch" in request.path:
            body = json.dumps({"responses": [json.loads(body)["responses"][0] | damage["is"]]}).encode()
        return status, body

    with kit.open(proxy(spoil), [Document("a", "pump")]).reading() as view:
        for cause, damage["is"] in {
            "timed out": {"timed_out": True},
            "only 2 of 3 shards": {"_shards": {"total": 3, "successful": 2, "failed": 0}},
            "too busy": BUSY,
        }.items():
            with pytest.raises(ClsearchError, match=cause):
                view.search([TermQuery({"en:pump": 1}, 5)])


def test_an_index_that_is_not_ours_is_left_alone(cluster, kit):
    connection, name = Connection(cluster), kit.name()
    connection.request("PUT", f"/{name}/_doc/1", {"body": "theirs"})
    assert "did not make" in failure(cluster, name)
    with pytest.raises(ClsearchError, match="did not make"):
        kit.open(cluster, name=name)
    with pytest.raises(ClsearchError, match="did not make"), open_store(cluster, name).replacing():
        pass
    assert list(connection.request("GET", f"/{name}*/_alias")) == [name]
    assert connection.request("GET", f"/{name}/_doc/1")["_source"] == {"body": "theirs"}


def test_a_users_own_client_serves(cluster, kit):
    from elasticsearch import Elasticsearch
    from opensearchpy import OpenSearch

    address = Address.parse(cluster)
    kind = OpenSearch if Connection(cluster).server.engine == "opensearch" else Elasticsearch
    tls = {"ssl_context": address.tls()} if address.tls() else {}
    client, name = kind(list(address.urls), headers=address.headers, **tls), kit.name()
    assert "there is no index" in failure(client, name)
    store = kit.open(client, kit.documents(3), name)
    with store.reading() as view, open_store(cluster, name).reading() as other:
        query = TermQuery(dict.fromkeys(view.vocabulary().terms, 1), 5)
        assert len(view.search([query])[0]) == 3 and view.search([query]) == other.search([query])
    assert "not int" in failure(42)


@pytest.mark.parametrize("key", ["id:s3cret", "aWQ6czNjcmV0"])
def test_an_api_key_is_sent_in_either_spelling(serve, monkeypatch, key):
    monkeypatch.setenv("CLSEARCH_API_KEY", key)
    sent = []
    url = serve(lambda request: sent.append(request.headers["authorization"]) or (401, b"{}"))
    assert "refused the login" in failure(url)
    assert sent == ["ApiKey aWQ6czNjcmV0"]


def test_a_wrong_scheme_password_or_certificate_is_named(cluster, monkeypatch):
    if "CLSEARCH_CA_CERTS" not in os.environ:
        pytest.skip("this server has no TLS or login; start Elasticsearch with --secure")
    assert "have to be https" in failure(cluster.replace("https:", "http:"))
    assert "refused the login" in failure(cluster.replace("//", "//tester:s3cret@"))
    monkeypatch.setenv("CLSEARCH_CA_CERTS", __file__)
    assert "must name a PEM certificate" in failure(cluster)
    monkeypatch.delenv("CLSEARCH_CA_CERTS")
    assert "certificate cannot be verified" in failure(cluster)
