from dataclasses import replace

import pytest

from clsearch import ClsearchError, Document, Index
from clsearch.reindexing import reindex
from clsearch.stores import open_store
from clsearch.stores.cluster import builds

pytestmark = pytest.mark.usefixtures("no_waiting")

DOCUMENTS = [
    Document("pump", "The pump moves sea water.", source="a.jsonl"),
    Document("door", "Die Tür öffnet sich.", date="2020", source="b.jsonl"),
]


def contents(index):
    with index.store.reading() as view:
        documents = {document.id: (document, document.source) for document, _ in view.scan()}
        return documents, view.derived(documents), {name: view.blob(name) for name in view.blob_names()}


def fill(index):
    index.add(DOCUMENTS)
    with index.store.writing() as writer:
        writer.set_derived({"pump": {"pagerank": 0.5}})
        writer.set_blob("notes", b"kept")
        writer.set_blob("vectors/esa", b"tied to the model")
    return contents(index)


def test_an_index_is_copied_to_a_folder_and_back_whole(index, tmp_path):
    before, copy = fill(index), Index(tmp_path, "copy")
    assert reindex(index, to=copy.store).documents == 2
    with pytest.raises(ClsearchError, match="--replace"):
        reindex(copy, to=index.store)
    index.delete("pump")
    assert reindex(copy, to=index.store, overwrite=True).dropped == []
    assert contents(index) == contents(copy) == before
    assert index.search("Насос качает морскую воду")[0].document.id == "pump"


def test_a_copy_runs_no_model(store, kit, tmp_path, monkeypatch):
    original, copy = Index(tmp_path, model="minilm"), Index(store, kit.name())
    original.add([*DOCUMENTS, Document("numbers", "12345"), Document("stop words", "and the of")])
    with monkeypatch.context() as patch:
        patch.setattr("clsearch.lexicon.Lexicon.describe", None)
        assert reindex(original, to=copy.store).documents == 4
    kit.assert_consistent(copy.store)
    for method in ("hybrid", "keywords", "vectors"):
        old, new = (each.search("Дверь открывается", method=method)[0] for each in (original, copy))
        assert (new.document, new.score) == (old.document, pytest.approx(old.score, rel=0.01))


def test_a_rebuild_under_the_same_model_encodes_nothing(index, monkeypatch):
    before, hits = fill(index), index.search("Дверь открывается")
    with monkeypatch.context() as patch:
        patch.setattr("clsearch.lexicon.pretrained.Pretrained._encode", None)
        assert reindex(index).documents == 2
    assert contents(index) == before
    assert [(hit.id, hit.score) for hit in index.search("Дверь открывается")] == [
        (hit.id, hit.score) for hit in hits
    ]


def test_a_new_model_drops_only_what_was_tied_to_the_old(store, kit):
    old = Index(kit.open(store, DOCUMENTS))
    with old.store.writing() as writer:
        for name in ("space", "notes", "vectors/esa"):
            writer.set_blob(name, b"old")
    report = reindex(old, model="minilm")
    assert report.dropped == ["vectors/esa"] and old.info().model == report.model != "made-up"
    assert contents(old)[2].keys() == {"space", "notes"}
    assert old.search("Дверь открывается")[0].document.id == "door"


def test_searches_go_on_and_a_failure_changes_nothing(index):
    before, found = fill(index), []

    def interrupt(*_):
        found.append(index.search("pump")[0].document.id)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reindex(Index(index.store, progress=interrupt))
    assert found == ["pump"] and contents(index) == before
    assert index.add([Document("more", "valve")]).added == 1


def test_what_others_write_meanwhile_is_carried_over(cluster, kit):
    name = kit.name()
    index = Index(open_store(cluster, name, shards=2), model="minilm")
    fill(index)
    written = []

    def write_once(*_):
        if not written:
            index.delete("door")
            index.add([Document("late", "A valve."), replace(DOCUMENTS[0], title="Changed")])
            index.store.connection.request("PUT", f"/{name}/_doc/raw", {"text": "A pending text."})
            written.append(contents(index))

    reindex(Index(cluster, name, progress=write_once))
    assert contents(index) == written[0]
    engine = index.info().engine
    assert (engine["shards"], engine["pending"]) == (2, 1)
    assert len(builds.existing(index.store.connection, name)) == 1


def test_the_command(store, kit, cli):
    name = kit.name()
    Index(store, name, model="minilm").add(DOCUMENTS)
    result = cli("reindex", "--store", store, "--index", name, "--to-index", f"{name}-2", "--json")
    assert (result.status, result.json["documents"]) == (0, 2)
    assert sorted(document.id for document in Index(store, f"{name}-2").export()) == ["door", "pump"]
