import json

from hypothesis import given, settings
from hypothesis import strategies as st

from clsearch import Document, Index, read
from clsearch.document import RECORD_KEYS
from clsearch.formats.exporting import as_records

texts = st.text(max_size=30)
filled = texts.filter(str.strip)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats(-1e9, 1e9) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
names = st.sampled_from(["year", "Title", "language", "abstract", "doi", "ID", "authors", "a.b"]) | texts
documents = st.builds(
    Document,
    id=(filled | st.just("10.1000/ABC")).filter(lambda id: "\0" not in id),
    text=filled,
    title=texts,
    lang=st.sampled_from([None, "de", "ru"]),
    date=st.sampled_from([None, "2020", "2020-06", "0999-01-31"]),
    references=st.lists(texts | st.just("doi:10.1000/X"), max_size=3).map(tuple),
    metadata=st.dictionaries(names.filter(lambda name: name not in RECORD_KEYS), values, max_size=3),
)


@settings(max_examples=15)
@given(st.lists(documents, min_size=1, max_size=12, unique_by=lambda document: document.id))
def test_what_is_exported_is_read_back_unchanged(store, tmp_path_factory, documents):
    path = tmp_path_factory.mktemp("export") / "export.jsonl"
    index = Index(store, "round-trip", model="none")
    assert not index.add(documents).problems
    path.write_text("".join(json.dumps(record) + "\n" for record in as_records(index.export())))
    index.delete(document.id for document in documents)
    assert {each.id: each for each in read([path])} == {each.id: each for each in documents}


def test_an_ordinary_record_is_exported_bare():
    document = Document("1", "A pump.", "Pump", date="2020", metadata={"cpc": ["F04D"]})
    assert list(as_records([document])) == [document.to_record()]
