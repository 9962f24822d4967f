"""What every store does, checked against plain Python."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from clsearch import ClsearchError, Document, Filter
from clsearch.lexicon.vectors import pack, unit
from clsearch.stores import TermQuery, VectorQuery, open_store
from clsearch.stores.entry import impacts
from clsearch.text import term_ids

pytestmark = pytest.mark.usefixtures("no_waiting")

FILTERS = [
    Filter(),
    Filter(languages=["ru", "de"]),
    Filter(before="2020-06-01"),
    Filter(where={"cpc": "F04*"}),
    Filter(where={"cpc": ["H01M", "a=b", "F04B *"], "n": 1}),
    Filter(where={"cpc=a": "b"}),
    Filter(where={"year": 2020}, exclude=["d1", "d2", "d3", "nobody"]),
    Filter(terms=[["en:pump", "de:Pumpe"], ["en:valve", "de:Ventil", "de:Rad"]]),
]


@pytest.fixture(scope="module")
def filled(store, kit):
    """Written in three goes, and on a cluster over three shards, none of which may show in a score."""
    documents = kit.documents(60)
    opened = kit.open(store, documents[:20], **({"shards": 3} if "://" in store else {}))
    kit.put(opened, documents[20:50])
    kit.put(opened, documents[40:])
    return opened, *kit.entries(documents)


def scores_of(entry, query):
    """One for the document, or one for each passage."""
    analysis = entry.analysis
    if isinstance(query, VectorQuery):
        return unit(pack(entry.vector[None])) @ query.vector
    terms = np.array(analysis.terms)
    bags = [(dict(zip(terms[bag.places], bag.counts, strict=True)), bag.length) for bag in entry.passages]
    if not query.passages:
        bags = [(Counter([*terms[analysis.tokens], *analysis.pair_terms()]), len(analysis.tokens))]
    weights = np.array(list(query.weights.values()))
    return [
        weights @ impacts(np.array([bag.get(term, 0) for term in query.weights]), size) for bag, size in bags
    ]


def assert_best(found, query, entries):
    passing = [e for e in entries if query.filter.admits(e.document, e.analysis.lang, e.analysis.terms)]
    scores = {entry.document.id: scores_of(entry, query) for entry in passing}
    best = sorted((max(each) for each in scores.values() if max(each) > 0), reverse=True)[: query.count]
    close = {"rel": 0.005, "abs": 0.005 if isinstance(query, VectorQuery) else 0}
    assert [match.score for match in found] == pytest.approx(best, **close)
    assert len({match.id for match in found}) == len(found)
    for id, score, passage in found:
        assert (passage is not None) == query.passages
        assert score == pytest.approx(scores[id][passage or 0], **close)


@pytest.mark.parametrize("passages", [False, True])
def test_searches_give_the_best_documents_under_every_filter(filled, passages):
    opened, entries, terms = filled
    chance = random.Random(1)
    pairs = sorted({pair for entry in entries for pair in entry.analysis.pair_terms()})
    queries = []
    for filter in FILTERS:
        wanted = [*chance.sample(list(terms.terms), 25), *chance.sample(pairs, 10), "en:unheard"]
        queries.append(TermQuery({term: chance.uniform(0.01, 1) for term in wanted}, 7, filter, passages))
        queries.append(VectorQuery(unit(sum(entry.vector for entry in entries)), 3, filter))
    with opened.reading() as view:
        results = view.search(queries)
    assert sum(map(bool, results)) == len(queries) - 2
    for query, found in zip(queries, results, strict=True):
        assert_best(found, query, entries)


def test_a_query_may_be_huge_or_empty(filled):
    opened, entries, _ = filled
    weights = {"en:pump": 1.0} | {f"en:word{number}": 0.1 for number in range(3000)}
    groups = [["en:pump", *(f"en:other{group}x{number}" for number in range(12))] for group in range(8)]
    huge = TermQuery(weights, 10_000, Filter(where={"cpc": ["F*", "H*"]}, terms=groups))
    with opened.reading() as view:
        empty = [TermQuery({}, 5), VectorQuery(np.zeros(view.settings.dimension, np.float32), 5)]
        found, *nothing = view.search([huge, *empty])
        assert view.search([]) == []
    assert found and nothing == [[], []]
    assert_best(found, huge, entries)


@pytest.mark.parametrize("limits", [[], ["FETCHED_WHOLE", "ROWS_A_SEARCH"], ["FETCHED_WHOLE", "_REMEMBERED"]])
def test_nearest_terms_are_those_of_one_language(filled, monkeypatch, limits):
    """A cluster searches its whole vocabulary in memory, asks the engine, or fetches the vectors alone."""
    for name in limits:
        monkeypatch.setattr(f"clsearch.stores.cluster.vocabulary.{name}", 0)
    opened, _, terms = filled
    monkeypatch.setattr(opened, "_snapshot", None)
    asked = terms.vectors[terms.languages == "ru"]
    german = terms.vectors[terms.languages == "de"]
    with opened.reading() as view:
        found, rows = view.nearest_terms(asked, "de", 3)
        assert view.nearest_terms(0 * asked, "de", 99)[1].shape == (len(asked), len(german))
        assert view.nearest_terms(asked, "fr", 3)[1].shape == (len(asked), 0)
        assert view.nearest_terms(asked[:0], "de", 3)[1].size == 0
    assert set(found.languages[rows].flat) == {"de"}
    cosines = np.einsum("td,tnd->tn", asked, found.vectors[rows])
    assert cosines == pytest.approx(-np.sort(-asked @ german.T)[:, :3], abs=1e-4)


def test_lookups_leave_out_what_is_not_there(filled, kit):
    opened, entries, terms = filled
    first = entries[0]
    with opened.reading() as view:
        assert view.held(["d0", "nobody", ""]) == {"d0": (first.document.digest(), "")}
        assert view.analyses(["d0", "nobody"])["d0"].to_bytes() == first.analysis.to_bytes()
        assert view.documents([]) == view.analyses(["nobody"]) == view.derived(["nobody"]) == {}
        found = view.terms(term_ids(["en:pump", "en:unheard", "en:pump"]))
        assert (list(found.terms), list(found.synsets), list(found.zipf)) == (["en:pump"], ["en:pump"], [4])
        assert found.vectors == pytest.approx(terms.select(found.ids).vectors, abs=1e-6)
        assert view.has_field("cpc") and view.has_field("year") and not view.has_field("cp")
        assert view.known_values("cpc", ["F04D", "a=b", "F04*", "1"]) == {"F04D", "a=b"}
    assert len(kit.assert_consistent(opened)) == 60


def test_readers_in_many_threads_agree(filled):
    opened = filled[0]

    def search(_):
        with opened.reading() as view:
            return view.search([TermQuery({"en:pump": 1}, 5)]), list(view.vocabulary().terms)

    with ThreadPoolExecutor(4) as pool:
        first, *rest = pool.map(search, range(8))
    assert all(each == first for each in rest)


def test_awkward_documents_come_back_unchanged(store, kit):
    metadata = {"a.b": {"": [1, "x", None, {}]}, "big": 2**80, "f": 1.0, "_id": "x", "a": True}
    documents = [
        Document(
            "я" * 300, "A pump, version 2.5.1, runs node.js in C#.", metadata=metadata, source="a.jsonl"
        ),
        Document(
            'a/b?c#"d" *',
            f"Valve\0\r\n{'x' * 40_000} 😀",
            "Title",
            "en",
            "0999",
            ("r",),
            {},
            (0, 3),
            ((1, 2),),
        ),
        Document("numbers", "12345 67890", metadata={"a": "now a string"}),
        Document("stop words", "and the of"),
    ]
    opened = kit.open(store, documents)
    assert kit.assert_consistent(opened) == {document.id: document for document in documents}
    with opened.reading() as view:
        for entry in kit.entries(documents[:3])[0]:
            id = entry.document.id
            stored = view.documents([id])[id]
            assert (stored.digest(), stored.source) == (entry.document.digest(), entry.document.source)
            queries = [TermQuery({term: 1}, 5, Filter(where={"id": id})) for term in entry.analysis.terms]
            assert all(found[0].id == id for found in view.search(queries))
            assert id not in [m.id for m in view.search([replace(queries[0], filter=Filter(exclude=id))])[0]]


def test_replacing_and_deleting_leave_nothing_stale(store, kit):
    long = Document("a", "The pump moves water. " * 200 + "The impeller is titanium.")
    opened = kit.open(store, [long, Document("b", "The pump is steel.")])
    with opened.writing() as writer:
        generations = [writer.generation]
        writer.put(*kit.entries([Document("a", "The valve is shut.")]))
        generations.append(writer.generation)
        assert writer.search([TermQuery({"en:titanium": 1}, 5, passages=p) for p in (False, True)]) == [
            [],
            [],
        ]
        assert not len(writer.terms(term_ids(["en:titanium"])))
        kit.assert_consistent(opened)
        writer.delete(["a", "b", "nobody"])
        assert len({*generations, writer.generation}) == 3
    assert kit.assert_consistent(opened) == {}


def test_a_term_that_no_document_holds_is_not_stored(store, kit):
    opened = kit.open(store)
    entries, terms = kit.entries([Document("a", "titanium"), Document("a", "pump")])
    with opened.writing() as writer:
        writer.put(entries[1:], terms)
    kit.assert_consistent(opened)


def test_a_term_keeps_its_row_until_it_is_set(store, kit):
    opened = kit.open(store, [Document("a", "pump")])
    entries, terms = kit.entries([Document("b", "pump")])
    other = replace(terms, synsets=np.array(["other"], object), vectors=-terms.vectors)
    with opened.writing() as writer:
        writer.put(entries, other)
        assert list(writer.vocabulary().synsets) == ["en:pump"]
        generation = writer.generation
        writer.set_terms(type(terms).union([other, kit.describe(["en:unheard"])]))
    with opened.reading() as view:
        stored = view.vocabulary()
        assert view.generation != generation
    assert (list(stored.synsets), list(stored.frequencies)) == (["other"], [2])
    assert stored.vectors == pytest.approx(other.vectors, abs=1e-6)


def test_derived_values_last_until_the_record_changes(store, kit):
    documents = [Document("a", "The pump moves water."), Document("b", "The valve is shut.")]
    opened = kit.open(store, documents)
    entries = kit.entries(documents)[0]
    queries = [TermQuery({"en:pump": 1}, 5), TermQuery({"en:pump": 1}, 5, passages=True)]
    queries.append(VectorQuery(entries[0].vector, 1))
    values = {"pagerank": 0.1 + 0.2, "topic": 3, "x.y": [1, {"z": "w"}], "odd": 1}
    with opened.writing() as writer:
        generation = writer.generation
        writer.set_derived({"a": values | {"gone": 1}, "b": {"odd": "word"}, "nobody": {"iii": 1}})
        writer.set_derived({"a": {"gone": None, "iii": 2}})
        assert writer.derived(["a", "b", "nobody"]) == {"a": values | {"iii": 2}, "b": {"odd": "word"}}
        assert writer.generation == generation
        for query, found in zip(queries, writer.search(queries), strict=True):
            assert_best(found, query, entries)
        writer.put(*kit.entries([documents[0], replace(documents[1], title="New")]))
        assert writer.derived(["a", "b"]) == {"a": values | {"iii": 2}, "b": {}}


def test_blobs_of_any_size_are_kept_replaced_and_removed(store, kit):
    opened = open_store(store, kit.name())
    assert not opened.exists()
    with pytest.raises(ClsearchError, match="there is no index"), opened.reading():
        pass
    opened.create(kit.settings, {"space": b"first"})
    opened.create(replace(kit.settings, model="other"), {"space": b"second"})
    large = random.Random(0).randbytes(5_000_001)
    with opened.writing() as writer:
        assert (writer.settings, writer.blob("space")) == (kit.settings, b"first")
        for content in (large, large[::-1], b""):
            writer.set_blob("vectors/модель", content)
            assert writer.blob("vectors/модель") == content
        assert writer.blob_names() == ["space", "vectors/модель"]
        writer.set_blob("space", None)
        writer.set_blob("never", None)
        assert (writer.blob("space"), writer.blob_names()) == (None, ["vectors/модель"])


def test_a_newer_format_is_refused(store, kit):
    opened = open_store(store, kit.name())
    opened.create(replace(kit.settings, format=99), {})
    with pytest.raises(ClsearchError, match="upgrade clsearch"), opened.reading():
        pass


def test_a_draft_replaces_the_index_only_if_all_goes_well(store, kit):
    name = kit.name()
    opened, reader = kit.open(store, [Document("old", "pump")], name), open_store(store, name)

    def draft(replacement):
        replacement.draft.create(kit.settings, {})
        kit.put(replacement.draft, [Document("new", "valve")])
        assert replacement.freeze() is False
        assert set(kit.assert_consistent(reader)) >= {"old"}

    with pytest.raises(KeyboardInterrupt), opened.replacing() as replacement:
        draft(replacement)
        raise KeyboardInterrupt
    kit.put(opened, [Document("more", "water")])
    assert set(kit.assert_consistent(reader)) == {"old", "more"}
    with opened.replacing() as replacement:
        draft(replacement)
    kit.put(opened, [Document("more", "water")])
    assert set(kit.assert_consistent(reader)) == {"new", "more"}
    with reader.reading() as view:
        assert [
            [m.id for m in each] for each in view.search([TermQuery({"en:valve": 1, "en:pump": 1}, 5)])
        ] == [["new"]]


def test_an_index_is_listed_and_dropped_alone(store, kit):
    name = kit.name()
    doomed, kept = (kit.open(store, kit.documents(3), each) for each in (name, f"{name}-2"))
    assert {name, f"{name}-2"} <= set(kept.names())
    doomed.drop()
    assert not doomed.exists() and name not in kept.names()
    assert len(kit.assert_consistent(kept)) == 3
    with pytest.raises(ClsearchError, match=r"there is no index.*name another"):
        doomed.drop()
    assert len(kit.assert_consistent(kit.open(store, kit.documents(1), name))) == 1
