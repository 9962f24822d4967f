import math

import pytest

from clsearch import ClsearchError
from clsearch.evaluation import plagdet
from clsearch.formats.pan import Feature, Pair, detections_xml, read_features, read_pairs

PAIR = Pair("essay.txt", "source.txt")


def test_measures_on_a_worked_example():
    cases = {PAIR: [Feature(0, 100, 0, 100), Feature(200, 500, 200, 500)]}
    # Two halves of the first case, and one that meets the second in one document only.
    found = {PAIR: [Feature(0, 50, 0, 50), Feature(50, 100, 50, 100), Feature(200, 300, 900, 1000)]}
    macro, micro = plagdet.macro(cases, found), plagdet.micro(cases, found)
    assert (macro.precision, macro.recall, macro.granularity) == pytest.approx((2 / 3, 1 / 2, 2))
    assert macro.plagdet == pytest.approx(4 / 7 / math.log2(3))
    assert (micro.precision, micro.recall) == (1 / 2, 1 / 4)


def test_micro_counts_a_character_once():
    cases = {PAIR: [Feature(0, 100, 0, 100)]}
    assert plagdet.micro(cases, {PAIR: [Feature(0, 200, 0, 200)] * 2}).precision == 1 / 2


def test_nothing_to_find():
    assert plagdet.macro({PAIR: []}, {PAIR: []}).plagdet == 1
    assert plagdet.macro({PAIR: []}, {PAIR: [Feature(0, 1, 0, 1)]}).plagdet == 0


def test_detections_are_read_back(tmp_path):
    features = [Feature(5, 205, 100, 250, ("paraphrased", "adding"))]
    path = tmp_path / PAIR.file_name
    path.write_text(detections_xml(Pair('a"<b.txt', "source.txt"), features))
    assert (read_features(path, "detected-plagiarism"), read_features(path, "plagiarism")) == (features, [])


@pytest.mark.parametrize(
    ("content", "message"), [("", "no pairs"), ("a.txt\n", "pairs:1"), ("a.txt b.txt\na.md b.txt", "rename")]
)
def test_bad_pairs(tmp_path, content, message):
    (tmp_path / "pairs").write_text(content)
    with pytest.raises(ClsearchError, match=message):
        read_pairs(tmp_path / "pairs")
