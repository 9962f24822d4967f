import json
import random

import numpy as np
import pytest

from clsearch import ClsearchError, Document, Filter, Index, teaching
from clsearch.formats import ReadOptions
from clsearch.lexicon.trained import Trained
from clsearch.lexicon.training import mapping

WORDS = """
pump насос water вода engine двигатель valve клапан steel сталь wind ветер house дом river река road
дорога bridge мост horse лошадь bread хлеб milk молоко table стол window окно door дверь garden сад
forest лес snow снег rain дождь book книга school школа doctor врач city город train поезд ship корабль
fish рыба bird птица stone камень fire огонь paper бумага glass стекло salt соль sugar сахар oil масло
wheel колесо knife нож lamp лампа wall стена roof крыша tree дерево flower цветок mountain гора island
остров market рынок bank банк letter письмо song песня coat пальто apple яблоко cheese сыр soldier солдат
king король teacher учитель cloud облако sand песок gold золото iron железо rope веревка hammer молоток
""".split()  # noqa: SIM905
PAIRS = list(zip(WORDS[::2], WORDS[1::2], strict=True))


def sentences(count, seed=0):
    """Each word keeps company with its neighbours in the list, in both languages."""
    chance = random.Random(seed)
    for _ in range(count):
        first = chance.randrange(len(PAIRS))
        chosen = [PAIRS[(first + step) % len(PAIRS)] for step in chance.sample(range(7), 4)]
        yield "the " + ", ".join(en for en, _ in chosen), ", ".join(ru for _, ru in chosen)


def write(path, lines, encoding="utf-8"):
    path.write_text("\n".join(lines) + "\n", encoding)
    return path


def word_documents():
    return [Document(str(n), " ".join(en for en, _ in PAIRS[n : n + 4])) for n in range(0, len(PAIRS), 4)]


@pytest.fixture
def jargon(index):
    index.add(
        [
            Document("wanted", "Two torque limiters protect the gearbox."),
            Document("frog", "A frog sits by the pond and cracks nuts."),
            Document("loose", "The torque is high, and the limiter is off."),
        ]
    )
    return index


def test_a_glossary_holds_for_old_documents_until_it_is_removed(jargon, tmp_path):
    query = "Die Knackfrösche sind defekt."
    assert "wanted" not in [hit.id for hit in jargon.search(query) if hit.score > 0.2]
    path = write(tmp_path / "terms.csv", ["Deutsch;English;Note", "Knackfrosch;torque limiter;shop slang"])
    assert teaching.add_glossary(jargon, path).added == 1

    best = jargon.search(query)[0]
    assert best.id == "wanted"
    assert ("Knackfrosch", "torque limiter") in [(each.query, each.document) for each in best.evidence.terms]
    word = teaching.look_up(jargon, "Knackfrosch", "de")[0]
    assert (word.synset, word.translations["en"][0][::2]) == ("torque limiter", ("en:torque_limiter", 1))

    assert len(teaching.remove_entries(jargon, ["torque limiters"])) == 1
    assert teaching.glossary_entries(jargon) == []
    with jargon.store.reading() as view:
        assert "en:torque_limiter" not in view.vocabulary().terms


def test_training_alone_needs_no_model(store, tmp_path):
    index = Index(store, "trained-alone")
    path = write(tmp_path / "pairs.tsv", ["en\tru", *map("\t".join, sentences(600))], "koi8-r")
    teaching.train_bilingual(index, [path], alone=True, options=ReadOptions(encoding="koi8-r"))
    index.add(word_documents())
    assert index.info().model == "none"
    assert index.search("хлеб, молоко, лошадь и мост")[0].id == "8"


def test_trained_vectors_blend_with_the_encoder_and_can_be_forgotten(index, tmp_path):
    index.add(word_documents())
    before = index.search("хлеб, лошадь и мост")[0]
    english, russian = zip(*sentences(600), strict=True)
    teaching.train_bilingual(index, [write(tmp_path / "a.txt", english), write(tmp_path / "b.txt", russian)])
    blended = index.search("хлеб, лошадь и мост")[0]
    assert blended.id == before.id == "8"
    assert blended.score != pytest.approx(before.score, abs=1e-4)
    teaching.forget_trained(index)
    assert index.search("хлеб, лошадь и мост")[0].score == pytest.approx(before.score, abs=0.005)


def test_mapping_joins_a_trained_space_and_a_loaded_one(tmp_path):
    chance = random.Random(1)
    rows = [f"{ru} " + " ".join(f"{chance.gauss(0, 1):.3f}" for _ in range(40)) for _, ru in PAIRS]
    index = Index(tmp_path / "store")
    teaching.train_mapping(
        index,
        write(tmp_path / "seed.txt", map(" ".join, PAIRS)),
        texts={"en": write(tmp_path / "en.txt", (en for en, _ in sentences(600)))},
        vectors={"ru": write(tmp_path / "ru.vec", [f"{len(rows)} 40", *rows])},
        alone=True,
    )
    index.add(word_documents())
    assert index.search("дорога, лошадь, хлеб и мост")[0].id == "8"


def test_stray_foreign_words_do_not_decide_the_language_of_a_space():
    seeds = [(f"en:{en}", f"ru:{ru}") for en, ru in PAIRS]
    english, russian = map(list, zip(*seeds, strict=True))
    first, second = (
        Trained.of(terms, np.random.default_rng(0).normal(size=(len(terms), 9)), [9] * len(terms))
        for terms in ([*russian, english[0]], [*english, russian[0]])
    )
    assert mapping.align(first, second, seeds).terms == russian + english


def test_bad_parallel_text_names_its_cause_and_changes_nothing(jargon, tmp_path):
    english, russian = zip(*sentences(300), strict=True)
    with jargon.store.reading() as view:
        generation = view.generation
    for paths, cause in [
        ([write(tmp_path / "a.en", english), write(tmp_path / "a.ru", russian[1:])], "300 lines and .* 299"),
        ([write(tmp_path / "b.ru", english), write(tmp_path / "b.en", russian)], "swapped"),
        ([write(tmp_path / "c.en", english[:20]), write(tmp_path / "c.ru", russian[:20])], "too little text"),
        ([write(tmp_path / "d.txt", english), write(tmp_path / "e.txt", english)], "two languages"),
    ]:
        with pytest.raises(ClsearchError, match=cause):
            teaching.train_bilingual(jargon, paths)
    with jargon.store.reading() as view:
        assert view.generation == generation


def test_esa_finds_documents_through_aligned_concepts(index, tmp_path):
    index.add(word_documents())
    paths = [
        write(
            tmp_path / f"{lang}.jsonl",
            (json.dumps({"id": n, "text": pair[side]}) for n, pair in enumerate(sentences(80))),
        )
        for side, lang in enumerate(["en", "ru"])
    ]
    assert teaching.set_concepts(index, paths) == 80
    assert index.search("дорога, лошадь, хлеб и мост", method="esa")[0].id == "8"
    assert index.search("дорога, лошадь, хлеб и мост", method="esa", filter=Filter(exclude="8"))[0].id != "8"
