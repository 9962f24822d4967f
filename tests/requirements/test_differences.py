"""The rules, which need no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clsearch.requirements.differences import find_differences
from clsearch.requirements.statement import Statement


def read(text):
    lang, _, words = text.partition(": ")
    return Statement.read(words, lang)


def kinds(left, right):
    found = find_differences(read(left), read(right), lambda *_: False)
    return {each.kind.value for each in found} - {"wording"}


SAME = [
    ("en: It shall unlock within 500 ms.", "de: Sie muss innerhalb von 0,5 s entriegeln."),
    ("en: It shall unlock within 500 ms.", "ru: Она должна разблокироваться в течение 0,5 с."),
    ("en: It shall hold 1,000 records.", "de: Es muss 1.000 Datensätze fassen."),
    ("en: It shall hold two hundred and fifty records.", "de: Es muss zweihundertfünfzig Sätze fassen."),
    ("en: It shall hold twenty-five records.", "ru: Он должен вмещать двадцать пять записей."),
    ("en: It shall run for half an hour.", "de: Es muss 30 Minuten laufen."),
    ("en: It shall fly 20 miles.", "en: It shall fly 32 km."),
    ("en: It shall withstand 212 °F.", "de: Es muss 100 °C aushalten."),
    ("en: It shall pump 60 l/min.", "de: Sie muss 1 Liter pro Sekunde fördern."),
    ("en: The mass shall not exceed 5 kg.", "de: Die Masse darf höchstens 5000 g betragen."),
    ("en: The mass shall be at most 5 kg.", "ru: Масса не должна превышать 5 кг."),
    ("en: The mass shall be ≥ 5 kg.", "ru: Масса должна быть не менее 5 кг."),
    ("en: It shall work from -20 to 60 °C.", "de: Es muss zwischen -20 °C und 60 °C arbeiten."),
    ("en: It must not start.", "de: Es darf nicht starten."),
    ("en: It need not start.", "de: Es muss nicht starten."),
    ("en: It should start.", "de: Es sollte starten."),
    ("en: Users shall be able to print.", "de: Benutzer können drucken."),
    ("en: 4.2.1 The pump shall start.", "en: 7.3 The pump shall start."),
    ("en: 6.3.3 It shall start.", "en: 5.2.3i A pump shall start."),
    ("en: It shall draw 5 \xb5A.", "en: It shall draw 0.005 mA."),
    ("en: It shall hold 1½ l.", "de: Es muss 1,5 l fassen."),
    ("en: It shall stop if level ≥ limit.", "en: It shall stop if level >= limit."),
    ("en: It shall show the time and date.", "en: It shall show the date and time."),
]
DIFFERENT = [
    ("en: The manual shall be in English.", "de: Die Anleitung muss in deutscher Sprache sein.", "opposite"),
    (
        "en: It shall use non-volatile memory.",
        "ru: Он должен использовать энергозависимую память.",
        "opposite",
    ),
    ("en: It shall unlock within 500 ms.", "de: Sie muss innerhalb von 5 s entriegeln.", "number"),
    ("en: It shall hold 1,000 kg.", "de: Es muss 1,000 kg tragen.", "number"),
    ("en: It shall allow three attempts.", "ru: Он должен допускать пять попыток.", "number"),
    ("en: It shall use TLS 1.2.", "en: It shall use TLS 1.3.", "number"),
    ("en: It shall draw 5 mW.", "en: It shall draw 5 MW.", "unit"),
    ("en: It shall draw 5 \xb5A.", "en: It shall draw 5 mA.", "unit"),
    ("en: It shall withstand 50 ℃.", "en: It shall withstand 50 ℉.", "unit"),
    ("en: It shall hold ½ l.", "en: It shall hold ¼ l.", "number"),
    ("en: It shall weigh < 5 kg.", "en: It shall weigh > 5 kg.", "bound"),
    ("en: It shall weigh at least 5 kg.", "de: Es muss höchstens 5 kg wiegen.", "bound"),
    ("en: It shall weigh at most 5 kg.", "ru: Он должен весить не менее 5 кг.", "bound"),
    ("en: It shall unlock.", "de: Sie darf nicht entriegeln.", "negation"),
    ("en: It shall start.", "ru: Он не должен запускаться.", "negation"),
    ("en: It shall start.", "en: It shall n\u043et start.", "negation"),
    ("en: It shall not open when moving.", "en: It shall open when not moving.", "negation"),
    ("en: It must not start.", "de: Es muss nicht starten.", "obligation"),
    ("de: Es darf nicht starten.", "de: Es muss nicht starten.", "obligation"),
    ("en: It shall start.", "en: It should start.", "obligation"),
    ("en: It may start.", "ru: Он должен запускаться.", "obligation"),
    ("en: The valve shall open.", "de: Das Ventil muss schließen.", "opposite"),
    ("en: It shall register the radio.", "en: It shall deregister the radio.", "opposite"),
    ("en: The left door shall open.", "en: The right door shall open.", "subject"),
    ("en: Pump 1 shall start.", "en: Pump 2 shall start.", "subject"),
    ("en: It shall start.", "en: It shall start within 2 s.", "detail"),
    ("en: It shall weigh 5 kg.", "en: It shall weigh at least 5 kg.", "detail"),
    ("en: The server shall call the client.", "en: The client shall call the server.", "detail"),
    ("en: It shall beep and flash.", "en: It shall beep or flash.", "detail"),
    ("en: It shall stop if level > limit.", "en: It shall stop if level < limit.", "detail"),
    ("en: It shall stop if state = 5.", "en: It shall stop if state != 5.", "detail"),
    ("en: It shall be written in C++.", "de: Es muss in C# geschrieben sein.", "detail"),
    ("en: Sensor A shall start.", "en: Sensor B shall start.", "detail"),
    ("en: It shall start.", "fr: Il ne doit pas démarrer.", "unchecked"),
]


@pytest.mark.parametrize(("left", "right"), SAME)
def test_other_ways_to_say_the_same(left, right):
    assert kinds(left, right) == kinds(right, left) == set()


@pytest.mark.parametrize(("left", "right", "kind"), DIFFERENT)
def test_each_difference_is_named(left, right, kind):
    assert kinds(left, right) == kinds(right, left) == {kind}


def test_a_difference_quotes_and_locates_its_words():
    left, right = read("en: It shall unlock within 500 ms."), read("de: Sie muss binnen 5 s entriegeln.")
    (found,) = find_differences(left, right, lambda *_: False)
    assert str(found) == "number: within 500 ms ↔ binnen 5 s"
    assert [left.text[start:end] for start, end in found.left_spans] == ["within 500 ms"]


@given(st.integers(1, 99_999))
def test_any_time_converts(milliseconds):
    seconds = f"{milliseconds / 1000:.3f}".replace(".", ",")
    assert kinds(f"en: It takes {milliseconds:,} ms.", f"de: Es dauert {seconds} s.") == set()
    assert kinds(f"en: It takes {milliseconds + 1:,} ms.", f"de: Es dauert {seconds} s.") == {"number"}


PIECES = (
    "shall not darf nicht не должен at most höchstens более than "
    "0 1 5 1,000 0,5 1e99 10^ - ± < ( ) . , / per "
    "ms kg °C dB % $ m² м кВт one hundred zwei million between and bis İ \u200b open"
    " ² l/min 31.02.2020 ½ ℃ !="
)
TEXTS = st.lists(st.sampled_from(PIECES.split()), max_size=14).map(" ".join) | st.text()
LANGUAGES = st.sampled_from(["en", "de", "ru"])


@given(TEXTS, LANGUAGES, TEXTS, LANGUAGES)
def test_no_text_differs_from_itself_and_spans_stay_inside(text, lang, other, other_lang):
    assert kinds(f"{lang}: {text}", f"{lang}: {text}") == set()
    for each in find_differences(
        Statement.read(text, lang), Statement.read(other, other_lang), lambda *_: False
    ):
        assert all(0 <= start < end <= len(text) for start, end in each.left_spans)
