import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clsearch import Document
from clsearch.reuse import Technique, align


@pytest.fixture(scope="module")
def aligned(lexicon):
    def aligned(text, *sources):
        documents = [Document(str(number), source) for number, source in enumerate(sources)]
        found = list(next(align([(Document("text", text), documents)], model=lexicon)).values())
        return found if len(sources) > 1 else found[0]

    return aligned


def test_a_copy_has_exact_offsets_in_both_texts(aligned, texts):
    copied = " ".join(texts.bees[1:4])
    text, source = "\ufeff😀 " + texts.essay(copied), texts.source.text
    (passage,) = aligned(text, source)
    assert text[passage.start : passage.end] == copied == source[passage.source_start : passage.source_end]
    assert (passage.kind, passage.techniques) == ("verbatim", ())
    assert passage.confidence > 0.99


def test_a_copy_that_begins_within_a_sentence(aligned, texts):
    text = texts.essay(f"As everyone agrees: {texts.source.text}")
    (passage,) = aligned(text, texts.source.text)
    assert text[passage.start : passage.end] == texts.source.text


@pytest.mark.parametrize("lang", ["ru", "de"])
def test_a_translation_is_one_passage(aligned, texts, lang):
    translated = " ".join(texts.bees)
    text = texts.essay(translated)
    (passage,) = aligned(text, " ".join(texts.translations[lang]))
    assert (passage.kind, text[passage.start : passage.end]) == ("translated", translated)


@pytest.mark.parametrize(
    ("technique", "rewritten"),
    [
        ("deleting", "In winter the colony forms a cluster and shivers to produce heat."),
        (
            "adding",
            "In winter the whole hungry colony forms a tight cluster around the precious queen and shivers "
            "day and night to produce heat.",
        ),
        (
            "synonyms",
            "In winter the colony builds a dense cluster around the queen and shivers to generate warmth.",
        ),
        (
            "changing forms",
            "In winters the colonies formed tight clusters around the queens and shivered to produce heat.",
        ),
        (
            "reordering",
            "To produce heat the colony shivers and forms a tight cluster around the queen in winter.",
        ),
        (
            "splitting",
            "In winter the colony forms a tight cluster around the queen. It shivers to produce heat.",
        ),
        (
            "joining",
            "In winter the colony forms a tight cluster around the queen and shivers to produce heat, and a "
            "strong hive burns about twenty kilograms of honey before the first willows blossom.",
        ),
    ],
)
def test_techniques_are_named(aligned, texts, technique, rewritten):
    (passage,) = aligned(texts.essay(f"{texts.bees[2]} {rewritten}"), texts.source.text)
    assert [each.techniques for each in passage.sentences] == [(), (technique,)]


def test_reordered_sentences_stay_one_passage(aligned, texts):
    shuffled = " ".join(texts.bees[place] for place in (3, 0, 4, 2, 1))
    text = texts.essay(shuffled)
    (passage,) = aligned(text, texts.source.text)
    assert (text[passage.start : passage.end], passage.source_span) == (shuffled, (0, len(texts.source.text)))


def test_sentences_from_distant_places_are_separate_passages(aligned, texts):
    source = " ".join([*texts.bees, texts.filler(30, 1), *texts.glaciers])
    assert len(aligned(texts.essay(" ".join(texts.bees[:2] + texts.glaciers[:2])), source)) == 2


def test_a_summary_is_one_passage(aligned, texts):
    source = " ".join(f"{sentence} {texts.filler(5, seed)}" for seed, sentence in enumerate(texts.bees))
    digest = (
        "Through spring, honeybees hold the nest at thirty-five degrees. Workers fan their wings until water "
        "evaporates. The winter colony shivers in a cluster for heat. It burns twenty kilograms of honey."
    )
    text = texts.essay(digest)
    (passage,) = aligned(text, source)
    assert Technique.SUMMARISING in passage.techniques
    assert text[passage.start : passage.end] == digest


def test_a_sentence_is_credited_to_its_best_source(aligned, texts):
    looser = (
        texts.source.text.replace("fetch", "bring").replace("nearby ponds", "puddles").replace("fan", "beat")
    )
    looser = f"{looser} {texts.filler(10, 2)}"
    second, best = aligned(texts.essay(" ".join(texts.bees[1:3])), looser, texts.source.text)
    assert (len(second), len(best)) == (0, 1)


def test_honest_text_on_the_same_topic_is_left_alone(aligned, texts):
    honest = (
        "I bought my first hive in the spring of last year. The queen came by post in a tiny cage. "
        "By July the workers had filled eight combs with honey. I hope that the colony survives the winter."
    )
    assert aligned(honest, texts.source.text) == []


@pytest.mark.parametrize("odd", ["", " \n", "1 2 3", "the of and", "?!", "pump " * 3000])
def test_texts_with_little_to_align(aligned, texts, odd):
    assert aligned(odd, texts.source.text) == aligned(texts.source.text, odd) == []


@settings(max_examples=25)
@given(st.data())
def test_offsets_lie_within_the_texts(aligned, texts, data):
    pieces = st.lists(
        st.sampled_from([*texts.bees, *texts.glaciers, "It is.", "\n\n", '"', "12", "hive"]), max_size=12
    )
    text, source = " ".join(data.draw(pieces)), " ".join(data.draw(pieces))
    for passage in aligned(text, source):
        assert 0 <= passage.start < passage.end <= len(text)
        assert 0 <= passage.source_start < passage.source_end <= len(source)
        assert all(passage.start <= start < end <= passage.end for start, end in passage.words)
        assert 0.5 <= passage.confidence <= 1
