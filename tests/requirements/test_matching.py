import csv
from itertools import combinations
from pathlib import Path

import pytest

from clsearch import ClsearchError, Document
from clsearch.lexicon import Lexicon
from clsearch.requirements import matching
from clsearch.requirements.reading import read_requirements
from clsearch.requirements.relation import Relation
from clsearch.requirements.results import Matches, Pair
from clsearch.teaching import add_glossary

DOOR = "The door shall unlock within 500 ms."
RECIPE = "Whisk the eggs with sugar and bake until golden."


@pytest.fixture(scope="module")
def match():
    lexicon = Lexicon("minilm")
    return lambda *sides, **options: matching.match(*sides, model=lexicon, **options)


def documents(prefix, *texts):
    return [Document(f"{prefix}{number}", text) for number, text in enumerate(texts)]


def relations(found):
    return {(pair.left.id, pair.right.id): pair.relation for pair in found.pairs}


@pytest.mark.parametrize(
    ("text", "relation", "differences"),
    [
        ("Die Tür muss innerhalb von 0,5 s entriegeln.", "duplicate", []),
        ("Die Tür muss innerhalb von 5 s entriegeln.", "conflict", ["number"]),
        ("Die Tür darf nicht innerhalb von 0,5 s entriegeln.", "conflict", ["negation"]),
        ("Дверь должна разблокироваться в течение 0,5 с.", "duplicate", []),
        ("Дверь должна разблокироваться в течение 2 секунд.", "conflict", ["number"]),
        ("THE DOOR MUST UNLOCK WITHIN HALF A SECOND", "duplicate", []),
        ("The door may unlock within 500 ms.", "conflict", ["obligation"]),
        ("The door shall lock within 500 ms.", "conflict", ["opposite"]),
        ("The window shall unlock within 500 ms.", "related", ["wording"]),
    ],
)
def test_relations_and_their_reasons(match, text, relation, differences):
    (pair,) = match(documents("L", DOOR), documents("R", text)).pairs
    assert (pair.relation, [each.kind for each in pair.differences]) == (relation, differences)


def test_a_figure_about_something_else_is_no_conflict(match):
    found = match(documents("L", DOOR), documents("R", "The window shall unlock within 2 s."), min_score=0)
    assert relations(found) == {("L0", "R0"): "related"}


def test_translations_come_first_and_changed_copies_are_never_duplicates(match):
    with Path(__file__).with_name("variants.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    sides = {name: documents("", *(row[name] for row in rows)) for name in rows[0]}
    for lang in ("de", "ru"):
        pairs = match(sides[lang], sides["original"], top=1, min_score=0).pairs
        best = {pair.left.id: pair.right.id for pair in reversed(pairs)}
        assert sum(left == right for left, right in best.items()) >= 0.95 * len(rows)
    assert match(sides["original"], sides["changed"]).summary["duplicate"] == 0
    assert match(sides["original"], sides["narrowed"]).summary["duplicate"] <= 0.05 * len(rows)


def test_boilerplate_makes_nothing_alike_and_lone_items_are_listed(match):
    left = documents("L", "The system shall be able to print invoices.", DOOR)
    found = match(left, documents("R", "The system shall be able to measure humidity.", DOOR, RECIPE))
    assert relations(found) == {("L1", "R1"): "duplicate"}
    assert found.to_json()["unmatched"] == {"left": ["L0"], "right": ["R0", "R2"]}


def test_one_file_has_no_self_pairs_or_mirrors(match):
    found = match(documents("", DOOR, RECIPE, DOOR, "Die Tür muss innerhalb von 0,5 s entriegeln."))
    assert sorted(relations(found)) == [("0", "2"), ("0", "3"), ("2", "3")]
    assert [{member.id for member in group.members} for group in found.groups] == [{"0", "2", "3"}]
    assert found.groups[0].weakest == min(pair.score for pair in found.pairs)


def test_a_chain_is_no_group():
    a, b, c = documents("", "a", "b", "c")
    pairs = [Pair(a, b, 0.9, Relation.DUPLICATE, []), Pair(b, c, 0.8, Relation.DUPLICATE, [])]
    assert [group.members for group in Matches([a, b, c], None, pairs).groups] == [[a, b]]


def test_top_never_hides_a_duplicate_or_a_conflict(match):
    texts = [f"The door shall unlock within {number} ms." for number in range(100, 150)]
    found = match(documents("", *texts), top=1)
    assert relations(found) == dict.fromkeys(combinations(map(str, range(50)), 2), "conflict")


def test_headings_are_not_requirements(match):
    found = match(documents("", "3.1 Doors", "Safety functions", DOOR, DOOR, RECIPE, "Deleted."))
    assert [each.id for each in found.headings] == ["0", "1", "5"]
    with pytest.raises(ClsearchError, match="only headings"):
        match(documents("", "3.1 Doors"))


def test_a_text_file_is_cut_into_requirements(tmp_path):
    (tmp_path / "spec.txt").write_text(f"REQ-1: {DOOR}\nREQ-2: The pump shall\nstart.\n\n{'word ' * 3000}")
    found, (problem,) = read_requirements(tmp_path / "spec.txt")
    assert [each.id for each in found] == ["REQ-1", "REQ-2"]
    assert "10,000" in problem.message


@pytest.mark.parametrize("small", [2000, 0], ids=["scanned", "searched"])
def test_against_an_index(index, monkeypatch, small):
    monkeypatch.setattr(matching, "_SMALL_INDEX", small)
    others = [f"{RECIPE} Serves {number}." for number in range(6)]
    index.add(documents("R", DOOR, "The door shall unlock. " * 500, *others))
    found = matching.match(documents("L", "Die Tür muss innerhalb von 5 s entriegeln."), index)
    assert relations(found) == {("L0", "R0"): "conflict"}
    assert ([problem.id for problem in found.problems], found.unmatched_right) == (["R1"], [])


def test_an_index_s_glossary_takes_effect(index, tmp_path):
    index.add(documents("R", "The PLC shall restart the hummingbird."))
    left = documents("L", "Die SPS muss die Drohne neu starten.")
    assert matching.match(left, index).summary["duplicate"] == 0
    (tmp_path / "terms.csv").write_text("en,de\nPLC,SPS\nhummingbird,Drohne\nrestart,neu starten\n")
    add_glossary(index, tmp_path / "terms.csv")
    assert relations(matching.match(left, index)) == {("L0", "R0"): "duplicate"}
