import tarfile
import threading
from pathlib import Path

import numpy as np
import pytest

from clsearch import ClsearchError, Document, Filter, Index
from clsearch.lexicon.vectors import nearest, pack, unit
from clsearch.stores import VectorQuery, neighbours
from clsearch.teaching import glossary_entries
from clsearch.text import workers


def megabytes(store):
    return sum(path.stat().st_size for path in Path(store.location).rglob("*")) / 1e6


def test_sketches_find_nearly_all_the_nearest(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 0)
    random = np.random.default_rng(0)
    topics = random.normal(size=(400, 384)) + 1  # all rows share a direction, as those of one field do
    rows = pack(unit(topics[random.integers(400, size=20_050)] + random.normal(size=(20_050, 384))))
    queries, rows = unit(rows[:50]), rows[50:]
    exact, _ = nearest(queries, unit(rows), 10)
    found = neighbours.Neighbours(rows).nearest(queries, 10)
    assert np.mean([np.isin(ours, theirs) for ours, theirs in zip(found, exact, strict=True)]) > 0.95


def test_sketches_apply_a_filter_before_the_cut(tmp_path, kit, monkeypatch):
    documents = kit.documents(300)
    wanted = Filter("de", where={"n": 1})
    query = VectorQuery(kit.describe(["en:pump"]).vectors[0], 2, wanted)
    with kit.open(tmp_path, documents).reading() as view:
        (exact,) = view.search([query])
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 0)
    with kit.open(tmp_path, documents).reading() as view:
        assert [match.id for match in view.search([query])[0]] == [match.id for match in exact] != []


def test_worker_processes_index_as_the_main_one_does(tmp_path, kit, monkeypatch):
    documents = kit.documents(40)
    stream = [*documents, Document("d3", "A later version."), documents[30]]
    monkeypatch.setattr("clsearch.indexing._CHUNK_DOCUMENTS", 3)
    monkeypatch.setattr("clsearch.indexing._BATCH_DOCUMENTS", 7)
    monkeypatch.setattr(workers, "cores", lambda: 3)
    stored = []
    for alone in (10**9, 0):
        monkeypatch.setattr(workers, "ALONE_CHARACTERS", alone)
        index = Index(tmp_path, f"after-{alone}", model="none")
        report = index.add(stream)
        assert (report.added, report.updated, report.unchanged) == (40, 1, 1)
        with index.store.reading() as view:
            stored.append([(document, analysis.to_bytes()) for document, analysis in view.scan()])
    assert stored[0] == stored[1]


def test_space_is_reclaimed_and_deleted_text_is_gone_from_the_files(tmp_path, kit):
    documents = [
        *kit.documents(400),
        Document("secret", "The zirconium recipe.", metadata={"by": "Zarathustra"}),
    ]
    store = kit.open(tmp_path, documents)
    first = megabytes(store)
    for seed in range(1, 9):
        kit.put(store, kit.documents(400, seed))
    assert megabytes(store) < 1.5 * first
    with store.writing() as writer:
        writer.delete([document.id for document in documents[10:]])
    assert megabytes(store) < 0.25 * first
    files = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"zirconium" not in files
    assert b"Zarathustra" not in files


def test_readers_see_whole_commits_while_a_writer_merges(tmp_path, kit):
    store = kit.open(tmp_path, kit.documents(5))
    writer = threading.Thread(
        target=lambda: [kit.put(store, kit.documents(5, seed, f"s{seed}-")) for seed in range(30)]
    )
    writer.start()
    while writer.is_alive():
        assert len(kit.assert_consistent(store)) % 5 == 0
    assert len(kit.assert_consistent(store)) == 155


def test_a_second_writer_is_told_and_readers_go_on(tmp_path, kit, monkeypatch):
    monkeypatch.setattr("clsearch.stores.embedded.store._LOCK_WAIT", 0.05)
    store = kit.open(tmp_path, kit.documents(3), "shared")
    with store.writing():
        with pytest.raises(ClsearchError, match="another process is writing"):
            Index(tmp_path, "shared").delete(["d0"])
        assert Index(tmp_path, "shared").info().documents == 3


def test_a_store_of_format_1_opens_whole(tmp_path):
    """The archive holds the bundled sample as the first release stored it. It must never be made anew."""
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    index = Index(tmp_path, "format-1")
    assert len(list(index.export())) == index.info().documents == 15
    assert index.get("pump-de").date == "2013-01-09"
    assert [entry.synset for entry in glossary_entries(index)] == ["impeller", "titanium alloy"]
    assert index.search("рабочее колесо из титанового сплава", filter=Filter("en"))[0].id == "pump-en"
    with index.store.reading() as view:
        assert view.derived(["pump-en"])["pump-en"]["pagerank"] > 0
    assert index.add([Document("new", "Ein Laufrad.")]).added == 1
    assert "new" in [hit.id for hit in index.search("impeller", method="vectors")]


def test_dropping_leaves_only_the_users_own_files(tmp_path, kit):
    stores = [kit.open(tmp_path, kit.documents(3), name) for name in ("plain", "annotated")]
    (tmp_path / "annotated" / "notes.txt").touch()
    for store in stores:
        store.drop()
    assert [path.name for path in tmp_path.rglob("*")] == ["annotated", "notes.txt"]
