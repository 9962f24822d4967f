import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.formats import parse_date


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_a_bad_record_is_named_and_the_rest_are_read(save, load):
    content = (
        lines({"id": "a", "text": "x", "date": "31.02.2020"}, {"id": "я" * 300, "text": "y"}) + "{oops\n7\n"
    )
    documents, problems = load(save("p.jsonl", content))
    assert [document.id for document in documents] == ["я" * 300]
    assert "p.jsonl:1 (id a): '31.02.2020' is not a valid date" in problems[0]
    assert "p.jsonl:3: not valid JSON" in problems[1]
    assert "p.jsonl:4: a record must be an object" in problems[2]


def test_a_repeated_id_loses_nothing(save, load):
    content = lines({"id": 1, "text": "a"}, {"id": 1, "text": "a"}, {"id": 1, "text": "b"})
    documents, (problem,) = load(save("p.jsonl", content))
    assert [(document.id, document.text) for document in documents] == [("1", "a"), ("1~2", "b")]
    assert "kept as 1~2" in problem


def test_derived_ids_survive_sorting_and_keep_equal_rows_apart(save, load):
    before, _ = load(save("p.csv", "text\na\nb\na\n"))
    after, _ = load(save("p.csv", "text\nb\nc\na\na\n"))
    assert len({document.id for document in before}) == 3
    assert {document.id for document in before} < {document.id for document in after}


def test_prefixed_references_still_meet_ids_and_dois(save, load):
    content = lines(
        {"id": "10.1000/AB", "text": "a"},
        {"id": 2, "text": "b", "references": [1, "https://doi.org/10.1000/Ab"]},
    )
    (cited, citing), _ = load(save("p.jsonl", content), id_prefix="x:")
    assert citing.references == ("x:1", cited.metadata["doi"]) == ("x:1", "10.1000/ab")


def test_surrogates_and_nan_never_reach_a_document(save, load):
    (document,), _ = load(save("p.jsonl", '{"text": "a\\ud800", "w": [NaN, 1e999], "\\udc00": 1}'))
    assert (document.text, document.metadata) == ("a\ufffd", {"w": [None, None], "\ufffd": 1})


@pytest.mark.parametrize("name", ["p.json", "p.jsonl", "p.txt"])
@pytest.mark.parametrize(
    "content",
    [
        '[{"id": 1, "text": "a"}, {"id": 2, "text": "b"}]',
        '{"id": 1, "text": "a"}\n{"id": 2, "text": "b"}',
        '{\n"title": "Export", "results": [{"id": 1, "text": "a"}, {"id": 2, "text": "b"}]}',
        '{"1": {"text": "a"}, "2": {"text": "b"}}',
        '{"id": {"0": 1, "1": 2}, "text": {"0": "a", "1": "b"}}',
        '{"facets": [{"name": "x"}], "train": [{"id": 1, "text": "a"}], "test": [{"id": 2, "text": "b"}]}',
    ],
)
def test_json_layouts(save, load, name, content):
    assert load(save(name, content)) == ([Document("1", "a"), Document("2", "b")], [])


def test_a_long_json_list_streams_and_a_cut_one_is_reported(save, load):
    content = json.dumps([{"id": n, "text": "wört " * 99, "ok": True} for n in range(3000)], indent=1)
    assert len(load(save("p.json", content))[0]) == 3000
    documents, (problem,) = load(save("p.json", content[:-1]))
    assert len(documents) == 3000 and "never closed" in problem


def test_deep_json_is_refused(save, load):
    for depth in (400, 100_000):
        _, (problem,) = load(save("p.jsonl", '{"text": "a", "x": ' + "[" * depth + "]" * depth + "}"))
        assert "nested deeper" in problem


def test_a_title_does_not_stand_in_for_a_text_of_unknown_name(save, load):
    path = save("p.jsonl", lines({"title": "Pump", "wording": "It shall pump oil."}))
    assert "--field text=NAME" in load(path)[1][0]
    assert load(path, fields={"text": "Wording"})[0][0].text == "It shall pump oil."


TRICKY = (
    "id ID text Text title Titel name lang language date year Datum references refs doi DOI "
    "EID page_starts hidden_spans original_title abstract n_citation results cpc"
)
VALUES = st.recursive(
    st.none()
    | st.floats()
    | st.integers(0, 2030)
    | st.text(max_size=5)
    | st.sampled_from(["de", "2020", "10.1000/A", "a;b"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.dictionaries(st.sampled_from(TRICKY.split()) | st.text(max_size=4), VALUES, max_size=6),
    st.sampled_from([{}, {"text": "body", "title": "name"}, {"date": "refs", "cpc": "EID"}]),
)
def test_an_exported_document_reads_back_equal(tmp_path_factory, load, record, fields):
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl"
    path.write_text(lines({"body": "some text"} | record))
    documents, _ = load(path, fields=fields)
    if documents:
        path.write_text(lines(*(document.to_record() for document in documents)))
        assert load(path) == (documents, [])


def test_pages_and_hidden_spans_read_back(save, load):
    document = Document("a", " two pages ", "T", "de", "2020-06", ("b",), {"year": 1999}, (0, 5), ((1, 4),))
    assert load(save("p.jsonl", lines(document.to_record()))) == ([document], [])


@pytest.mark.parametrize(
    "written",
    [
        "2020-06-13",
        "13.06.2020",
        "13.6.20",
        "6/13/2020",
        "13/06/2020",
        "2020/06/13",
        "20200613",
        "13 June 2020",
        "June 13th, 2020",
        "13. Juni 2020",
        "13 июня 2020 г.",
        "13-Jun-20",
        "2020-06-13T23:00:00+02:00",
        "6/13/2020 1:00 PM",
        "43995",
        "1592006400000",
    ],
)
def test_date_spellings(written):
    assert parse_date(written) == "2020-06-13"


def test_dates_keep_their_precision():
    assert [parse_date(text) for text in ("2020", "2020.0", "06.2020", "März 2020")] == [
        "2020",
        "2020",
        "2020-06",
        "2020-03",
    ]


@pytest.mark.parametrize("written", ["", "soon", "2020-13", "31.02.2020", "03/04/2020", "12"])
def test_not_dates(written):
    with pytest.raises(ClsearchError):
        parse_date(written)


def test_day_and_month_are_settled_by_the_file_or_the_option(save, load):
    ambiguous = "text,date\na,03/04/2020\n"
    assert "--date-order" in load(save("p.csv", ambiguous))[1][0]
    assert load(save("p.csv", ambiguous), date_order="mdy")[0][0].date == "2020-03-04"
    assert load(save("p.csv", ambiguous + "b,25/04/2020\n"))[0][0].date == "2020-04-03"


@pytest.mark.parametrize("written", ["DE", "de-AT", "ger", "deu", "Deutsch", "German; English", "немецкий"])
def test_language_spellings(save, load, written):
    assert load(save("p.jsonl", lines({"text": "a", "Language": written})))[0][0].lang == "de"


@pytest.mark.parametrize("written", ["not specified", "no data", "tbd", "Python"])
def test_not_languages(save, load, written):
    assert load(save("p.jsonl", lines({"text": "a", "Language": written})))[0][0].lang is None
