from io import BytesIO

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clsearch import Document
from clsearch.influence import count_resolved, study
from clsearch.influence.citations import Audit, Citations
from clsearch.influence.graphml import to_graphml
from clsearch.influence.implicit import IdeologicalInfluence
from clsearch.influence.matrices import graph
from clsearch.influence.pagerank import pagerank


@given(st.lists(st.lists(st.integers(0, 14), max_size=6), min_size=1, max_size=12))
def test_pagerank_agrees_with_networkx_on_any_references(references):
    documents = [Document(str(n), "", references=tuple(map(str, each))) for n, each in enumerate(references)]
    peer = networkx.DiGraph()
    peer.add_nodes_from(range(len(references)))
    peer.add_edges_from((n, m) for n, each in enumerate(references) for m in each if n != m and m in peer)
    expected = list(networkx.pagerank(peer, tol=1e-12, max_iter=1000).values())
    assert pagerank(Citations.of(documents).matrix) == pytest.approx(expected, abs=1e-7)


def test_the_levels_count_each_follower_once():
    later, earlier = np.array([(1, 0), (2, 0), (2, 1), (3, 1), (3, 2), (5, 4), (6, 4)]).T
    iii = IdeologicalInfluence.of(graph(later, earlier, 7))
    assert iii.first_level.tolist() == [2, 2, 1, 0, 2, 0, 0]
    assert iii.second_level.tolist() == [1, 0, 0, 0, 0, 0, 0]
    assert iii.refined[0] > iii.refined[4] == pytest.approx(2)


def test_faulty_references_are_counted_and_stop_nothing(indexed):
    index = indexed(
        [
            Document("a", "A pump for water.", date="2001", references=("a", "b", "nowhere")),
            Document("b", "A pump for oil.", date="2002", references=("a", "a", "10.1000/c")),
            Document("c", "A valve for oil.", metadata={"doi": "10.1000/C"}),
            Document("d", "12 34", date="2002"),
        ]
    )
    influence = study(index).influence
    assert influence.audit == Audit(
        citations=3, unknown=1, self_citations=1, future=1, in_cycles=2, undated=1
    )
    assert {each.id: each.cited_by for each in influence.documents} == {"a": 1, "b": 1, "c": 1, "d": 0}
    assert "self-citations, left out: 1" in influence.notes
    assert any("too little data" in note for note in influence.notes)
    assert count_resolved(index, ["a", "a", "10.1000/c", "10.1000/x", "nowhere"]) == 3


def test_graphml_reads_back_with_scores_and_both_kinds_of_link(indexed):
    index = indexed(
        [
            Document("old", "The impeller of the pump resists corrosion.", "<b>\x1b[31m", date="2001"),
            Document("new", "The impeller of the pump suffers cavitation.", date="2002"),
            Document("bread", "Rye bread with honey.", date="2003", references=("old",)),
        ]
    )
    read = networkx.read_graphml(BytesIO(to_graphml(study(index)).encode()))
    assert dict(read.edges.items()).keys() == {("new", "old"), ("bread", "old")}
    assert [read.edges[each, "old"]["kind"] for each in ("new", "bread")] == ["implicit", "citation"]
    assert read.nodes["old"]["title"] == "<b>\\x1b[31m"
    assert read.nodes["old"]["cited_by"] == read.nodes["old"]["iii_1"] == 1
