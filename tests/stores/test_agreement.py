"""The same changes, made to a folder and to a cluster, leave two indexes that answer alike."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clsearch import ClsearchError, Document, Filter, Index

SENTENCES = [
    "The water pump has a titanium impeller.",
    "Version 2.5.1 of node.js isn’t C# or C++ 😀",
    "A naïve ﬁlter\u00a0cleans the cafe\u0301’s water.",
    "Die Kreiselpumpe fördert heißes Wasser.",
    "Das Gehäuse des Ventils ist aus Stahl, DIN-4711.",
    "Водяной насос с титановым рабочим колесом.",
    "Ещё один кла\u0301пан закрыт.",
    "12345 67890",
    "and the of",
    "The motor turns the shaft. " * 60,
]
IDS = ["a", "A", " a", "1", "01", "_all", 'a/b?c#"d" *', "é", "e\u0301", "😀\n", "я" * 300]
DATES = ["0001", "2019", "2020", "2020-06", "2020-06-01", "2020-12-31", "9999-12-31"]
FIELDS = ["cpc", "a", "a=b", "a\\", "a.b", "ключ"]
VALUES = ["F04B 1/00", "F04D", "f04d", "b=c", "c", "*", "F?4\\", "Ёж", "😀", "я" * 600, 1, 1.0, True, 2**80]
TOP = len(IDS)  # every match, since the stores may cut a list of equal scores at different documents

values = st.sampled_from(VALUES)
documents = st.builds(
    Document,
    id=st.sampled_from(IDS),
    text=st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=3).map("\n\n".join),
    title=st.sampled_from(["", "Pump", "Насос №5"]),
    lang=st.sampled_from([None, "de", "ru"]),
    date=st.none() | st.sampled_from(DATES),
    metadata=st.dictionaries(st.sampled_from(FIELDS), values | st.lists(values | st.none(), max_size=3)),
    source=st.sampled_from(["", "один.csv"]),
)
# Documents to add, whether they may overwrite those of another source, and then ids to delete.
changes = st.tuples(
    st.lists(documents, min_size=2, max_size=6),
    st.booleans(),
    st.lists(st.sampled_from(IDS), max_size=3),
)
searches = st.tuples(st.sampled_from(SENTENCES[:8]), st.sampled_from(["hybrid", "keywords", "vectors"]))


def filters(stored):
    """Mostly drawn from what is there, so that they let some documents through."""
    held = [("cpc", "F04D")]
    for document in stored:
        fields = {"id": document.id, "title": document.title, "date": document.date, **document.metadata}
        held += [(name, value) for name, value in fields.items() if value]
    starts = [(name, value) for name, value in held if isinstance(value, str)]
    prefixes = st.builds(
        lambda field, size: (field[0], field[1][:size] + "*"),
        st.sampled_from(starts),
        st.sampled_from([0, 1, 3, 511]),
    )
    where = st.lists(st.sampled_from(held) | prefixes, min_size=1, max_size=2).map(dict)
    languages = st.lists(st.sampled_from(["en", "de", "ru"]), min_size=1, max_size=2)
    before = st.sampled_from(DATES)
    return st.one_of(
        st.builds(Filter, languages=languages),
        st.builds(Filter, before=before),
        st.builds(Filter, where=where),
        st.builds(Filter, languages, before, where),
    )


def contents(index):
    with index.store.reading() as view:
        terms = view.vocabulary()
        return {
            "export": {each.id: (each.digest(), each.source) for each in index.export()},
            "info": replace(index.info(), store="", engine={}),
            "statistics": view.statistics,
            "terms": list(zip(terms.terms, terms.synsets, terms.frequencies.tolist(), strict=True)),
            "fields": [name for name in FIELDS if view.has_field(name)],
        }


def scores(index, query, method, filter):
    try:
        hits = index.search(query, top=TOP, method=method, filter=filter, min_score=0)
    except ClsearchError as error:
        return {str(error): 1}
    assert all(filter.admits(hit.document, hit.lang) for hit in hits)
    return {hit.id: hit.score for hit in hits}


def assert_alike(ours, theirs, method):
    """An engine keeps nine bits of a term's impact, and a byte for each dimension of the query's vector."""
    if method != "keywords":  # by that rounding, a cosine near zero may fall on either side of it
        unsure = 0.005 if method == "vectors" else 0.1
        sure = {id for side in (ours, theirs) for id, score in side.items() if score > unsure}
        ours, theirs = ({id: side[id] for id in sure & side.keys()} for side in (ours, theirs))
    assert theirs == pytest.approx(ours, rel=0.005, abs=0.003 if method == "vectors" else 1e-5)


@pytest.fixture(scope="module")
def indexes(cluster, kit, tmp_path_factory):
    both = [Index(store, kit.name(), model="minilm") for store in (tmp_path_factory.mktemp("store"), cluster)]
    for index in both:
        index.create()
    return both


@settings(max_examples=12)
@given(st.lists(changes, min_size=2, max_size=3), st.data())
def test_a_folder_and_a_cluster_agree(indexes, changes, data):
    folder, cluster = indexes
    for index in indexes:
        index.delete(IDS)
    assert contents(folder) == contents(cluster)
    for added, overwrite, deleted in changes:
        assert folder.add(added, replace=overwrite) == cluster.add(added, replace=overwrite)
        assert sorted(folder.delete(deleted)) == sorted(cluster.delete(deleted))
        assert contents(folder) == contents(cluster)
        drawn = data.draw(st.lists(filters(folder.export()), min_size=4, max_size=4))
        for filter in [Filter(), *drawn]:
            query, method = data.draw(searches)
            assert_alike(*(scores(index, query, method, filter) for index in indexes), method)
