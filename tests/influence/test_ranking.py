import uuid
from dataclasses import replace

import numpy as np
import pytest

from clsearch import ClsearchError, Document, Filter, Index
from clsearch.evaluation.search import score_queries
from clsearch.influence import Ranker, find_topics, study, tune
from clsearch.influence.profile import CITATIONS


def _ranker(index, influence=True):
    with index.searcher() as searcher:
        return Ranker.load(searcher, influence)


def test_influence_finds_later_papers_references_better_than_similarity(indexed, papers):
    index, queries = indexed(papers[:-36]), papers[-36:]
    qrels = {each.id: dict.fromkeys(each.references, 1) for each in queries}
    plain, cited = (
        score_queries(index, queries, qrels, way)["MAP"] for way in ("hybrid", _ranker(index).rank)
    )
    assert cited.mean() > 1.5 * plain.mean()


def test_a_source_that_the_neighbours_cite_is_found_though_it_shares_few_words(indexed):
    texts = [
        "A pump with a bronze impeller.",
        "The impeller of a seawater pump.",
        "A pump impeller of steel.",
    ]
    index = indexed(
        [
            Document("classic", "Bubbles collapse in fast water and erode a pump.", date="2001"),
            Document("obscure", "Fast filters in water spare a pump and its hoses.", date="2001"),
            *(Document(f"p{n}", text, date="2002", references=("classic",)) for n, text in enumerate(texts)),
        ]
    )
    scores = {hit.id: hit.score for hit in index.search("The impeller of a pump", method=_ranker(index).rank)}
    assert scores["classic"] > 5 * scores["obscure"]


@pytest.mark.parametrize("influence", [True, False])
def test_filters_hold_and_a_document_does_not_find_itself(literature, papers, influence):
    rank, query = _ranker(literature, influence).rank, papers[150]
    hits = literature.search(query, top=5, method=rank, filter=Filter("ru", before="2006"))
    assert [(hit.lang, hit.document.year < 2006) for hit in hits] == [("ru", True)] * 5
    hits = literature.search(query, top=400, method=rank)
    assert query.id not in [hit.id for hit in hits] and all(0 < hit.score <= 1 for hit in hits)
    assert [found for _, found in literature.rank([Document("empty", "and the")], method=rank)] == [{}]


def test_a_ranker_follows_changes_to_the_index(indexed):
    index = indexed([Document("a", "A pump for water."), Document("b", "Rye bread.")])
    ranker = _ranker(index)
    assert any("no indexed document cites another" in note for note in ranker.notes)
    index.delete(["a"])
    index.add([Document("c", "A pump for oil.")])
    assert index.search("pump", method=ranker.rank)[0].id == "c"


def test_tune_stores_a_profile_that_influence_uses_and_plain_search_does_not(indexed, papers):
    index = indexed(papers)
    find_topics(index, 3)
    hits, links = index.search(papers[0].text), study(index).influence.implicit_links
    tuning = tune(index)
    assert tuning.fitted_years[1] < tuning.held_out_years[0] <= tuning.held_out_years[1] == 2012
    assert tuning.fitted.correlation > tuning.default.correlation
    assert tuning.profile.weights != CITATIONS.weights and _ranker(index).profile == tuning.profile
    assert study(index).influence.implicit_links != links
    assert index.search(papers[0].text) == hits

    index.delete([papers[0].id])
    assert any("outdated" in note for note in _ranker(index).notes)


def test_tune_keeps_the_defaults_when_the_fit_misleads(indexed, papers):
    """Until 2009 papers cite the least similar of their subject, and later the usual way."""
    chance = np.random.default_rng(0)

    def contrary(paper):
        words = set(paper.text.split())
        earlier = [each for each in papers if each.year < paper.year and each.lang != paper.lang]
        others = [each.id for each in earlier if len(words & set(each.text.split())) < 3]
        return replace(paper, references=tuple(chance.permutation(others)[:30].tolist()))

    tuning = tune(indexed([contrary(each) if each.year < 2009 else each for each in papers]))
    assert "weights" in tuning.kept_defaults
    assert tuning.profile.weights == CITATIONS.weights


def test_too_little_data_to_tune_is_said(sample_index):
    with pytest.raises(ClsearchError, match="too little data to tune"):
        tune(sample_index)


@pytest.mark.parametrize("most", [10_000, 3])
def test_a_required_word_holds_however_many_documents_have_it(literature, papers, monkeypatch, most):
    monkeypatch.setattr("clsearch.stores.holders.MOST_HITS", most)
    filter = Filter(before="2005", terms=[["en:gold", "de:Gold"]])
    rank = _ranker(literature, influence=False).rank
    hits = literature.search("gold", top=400, method=rank, filter=filter)
    golden = {each.id for each in papers if each.year < 2005 and "gold" in each.text.lower()}
    assert {hit.id for hit in hits} == golden


def test_a_document_that_another_program_deletes_is_left_out(cluster):
    index = Index(cluster, f"test-{uuid.uuid4().hex}", model="minilm")
    index.add([Document(id, f"A pump for {id}.") for id in ("water", "oil", "milk")])
    rank = _ranker(index).rank
    index.store.connection.request("DELETE", f"/{index.store.name}/_doc/oil?refresh=true")
    assert {hit.id for hit in index.search("pump", method=rank)} == {"water", "milk"}
