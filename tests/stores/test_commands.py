"""What `index` and `info` say, and what the jobs leave for Kibana."""

import json

from clsearch import Document, Index
from clsearch.influence import study


def test_indexing_counts_the_references_that_resolve(cli, tmp_path):
    records = [
        {"id": "a", "text": "A pump.", "references": ["b", "https://doi.org/10.1234/VALVE", "nobody"]},
        {"id": "b", "text": "A valve.", "doi": "10.1234/valve"},
    ]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    assert cli("index", "in.jsonl", "--json").json["references"] == {"total": 3, "resolved": 2}
    assert "2 of 3 references" in cli("index", "in.jsonl").err


def test_the_engine_sorts_by_influence_and_info_tells_when_it_is_outdated(cluster, kit, cli):
    name = kit.name()
    index = Index(cluster, name, model="minilm")
    citing = [Document(id, "A steel pump.", date="2020", references=("old",)) for id in "abz"]
    index.add([*citing, Document("old", "A water pump.", date="2010")])
    study(index)
    for score in ("pagerank", "iii", "cited_by"):
        best = index.store.connection.search(name, {"sort": {f"derived.{score}": "desc"}})["hits"]["hits"][0]
        assert best["_id"] == "old" and best["sort"][0] > 0
    index.delete("a")
    facts = cli("info", "--store", cluster, "--index", name, "--json").json
    assert (facts["documents"], facts["scores"]) == (3, {"influence": "outdated"})
    assert (facts["engine"]["vectors"], facts["engine"]["health"]) == ("supported", "green")
