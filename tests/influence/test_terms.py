import pytest

from clsearch import ClsearchError, Document
from clsearch.influence import term_impact


@pytest.fixture(scope="module")
def small(indexed):
    return indexed(
        [
            Document("old", "The ship is old.", date="2000"),
            Document("en", "A ship with a water pump.", date="2003"),
            Document("ru", "Корабль стоит в гавани.", date="2004"),
            Document("de", "Die Wasserpumpe ist sehr laut.", date="2004", references=("en",)),
            Document("x", "Rye bread.", date="2005", references=("old", "en", "ru")),
            Document("y", "A ship brings honey.", date="2005", references=("en", "de")),
        ]
    )


def test_ift_is_a_years_citations_to_the_two_years_before(small):
    (term,) = term_impact(small, ["корабль"]).terms
    assert term.words == {"en": "ship", "ru": "корабль"}
    assert {each.year: each.ift for each in term.years} == {2000: None, 2003: None, 2004: 1 / 1, 2005: 3 / 2}
    assert term.iftm == pytest.approx(5 / 3 / 4, abs=1e-4)
    assert (term.documents, term.age, term.peak_year, term.trend) == (4, 5, 2005, 0.5)


def test_a_word_that_no_document_has_is_found_by_its_translation(small):
    assert term_impact(small, ["Schiff"]) == term_impact(small, ["ship"])


def test_a_phrase_and_a_compound_are_one_term(small):
    phrase, compound = term_impact(small, ["water pumps", "Wasserpumpe"]).terms
    assert phrase == compound
    assert phrase.words == {"en": "water pump", "de": "Wasserpumpe"}


def test_the_cited_term_leads_and_the_new_one_rises(literature):
    found = term_impact(literature, least=5)
    assert "gold" in found.terms[0].code
    assert found.rising[0].words == {"en": "robot", "de": "Roboter", "ru": "робот"}
    assert found.rising[0].age == 1
    assert not any("robot" in term.code for term in term_impact(literature, as_of=2010).rising)


@pytest.mark.parametrize(
    ("word", "message"), [("volcano", "no dated document has"), ("the", "not one content word or two")]
)
def test_a_term_that_cannot_be_shown_is_named(small, word, message):
    with pytest.raises(ClsearchError, match=message):
        term_impact(small, [word])


def test_missing_years_and_missing_citations_are_said(indexed):
    index = indexed([Document("a", "A ship.")])
    with pytest.raises(ClsearchError, match="no document has a date"):
        term_impact(index)
    index.add([Document("b", "A ship at sea.", date="2001")])
    assert any("too little data for IFT" in note for note in term_impact(index).notes)
