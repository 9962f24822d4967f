"""Documents that other programs wrote to the cluster."""

import pytest

from clsearch import ClsearchError, Index, ReadOptions
from clsearch.adoption import adopt, index_pending
from clsearch.stores.cluster import Connection, plain_query


@pytest.fixture
def write(cluster):
    connection = Connection(cluster)
    return lambda index, id, record: connection.request(
        "PUT" if record else "DELETE", f"/{index}/_doc/{id}?refresh=true", record
    )


def test_an_index_is_mirrored_and_left_alone(cluster, kit, write, cli, tmp_path):
    theirs, index = kit.name(), Index(cluster, kit.name(), model="minilm")
    options = ReadOptions(fields={"text": "page.words", "date": "issued"})
    for id, words in {
        "1": "The pump moves water.",
        "2": "Die Tür öffnet sich.",
        "3": "A valve.",
        "4": "A cable.",
    }.items():
        write(theirs, id, {"page": {"words": words, "kind": "patent"}, "issued": "2020-06-01"})
    request = index.store.connection.request
    everything = f"/{theirs}/_search?version=true&filter_path=hits"
    before = request("GET", everything), request("GET", f"/{theirs}")
    assert adopt(index, theirs, options).added == 4
    assert (request("GET", everything), request("GET", f"/{theirs}")) == before
    hit = index.search("Дверь открывается")[0].document
    assert (hit.id, hit.date, hit.metadata) == ("2", "2020-06-01", {"page.kind": "patent"})

    write(theirs, "1", {"page": {"words": "The pump is new."}})
    write(theirs, "3", None)
    write(theirs, "4", {"page": {"words": " "}})
    mapping = ["--field", "text=page.words", "--field", "date=issued"]
    result = cli("index", "--store", cluster, "--index", index.store.name, "--from-index", theirs, *mapping)
    assert (result.status, result.out) == (1, "0 added, 1 updated, 1 unchanged, 1 deleted, 1 with problems\n")
    assert set(kit.assert_consistent(index.store)) == {"1", "2", "4"}

    assert adopt(Index(tmp_path, model="minilm"), theirs, options, cluster=cluster).added == 2
    found = request(
        "POST", f"/{theirs}/_search", plain_query({"en:new+en:pump": 1, "de:Tür": 0.01}, "page.words")
    )
    assert [hit["_id"] for hit in found["hits"]["hits"]] == ["1", "2"]
    for name, cause in ((kit.name(), "has no index"), (index.store.name, "which clsearch made")):
        with pytest.raises(ClsearchError, match=cause):
            adopt(index, name)


def test_pending_documents_are_analysed(cluster, kit, write):
    name = kit.name()
    index = Index(cluster, name, model="minilm")
    assert index_pending(index).added == 0
    write(name, "a", {"text": "The pump moves water.", "date": "2020-06-01", "source": {"ip": "x"}})
    write(name, "made-up", {"id": "b", "text": "Die Tür öffnet sich.", "year": 1999})
    write(name, "bad", {"text": "A valve.", "date": "31.02.2020"})
    assert (index.info().documents, index.info().engine["pending"]) == (0, 3)
    report = index_pending(index)
    assert (report.added, [problem.id for problem in report.problems]) == (2, ["bad"])
    assert index.info().engine["pending"] == 1
    assert (index.get("a").metadata, index.get("b").date) == ({"source.ip": "x"}, "1999")
    assert index.search("Насос качает воду")[0].document.id == "a"

    write(name, "a", {"text": "A titanium impeller."})
    write(name, "bad", None)
    late = iter([{"text": "A steel impeller."}])
    racing = Index(cluster, name, progress=lambda *_: [write(name, "a", record) for record in late])
    assert "stays pending" in index_pending(racing).problems[0].message
    assert index_pending(index).added == 1
    assert kit.assert_consistent(index.store)["a"].text == "A steel impeller."


def test_the_pipelines_check_and_mark_raw_documents(cluster, kit, write):
    store = kit.open(cluster)
    if store.connection.server.engine == "elasticsearch" and not store.describe()["pipeline"]:
        pytest.skip("Elastic's minimal server has no ingest processors")
    write(store.name, "a", {"text": "A pump.", "date": "2020-06-01"})
    record = store.connection.request("GET", f"/{store.name}/_doc/a")["_source"]
    assert (record["pending"], record["year"]) == (True, 2020) and record["indexed_at"]
    with pytest.raises(ClsearchError, match="needs a field called text"):
        write(store.name, "b", {"message": "A pump."})


def test_a_record_with_a_problem_keeps_its_last_copy_under_an_id_prefix(cluster, kit, write):
    theirs, index = kit.name(), Index(cluster, kit.name(), model="minilm")
    for date in ("2020", "31.02.2020"):
        write(theirs, "1", {"text": "A pump.", "date": date})
        report = adopt(index, theirs, ReadOptions(id_prefix="p-"))
    assert (len(report.problems), report.deleted, index.get("p-1").date) == (1, 0, "2020")


def test_pending_documents_that_share_an_id_are_settled_in_one_run(cluster, kit, write):
    index = Index(cluster, kit.name(), model="minilm")
    index.create()
    for key, text in {"1": "A pump.", "2": "A pump.", "3": "A valve."}.items():
        write(index.store.name, key, {"id": "a", "text": text})
    assert "kept as a~2" in index_pending(index).problems[0].message
    assert index.info().engine["pending"] == 0
    assert {each.text for each in index.export()} == {"A pump.", "A valve."}


def test_what_changes_after_a_pending_document_was_read_is_not_undone(cluster, kit, write):
    """The date of "b" makes the reader go through all of them again."""
    name = kit.name()
    index = Index(cluster, name, model="minilm")
    index.create()
    for key, date in {"a": "2020", "b": "01/02/2020", "c": "30/01/2020"}.items():
        write(name, key, {"text": "An old pump.", "date": date})
    request, late = index.store.connection.request, [("a", {"text": "A new pump."}), ("c", None)]

    def racing(method, path, *rest, **options):
        answer = request(method, path, *rest, **options)
        if "scroll=" in path and late:
            write(name, *late.pop(0))
        return answer

    index.store.connection.request = racing
    assert {problem.id for problem in index_pending(index).problems} == {"a", "c"}
    index_pending(index)
    assert {each.id: each.text for each in index.export()} == {"a": "A new pump.", "b": "An old pump."}
