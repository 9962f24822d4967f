import pytest

from clsearch import ClsearchError, Document, Index, Problem
from clsearch.text import term_ids

LONG = (
    " ".join(f"The turbine number {n} drives a generator in the valley." for n in range(80)) + " Zirconium."
)


def counts(report):
    return report.added, report.updated, report.unchanged, len(report.problems)


def test_unchanged_documents_are_skipped(index):
    documents = [Document("a", "A pump."), Document("b", "A valve.")]
    assert counts(index.add(documents)) == (2, 0, 0, 0)
    assert counts(index.add([documents[0], Document("b", "A gate valve.")])) == (0, 1, 1, 0)
    assert index.get("b").text == "A gate valve."


def test_a_replaced_and_then_deleted_document_leaves_nothing(index):
    index.add([Document("kept", "A water pump."), Document("a", LONG)])
    for _ in range(2):
        index.add([Document("a", "A small valve.")])
        assert index.info().documents == 2
        assert not any("Zirconium" in hit.document.text for hit in index.search("zirconium turbine"))
    assert index.delete(["a", "absent"]) == ["a"]
    assert [document.id for document in index.export()] == ["kept"]
    with index.store.reading() as view:
        assert sorted(view.vocabulary().terms) == ["en:pump", "en:water"]


def test_an_emptied_index_can_be_searched(index):
    index.add([Document("a", "A pump.")])
    index.delete(["a"])
    assert index.search("pump") == []


def test_another_source_cannot_take_an_id_unasked(index):
    index.add([Document("REQ-1", "The door shall lock.", source="/a/spec.csv")])
    rival = Document("REQ-1", "The light shall blink.", source="/b/spec.csv", location="spec.csv:2")
    (problem,) = index.add([rival]).problems
    assert (problem.where, problem.id) == ("spec.csv:2", "REQ-1")
    assert "/a/spec.csv" in problem.message
    assert index.get("REQ-1").text == "The door shall lock."
    assert counts(index.add([rival], replace=True)) == (0, 1, 0, 0)


def test_two_sources_in_one_run_cannot_share_an_id(index):
    report = index.add([Document("1", "A door.", source="a"), Document("1", "A light.", source="b")])
    assert counts(report) == (1, 0, 0, 1)


def test_bad_records_are_reported_and_the_rest_stored(index):
    report = index.add(
        [
            Document("я" * 300, "Насос качает воду."),
            Document("date", "A pump.", date="2020-02-31"),
            Document("blank", " "),
            Document("surrogate", "A \ud800 pump."),
            Document("object", "A pump.", metadata={"x": object()}),
            Problem("file.jsonl:3", "not JSON"),
        ]
    )
    assert counts(report) == (1, 0, 0, 5)
    assert index.search("water pump")[0].id == "я" * 300


def test_odd_terms_are_stored_and_found(index):
    giant = "abcde" * 8000
    index.add(
        [Document("dot", "Node.js 18.2.1 is required."), Document("giant", giant), Document("stop", "The.")]
    )
    assert index.search("18.2.1")[0].id == "dot"
    assert index.search(giant)[0].id == "giant"
    assert index.get("stop").text == "The."


def test_a_term_is_the_same_in_any_order_of_indexing(store, index):
    documents = [Document("de", "Das Wasser und die Temperatur."), Document("ru", "Вода и температура.")]
    other = Index(store, f"other-{id(index)}", model="minilm")
    for each, order in ((index, documents), (other, documents[::-1])):
        for document in order:
            each.add([document])
        with each.store.reading() as view:
            assert set(view.terms(term_ids(["de:Wasser", "ru:вода"])).synsets) == {"water"}


def test_another_model_is_refused_before_any_write(store):
    Index(store, "models", model="minilm").add([Document("a", "A pump.")])
    other = Index(store, "models", model="sentence-transformers/all-MiniLM-L6-v2")
    with pytest.raises(ClsearchError, match=r"paraphrase-multilingual-MiniLM.*all-MiniLM-L6-v2.*reindex"):
        other.add([Document("b", "A valve.")])
    assert other.info().documents == 1


def test_a_missing_index_is_named(index):
    with pytest.raises(ClsearchError, match="no index"):
        index.search("pump")
