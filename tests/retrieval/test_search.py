import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from clsearch import ClsearchError, Document, Filter, Steering
from clsearch.retrieval.ists import UNRELATED
from clsearch.text.frequency import commonest

METHODS = ["hybrid", "keywords", "vectors"]
RECIPE = "Whisk three eggs with sugar, fold in the flour and bake the cake until it is golden."


def ids(hits):
    return [hit.id for hit in hits]


def filler(count, seed=0, pool=3000):
    words = [word for word in commonest("en", pool)[200:] if word.isalpha()]
    chosen = random.Random(seed).choices(words, k=count)
    return " ".join(word + "." * (place % 12 == 11) for place, word in enumerate(chosen))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("query", "twin"),
    [
        ("pump-en", "pump-de"),
        ("turbine-de", "turbine-en"),
        ("battery-ru", "battery-en"),
        ("osmosis-de", "osmosis-ru"),
    ],
)
def test_a_translation_comes_first_both_ways(sample_index, method, query, twin):
    for one, other in ((query, twin), (twin, query)):
        hits = sample_index.search(sample_index.get(one), method=method, filter=Filter(other[-2:]))
        assert hits[0].id == other


def test_a_translation_beats_a_related_document_in_the_querys_language(sample_index):
    assert ids(sample_index.search(sample_index.get("pump-en")))[:2] == ["pump-de", "slurry-en"]


