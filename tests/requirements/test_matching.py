import csv
from itertools import combinations
from pathlib import Path

import pytest

from clsearch import ClsearchError, Document
from clsearch.lexicon import Lexicon
from clsearch.requirements import matching
from clsearch.requirements.reading import read_requirements
from clsearch.requirements.relation import Relation
from clsearch.requirements.results import Matches, Pair, Verdict
from clsearch.requirements.verdicts import Review, digest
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


def test_a_negated_bound_leaves_other_negations_as_they_are(match):
    left = "The lock shall not weigh more than 5 kg. It shall reject users who are not authorised."
    right = "The lock shall weigh at most 5 kg. It shall reject unauthorised users."
    assert relations(match(documents("L", left), documents("R", right))) == {("L0", "R0"): "duplicate"}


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


def reviews(*rows):
    digests = (digest(Document("", DOOR)),) * 2
    return [Review((left, right), digests, Verdict(verdict)) for left, right, verdict in rows]


def test_equal_texts_keep_their_verdicts_when_all_ids_change(match):
    earlier = reviews(("a", "b", "first"), ("a", "c", "second"), ("b", "c", "third"))
    found = match(documents("", DOOR, DOOR, DOOR), reviews=earlier)
    verdicts = {(pair.left.id, pair.right.id): pair.review.verdict for pair in found.pairs}
    assert (verdicts, found.lapsed) == ({("0", "1"): "first", ("0", "2"): "second", ("1", "2"): "third"}, 0)


def test_the_verdict_of_a_deleted_twin_replaces_none(match):
    earlier = reviews(("L0", "R0", "duplicate"), ("L1", "R0", "unrelated"))
    found = match(documents("L", DOOR), documents("R", DOOR), reviews=earlier)
    assert ([pair.review.verdict for pair in found.pairs], found.lapsed) == (["duplicate"], 1)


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


def test_a_large_index_gives_as_many_counterparts_as_are_asked_for(index, monkeypatch):
    monkeypatch.setattr(matching, "_SMALL_INDEX", 0)
    index.add(documents("R", *(f"The door of room {number} shall be painted." for number in range(30))))
    assert len(matching.match(documents("L", DOOR), index, top=25, min_score=0).pairs) == 25


def test_a_glossary_s_phrase_may_hold_an_abbreviation(index, tmp_path):
    index.add(documents("R", "The HMI panel shall show the temperature."))
    (tmp_path / "terms.csv").write_text("en,de\nHMI panel,Bedienfeld\n")
    add_glossary(index, tmp_path / "terms.csv")
    (pair,) = matching.match(documents("L", "Das Bedienfeld muss die Temperatur zeigen."), index).pairs
    assert (pair.relation, pair.differences) == ("duplicate", [])


def test_an_index_s_glossary_takes_effect(index, tmp_path):
    index.add(documents("R", "The PLC shall restart the hummingbird."))
    left = documents("L", "Die SPS muss die Drohne neu starten.")
    assert matching.match(left, index).summary["duplicate"] == 0
    (tmp_path / "terms.csv").write_text("en,de\nPLC,SPS\nhummingbird,Drohne\nrestart,neu starten\n")
    add_glossary(index, tmp_path / "terms.csv")
    assert relations(matching.match(left, index)) == {("L0", "R0"): "duplicate"}
