import csv
import math

import pytest
from scipy.stats import spearmanr

from clsearch import ClsearchError, read
from clsearch.cli.demo import SAMPLE
from clsearch.evaluation.similarity import PairTable, evaluate_similarity
from clsearch.retrieval.compare import compare, compare_pairs
from clsearch.retrieval.measure import Measure

PUMP = "The seal of the pump is leaking."
GRADED = [
    (PUMP, "Die Dichtung der Pumpe ist undicht.", 5),
    (PUMP, "Die Pumpe ist sehr laut.", 2),
    (PUMP, "Ein Mädchen spielt im Garten Geige.", 0),
    (PUMP, "Уплотнение насоса протекает.", 5),
    (PUMP, "Насос работает очень громко.", 2),
    (PUMP, "Девочка играет в саду на скрипке.", 0),
]


def write(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.mark.parametrize("measure", Measure)
def test_every_measure_is_symmetric_and_orders_copy_translation_and_stranger(measure):
    others = PUMP, GRADED[0][1], GRADED[2][1], ""
    pairs = [(PUMP, other) for other in others]
    scores = [each.score for each in compare_pairs(pairs, measure=measure, model="minilm")]
    mirrored = compare_pairs([pair[::-1] for pair in pairs], measure=measure, model="minilm")
    assert scores == pytest.approx([each.score for each in mirrored], abs=0.02)
    assert scores[0] == pytest.approx(1, abs=0.01)
    assert scores[0] > scores[1] > scores[2]
    assert scores[3] == 0


def test_ists_is_the_weighted_sum_of_its_parts_in_both_profiles():
    first, second, *_ = (each.text for each in read([SAMPLE / "documents.jsonl"]))
    for texts, profile in (((PUMP, GRADED[0][1]), "short texts"), ((first * 4, second * 4), "documents")):
        found = compare(*texts, model="minilm")
        assert found.profile == profile
        assert found.score == pytest.approx(
            sum(found.weights[name] * part for name, part in found.parts.items())
        )


def test_the_end_of_a_long_text_is_read():
    opening = "The report has many pages. " * 40
    pair = (
        opening + "The impeller is cast from titanium. " * 20,
        opening + "Girls play violins in gardens. " * 20,
    )
    assert compare(*pair, measure="cosine").score < 0.8


def test_an_argument_with_bytes_of_another_encoding():
    assert compare(f"{PUMP} \udcfc", PUMP, model="minilm").score > 0.8


def test_word_measures_over_a_vector_file(tmp_path):
    pytest.importorskip("gensim")
    model = tmp_path / "words.vec"
    model.write_text("3 2\npump 1 0\nvalve 0 1\nseal 0.6 0.8\n")
    assert compare("pump", "Seal", measure="mean", model=str(model)).score == pytest.approx(0.6)
    moved = compare("pump valve", "pump unknown", measure="wmd", model=str(model))
    assert moved.score == pytest.approx(1 / (1 + math.sqrt(2) / 2))
    with pytest.raises(ClsearchError, match="mean, sif or wmd"):
        compare("pump", "seal", model=str(model))


def test_evaluation_by_measure_and_language_pair(tmp_path):
    table = PairTable.read(write(tmp_path / "gold.csv", ["sentence1", "sentence2", "score"], GRADED * 2))
    found = evaluate_similarity([table], ["ists", "cosine"], ["minilm"])
    assert [(each.measure, each.languages) for each in found] == [
        (measure, languages) for measure in ("ists", "cosine") for languages in ("en-de", "en-ru", "mean")
    ]
    assert found[0].spearman == pytest.approx(spearmanr([3, 2, 1] * 2, [5, 2, 0] * 2).statistic, abs=0.05)
    assert (found[0].pairs, found[0].p < 0.01) == (6, True)


def test_a_score_that_is_no_number_is_located(tmp_path):
    table = PairTable.read(write(tmp_path / "gold.csv", ["text1", "text2", "score"], [("a", "b", "high")]))
    with pytest.raises(ClsearchError, match=r"gold\.csv:2"):
        evaluate_similarity([table])


def test_the_command_takes_files_and_texts(cli, tmp_path):
    (tmp_path / "a.txt").write_text(PUMP)
    result = cli("compare", "a.txt", GRADED[3][1], "--json").json
    assert (result["languages"], result["profile"]) == (["en", "ru"], "short texts")
    missing = cli("compare", "a.txt", "b.txt")
    assert (missing.status, "b.txt" in missing.err) == (1, True)
    assert not (tmp_path / "store").exists()


def test_the_command_scores_a_table_row_for_row(cli, tmp_path):
    rows = [*GRADED[:3], (PUMP, "", 0), ("=1+1", 'a "b",\nc', -1)]
    write(tmp_path / "in.csv", ["sentence1", "sentence2", "note"], rows)
    assert cli("compare", "--pairs", "in.csv", "--out", "out.csv").status == 0
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        header, *scored = csv.reader(file)
    assert header == ["sentence1", "sentence2", "note", "similarity"]
    assert float(scored[0][3]) > float(scored[1][3]) > float(scored[2][3]) >= float(scored[3][3]) == 0
    assert scored[4][:3] == ["'=1+1", 'a "b",\nc', "-1"]


def test_the_evaluate_command_marks_what_is_not_significant(cli, tmp_path):
    write(tmp_path / "gold.csv", ["sentence1", "sentence2", "score"], [*GRADED[:3], (PUMP, GRADED[2][1], 4)])
    assert "not significant" in cli("evaluate", "similarity", "gold.csv", "--measure", "cosine").out