def test_half_a_document_finds_its_own_whole_before_the_translation(sample_index):
    text = sample_index.get("turbine-de").text
    assert ids(sample_index.search(text[: len(text) // 2]))[:2] == ["turbine-de", "turbine-en"]


def test_a_copy_scores_one(sample_index):
    original = sample_index.get("pump-de")
    best = sample_index.search(Document("copy", original.text, original.title))[0]
    assert (best.id, best.score) == ("pump-de", pytest.approx(1, abs=0.01))


def test_a_hit_explains_itself(sample_index):
    query = "Датчик температуры охлаждающей жидкости стоит на выходе модуля."
    hit = sample_index.search(query, filter=Filter("en"))[0]
    evidence = hit.evidence
    assert ("температура", "temperature") in [(each.query, each.document) for each in evidence.terms]
    assert evidence.passage.text == "A coolant temperature sensor sits at the outlet of each module."
    assert hit.document.text[evidence.passage.start : evidence.passage.end] == evidence.passage.text
    assert evidence.query_passage.text == query
    assert set(hit.parts) == {"synsets", "coverage", "phrases", "opening", "vectors"}
    assert min(hit.parts.values()) <= hit.score <= max(hit.parts.values()) <= 1


def test_an_unrelated_query_scores_low(sample_index):
    hits = sample_index.search(RECIPE, filter=Filter(where={"cpc": "F04*"}))
    assert all(hit.score < UNRELATED for hit in hits)


def test_an_index_of_three(index, sample_index):
    index.add([sample_index.get(id) for id in ("pump-en", "pump-de", "bread-de")])
    assert ids(index.search(index.get("pump-en"))) == ["pump-de"]


def test_nothing_is_cut_off_a_long_text(index):
    opening, ending = filler(600), "The impeller is cast from a titanium alloy."
    index.add([Document("plain", f"{opening}\n\nThe end."), Document("wanted", f"{opening}\n\n{ending}")])
    best = index.search("Das Laufrad wird aus einer Titanlegierung gegossen.")[0]
    assert (best.id, best.evidence.passage.text) == ("wanted", ending)


def test_a_compound_is_matched_by_its_parts(sample_index):
    best = sample_index.search("Kühlmitteltemperatursensor", filter=Filter("en"))[0]
    assert best.id == "battery-en"
    assert [each.document for each in best.evidence.phrases] == ["coolant temperature sensor"]


def test_an_identifier_is_found_in_any_case_and_by_its_parts(index):
    index.add([Document("a", "Set echoCancellation here."), Document("b", "Set the noise level here.")])
    for query in ("echoCancellation", "echocancellation", "echo cancellation"):
        assert index.search(query, method="keywords")[0].id == index.search(query)[0].id == "a"


def test_disguised_letters_match_in_full(index):
    index.add([Document("coil", "A copper coil carries the current."), Document("cake", RECIPE)])
    assert index.search("A cоpper co\u200bil carries the current.")[0].score == pytest.approx(1, abs=0.01)


def test_a_stray_language_is_no_hit_for_everything(index, sample_index):
    french = "La boulangerie du village vend du pain frais et des croissants tous les matins."
    russian = "Кошка спит на диване, потому что на улице идёт дождь, а она его не любит."
    english = [document for document in sample_index.export() if document.id.endswith("-en")]
    index.add([*english, Document("french", french), Document("mislabelled", russian, lang="en")])
    hits = index.search(sample_index.get("battery-ru"))
    assert hits[0].id == "battery-en"
    assert not {"french", "mislabelled"} & set(ids(hits))
    assert index.search("The village bakery sells fresh bread every morning.")[0].id == "french"


def test_filters_and_groups_apply_before_the_cut(index, sample_index):
    text = sample_index.get("pump-en").text
    copies = [
        Document(f"new{n}", f"{text} Variant {n}.", date="2022", metadata={"family": "big"})
        for n in range(500)
    ]
    loose = [
        Document(
            f"old{n}",
            f"A pump moves water with an impeller, model {n}.",
            date="2009-05",
            metadata={"family": n},
        )
        for n in range(5)
    ]
    index.add(copies + loose)
    for method in METHODS:
        hits = index.search(text, top=5, method=method, filter=Filter(before="2010"))
        assert sorted(ids(hits)) == ids(loose), method
    grouped = index.search(text, top=4, group_by="family", min_score=0)
    assert grouped[0].group == "big"
    assert len({hit.group for hit in grouped}) == 4


def test_a_date_that_cannot_tell_is_marked(index):
    dates = {"early": "2020-05", "year": "2020", "none": None, "late": "2020-06"}
    index.add([Document(id, "A water pump.", date=date) for id, date in dates.items()])
    hits = index.search("water pump", filter=Filter(before="2020-06-01"))
    assert {hit.id: hit.date_uncertain for hit in hits} == {"early": False, "year": True, "none": True}


def test_a_query_of_thousands_of_words(index):
    text = " ".join(word for word in commonest("en", 5000)[500:] if word.isalpha())
    index.add([Document("copy", text, date="2001"), Document("cake", RECIPE, date="2001")])
    assert index.search(text, filter=Filter(before="2010"))[0].id == "copy"


def test_a_query_of_numbers(index):
    index.add([Document("part", "4711-0815"), Document("cake", RECIPE)])
    assert ids(index.search("4711")) == ["part"]


def test_steering(sample_index):
    query = "Ein Schwingungssensor erkennt Schäden."
    required = sample_index.search(query, steering=Steering(require=["Eis"]), min_score=0)
    assert set(ids(required)) == {"turbine-de", "turbine-en"}
    assert sample_index.search(query, steering=Steering(add=["Kavitation", "Meerwasser"]))[0].id == "pump-de"
    dropped = sample_index.search("lithium and honey", steering=Steering(drop=["lithium"]))
    assert dropped[0].id == "bread-de"


def test_rank_agrees_with_search(sample_index):
    queries = [
        Document("a", "Ветряная турбина и лёд"),
        Document("empty", "the of"),
        Document("b", "seawater membrane"),
    ]
    rankings = {query.id: ranking for query, ranking in sample_index.rank(queries, top=3)}
    assert rankings["empty"] == {}
    for query in (queries[0], queries[2]):
        hits = sample_index.search(query, top=3, min_score=0)
        assert rankings[query.id] == pytest.approx({hit.id: hit.score for hit in hits})


def test_one_index_serves_many_threads(sample_index):
    texts = [document.text for document in sample_index.export()]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda text: ids(sample_index.search(text)), texts))
    assert together == [ids(sample_index.search(text)) for text in texts]


@pytest.mark.parametrize(
    ("query", "options", "cause"),
    [
        ("  ", {}, "no words"),
        ("pump", {"top": 0}, "number of hits"),
        ("pump", {"method": "magic"}, "no method 'magic'"),
        ("pump", {"method": "esa"}, "concept collection"),
        ("pump", {"filter": Filter(where={"colour": "red"})}, "field called 'colour'"),
        ("pump", {"group_by": "colour"}, "field called 'colour'"),
        ("pump", {"steering": Steering(drop=["bread"])}, "does not hold it"),
    ],
)
def test_bad_searches_name_their_cause(sample_index, query, options, cause):
    with pytest.raises(ClsearchError, match=cause):
        sample_index.search(query, **options)
