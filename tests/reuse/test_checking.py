from dataclasses import replace

import pytest

from clsearch import ClsearchError, Document, Filter, read, teaching
from clsearch.cli.demo import SAMPLE
from clsearch.reuse import Zone, check, check_each


def ids(result):
    return [source.id for source in result.sources]


def test_the_sample_essay(sample_index):
    (essay,) = read([SAMPLE / "essay.en.txt"])
    before = sample_index.info().documents
    result = check(essay, sample_index)
    found = {source.id: (source.passages[0].kind, source.passages[0].zone) for source in result.sources}
    assert found["turbine-en"] == ("paraphrased", "body")
    assert found["recycling-en"] == ("verbatim", "quotation")
    assert ("translated", "body") in (found.get("osmosis-ru"), found.get("osmosis-de"))
    assert [source.share for source in result.sources] == sorted(
        (each.share for each in result.sources), reverse=True
    )
    assert sample_index.info().documents == before


def test_a_recipe_reuses_nothing(sample_index):
    result = check(
        "Whisk three eggs with sugar. Fold in the almonds and chill the cream overnight.", sample_index
    )
    assert (result.sources, result.share) == ((), 0)


@pytest.mark.parametrize("indexed", [True, False])
def test_one_paragraph_of_a_long_source_surfaces_in_a_long_text(index, lexicon, texts, indexed):
    copied = " ".join(texts.bees)
    long = Document("long", f"{texts.filler(1200, 1)}\n\n{copied}\n\n{texts.filler(1200, 2)}")
    sources = [long, Document("ru", " ".join(texts.translations["ru"][:1]))]
    sources += [Document(f"other-{seed}", texts.filler(5, seed)) for seed in range(10, 24)]
    text = f"{texts.filler(500, 3)}\n\n{copied}\n\n{texts.filler(500, 4)}"
    if indexed:
        index.add(sources)
    result = check(text, index) if indexed else check(text, against=sources, model=lexicon)
    (passage,) = result.sources[0].passages
    assert text[passage.start : passage.end] == copied == long.text[passage.source_start : passage.source_end]


def test_a_translation_is_found_among_many_files(lexicon, texts):
    sources = [Document(f"other-{seed}", texts.filler(5, seed)) for seed in range(20)]
    result = check(" ".join(texts.translations["ru"]), against=[*sources, texts.source], model=lexicon)
    assert ids(result) == ["bees"]


def test_a_copy_longer_than_a_section_is_one_passage(lexicon, texts):
    text = texts.filler(700, 5)
    result = check(text, against=[Document("same", text)], model=lexicon)
    assert [passage.span for passage in result.sources[0].passages] == [(0, len(text))]


def test_sources_are_left_out_by_id_and_date_only(index, texts):
    text = texts.source.text
    index.add([Document("mine", text, date="2024"), Document("classmate", text, date="2020")])
    mine = Document("mine", text)
    assert ids(check(mine, index)) == ["classmate"]
    assert ids(check(mine, index, filter=Filter(exclude="classmate"))) == []
    assert ids(check(mine, index, filter=Filter(before="2019"))) == []
    assert check(mine, index, filter=Filter(before="2020-06-01")).sources[0].date_uncertain


def test_near_duplicates_are_listed_and_counted_once(lexicon, texts):
    text = texts.essay(texts.source.text)
    version = Document("version", texts.source.text.replace("nearby", "distant"))
    alone = check(text, against=[texts.source], model=lexicon)
    both = check(text, against=[texts.source, version], model=lexicon)
    assert [(each.id, each.duplicate_of) for each in both.sources] == [("bees", None), ("version", "bees")]
    assert both.share == alone.share == len(texts.source.text) / len(text)


def test_a_classmates_copy_does_not_hide_the_original(lexicon, texts):
    text = texts.essay(texts.source.text, texts.filler(10, 6))
    result = check(text, against=[texts.source, Document("classmate", text)], model=lexicon)
    assert ids(result) == ["classmate", "bees"]
    assert (result.share, result.sources[1].share, result.sources[1].passages[0].credited) == (1, 0, False)


def test_a_class(lexicon, texts):
    essays = [
        Document("ann", f"{texts.filler(4, 1)} {texts.source.text}"),
        Document("bob", f"{texts.source.text} {texts.filler(4, 2)}"),
        Document("eve", " ".join(texts.glaciers)),
    ]
    assert list(map(ids, check_each(essays, against=essays, model=lexicon))) == [["bob"], ["ann"], []]


