import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clsearch import Document
from clsearch.text import Analysis, analyse, analyse_document, language_of, lemma_of
from clsearch.text.analysis import TITLE
from clsearch.text.phrasebook import Phrasebook, term_for, unmarked
from clsearch.text.sentences import LONGEST_SENTENCE
from clsearch.text.words import normalise


def lemmas(text):
    analysis = analyse(text)
    return [lemma_of(analysis.terms[token]) for token in analysis.tokens]


def spellings(text):
    analysis = analyse(text)
    return [text[start:end] for start, end in zip(analysis.starts, analysis.ends, strict=True)]


def phrases(text):
    analysis = analyse(text)
    return [text[analysis.starts[each[0]] : analysis.ends[each[-1]]] for each in analysis.phrases()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The pumps were running", ["pump", "run"]),
        ("Die Pumpen des Motors", ["Pumpe", "Motor"]),
        ("Насосы работали", ["насос", "работать"]),
        ("Расчёт объёма", ["расчет", "объем"]),
        ("Расчет объема", ["расчет", "объем"]),
        (unicodedata.normalize("NFD", "Расчёт объёма"), ["расчет", "объем"]),
        ("насо́с", ["насос"]),
        ("cоpper cоil", ["copper", "coil"]),
        ("cop\u200bper \u200bcoil", ["copper", "coil"]),
        ("copper\u200bcoil", ["copper", "coil"]),
        ("мeдный пpовод", ["медный", "провод"]),
        ("PDF-файл", ["pdf", "файл"]),
        ("The ﬁlter limits con-\ntamination", ["filter", "limit", "contamination"]),
        ("The filter limits con-\r\ntamination", ["filter", "limit", "contamination"]),
        ("Der Ein- und Ausgang", ["Ausgang"]),
        ("Der Ein-\nund Ausgang", ["Ausgang"]),
        ("a pressure of 10² Pa", ["pressure", "10", "pa"]),
        ("Kühlmitteltemperatursensor", ["Kühlmitteltemperatursensor", "Kühlmittel", "Temperatur", "Sensor"]),
        ("die automatischen", ["automatisch"]),
        ("within 0,5 or 0.5 seconds", ["0.5", "0.5", "second"]),
    ],
)
def test_lemmas(text, expected):
    assert lemmas(text) == expected


def test_a_letter_without_a_name_is_a_word():
    assert analyse("\U00018270", declared="ru").terms


def test_short_i_is_not_folded():
    assert lemmas("край") == lemmas(unicodedata.normalize("NFD", "край")) == ["край"]
    assert normalise(unicodedata.normalize("NFD", "мой")) != normalise("мои")


def test_offsets_point_into_the_untouched_text():
    assert spellings("A cо\u200bpper ﬁlter, con-\ntaminated 😀 oil") == [
        "cо\u200bpper",
        "ﬁlter",
        "con-\ntaminated",
        "oil",
    ]


@pytest.mark.parametrize("default", ["en", "de", "ru"])
@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("Датчик тока", "ru"),
        ("BRAKE LIGHT SHALL STAY ON", "en"),
        ("Not-Aus betätigt", "de"),
        ("Titanlegierung", "de"),
        ("CAN 500 kbit/s", None),
        ("La pompe centrifuge est fabriquée en alliage de titane.", "fr"),
        ("离心泵的叶轮由钛合金制成。", "zh"),
    ],
)
def test_language(text, lang, default):
    assert analyse(text, default=default).lang == (lang or default)


def test_a_wrong_label_is_overruled():
    assert analyse("Насос перекачивает морскую воду.", declared="en").lang == "ru"


@pytest.mark.parametrize("gap", ["\n\n", "\n", "\r\n"])
def test_each_paragraph_has_its_own_language(gap):
    analysis = analyse(
        f"Насос перекачивает морскую воду и останавливается при износе лопастей рабочего колеса.{gap}"
        f"The pump moves water and stops when the blades are worn.{gap}"
        "Die Pumpe fördert das Wasser und hält an, wenn sie heiß wird."
    )
    assert {"ru:насос", "en:pump", "de:Pumpe"} <= set(analysis.terms)
    assert {language_of(term) for term in analysis.terms} == {"ru", "en", "de"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It has a coolant temperature sensor, and it is red.", ["coolant temperature sensor"]),
        ("We measure the speed of the pump and the rate of flow.", ["rate of flow"]),
        ("Мы заменили датчик температуры охлаждающей жидкости.", ["датчик температуры охлаждающей жидкости"]),
        ("Wir prüfen den Ausgang des elektrischen Motors.", ["Ausgang des elektrischen Motors"]),
    ],
)
def test_noun_phrases(text, expected):
    assert phrases(text) == expected


def test_sentences():
    text = "Einleitung\nDie Pumpe im Keller läuft z. B. auch bei\nNacht. Sie ist leise."
    text += "\n\n- ein Punkt\n- noch einer"
    assert [text[start:end] for start, end in analyse(text).sentences] == [
        "Einleitung",
        "Die Pumpe im Keller läuft z. B. auch bei\nNacht.",
        "Sie ist leise.",
        "- ein Punkt",
        "- noch einer",
    ]


def test_text_without_punctuation_is_cut_into_sentences():
    assert np.diff(analyse("pump water " * 1000).sentences).max() <= LONGEST_SENTENCE


def test_a_separate_title_is_analysed_and_marked():
    analysis = analyse_document(Document("1", "It moves water.", title="Pump"))
    assert [analysis.terms[token] for token in analysis.tokens[analysis.flags & TITLE > 0]] == ["en:pump"]


def test_a_phrasebook_finds_inflected_forms_but_not_loose_words():
    term = term_for("тепловой насос", "ru")
    text = "Мощность тепловых насосов растёт. Поток тепловой, насос стоит."
    analysis = Phrasebook([term]).mark(text, analyse(text))
    found = np.flatnonzero(analysis.tokens == analysis.terms.index(term))
    assert [text[analysis.starts[at] : analysis.ends[at]] for at in found] == ["тепловых насосов"]
    assert unmarked(analysis).to_bytes() == analyse(text).to_bytes()


PIECES = [
    "pump",
    "Насос",
    "Titanlegierung",
    "the",
    "-\n",
    "\n\n",
    ". ",
    " ",
    "\u200b",
    "\u0301",
    "ﬁ",
    "10",
    "😀",
    "\r\n",
    "泵",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join))
def test_offsets_hold_under_any_unicode(text):
    analysis = analyse(text, only=None if len(text) < 40 else "de")
    assert (np.diff(analysis.starts) >= 0).all()
    assert (np.diff(analysis.sentences.ravel()) >= 0).all()
    for start, end in zip(analysis.starts, analysis.ends, strict=True):
        assert 0 <= start < end <= len(text)
        assert not text[start].isspace()
        assert ((analysis.sentences[:, 0] <= start) & (start < analysis.sentences[:, 1])).any()
    assert analysis.passage_edges[[0, -1]].tolist() == [0, len(analysis.tokens)]
    again = Analysis.from_bytes(analysis.to_bytes())
    assert (again.terms, again.starts.tolist()) == (analysis.terms, analysis.starts.tolist())