@pytest.mark.parametrize("marks", ['""', "“”", "«»", "„“", "»«", "‘’"])
def test_quotations_are_searched_and_shown_apart(lexicon, texts, marks):
    quoted = marks[0] + " ".join(texts.bees[:3]) + marks[1]
    result = check(texts.essay(quoted, " ".join(texts.bees[3:])), against=[texts.source], model=lexicon)
    assert [passage.zone for passage in result.sources[0].passages] == ["quotation", "body"]
    assert result.shares[Zone.QUOTATION] > result.share > 0


def test_quote_marks_copied_from_the_source_excuse_nothing(lexicon, texts):
    source = Document("bees", f'{texts.bees[0]} "{texts.bees[1]}" {texts.bees[2]}')
    assert check(source.text, against=[source], model=lexicon).share == 1


@pytest.mark.parametrize(
    "heading", ["References", "7. Literaturverzeichnis", "СПИСОК ИСПОЛЬЗОВАННОЙ ЛИТЕРАТУРЫ"]
)
def test_a_bibliography_is_shown_apart_but_a_false_heading_excuses_nothing(lexicon, texts, heading):
    entries = (
        "Marlow, T. (1998). Thermal regulation in crowded insect colonies. Northern Entomology, 12, 33-48.\n"
        "Quill, R. (2004). Evaporative cooling and the economics of foraging. Apiary Letters, 7, 101-119.\n"
    )
    source = Document("bees", f"{texts.source.text}\n\n{entries}")
    honest = check(f"{texts.essay()}\n\n{heading}\n{entries}", against=[source], model=lexicon)
    assert honest.share == 0 < honest.shares[Zone.BIBLIOGRAPHY]
    false = check(f"{texts.essay()}\n\n{heading}\n{texts.source.text}", against=[source], model=lexicon)
    assert false.share > 0.5


@pytest.mark.parametrize(
    ("disguise", "flag"),
    [(("o", "о"), "look-alike letters"), (("er", "e\u200br"), "invisible characters")],
)
def test_a_disguised_copy_is_found_and_flagged(lexicon, texts, disguise, flag):
    text = texts.source.text.replace(*disguise)
    result = check(text, against=[texts.source], model=lexicon)
    assert [(each.span, each.kind) for each in result.sources[0].passages] == [((0, len(text)), "verbatim")]
    assert [each.kind for each in result.flags] == [flag]


def test_ordinary_typesetting_is_not_flagged(lexicon, texts):
    text = "\ufeffЭто PDF-файл с кодом 5 μm. Die Kühl\xadmittelpumpe läuft. 👩\u200d🔬"
    assert check(text, against=[texts.source], model=lexicon).flags == ()


def test_hidden_text_neither_excuses_nor_dilutes(lexicon, texts):
    seen, padding = texts.source.text, texts.filler(20, 7)
    text = f"«{seen}»\n\n{padding}"
    hidden = ((0, 1), (len(seen) + 1, len(seen) + 2), (len(text) - len(padding), len(text)))
    document = Document("essay", text, hidden=hidden, metadata={"unread_pages": [3]})
    result = check(document, against=[texts.source], model=lexicon)
    assert result.share > 0.99
    assert [(flag.kind, flag.count) for flag in result.flags] == [("hidden text", 3), ("unread pages", 1)]


def test_a_glossary_takes_effect(index, tmp_path):
    index.add(
        [Document("en", "The torque limiter protects the spindle. The idler pulley tensions the belt.")]
    )
    text = "Der Knackfrosch schützt den Wurzelzwerg. Die Zappelliese spannt den Schlabberich."
    assert ids(check(text, index)) == []
    glossary = tmp_path / "terms.csv"
    glossary.write_text(
        "de,en\nKnackfrosch,torque limiter\nWurzelzwerg,spindle\nZappelliese,idler pulley\n"
        "Schlabberich,belt\n"
    )
    teaching.add_glossary(index, glossary)
    assert ids(check(text, index)) == ["en"]


def test_bad_input(lexicon, texts):
    with pytest.raises(ClsearchError, match="nothing to check against"):
        check(texts.source, against=[texts.source], model=lexicon)
    with pytest.raises(ClsearchError, match="no text"):
        check(" ", against=[texts.source], model=lexicon)
    with pytest.raises(ClsearchError, match="two different documents"):
        check("Text.", against=[texts.source, replace(texts.source, text="Other.")], model=lexicon)
