import json
import random
from dataclasses import asdict, replace

import numpy as np
import pytest

from clsearch import ClsearchError, Document
from clsearch.evaluation.influence import evaluate_forecast, roc_auc
from clsearch.influence import Ranker, find_topics, freshness, stored_influence, study, term_impact, tune
from clsearch.influence.corpus import Corpus


def _links(result):
    ids = result.corpus.ids
    return {(ids[later], ids[earlier]) for later, earlier in zip(*result.links.nonzero(), strict=True)}


def test_implicit_links_go_back_in_time_within_a_subject_and_across_languages(literature, papers):
    by_id = {each.id: each for each in papers}
    links = [(by_id[later], by_id[earlier]) for later, earlier in _links(study(literature))]
    assert all(later.year > earlier.year for later, earlier in links)
    assert np.mean([a.metadata["subject"] == b.metadata["subject"] for a, b in links]) > 0.95
    assert {("ru", "en"), ("en", "de"), ("de", "ru")} <= {(a.lang, b.lang) for a, b in links}


def test_without_references_ideas_still_have_influence(indexed):
    idea = "A titanium impeller of a centrifugal pump resists corrosion in seawater."
    index = indexed(
        [
            Document("first", idea, date="2001"),
            Document("copy", idea, date="2002"),
            Document("follower", "Corrosion of a bronze impeller in a seawater pump.", date="2003-05"),
            Document("same-year", "A bronze impeller lowers the noise of a seawater pump.", date="2003"),
            Document("stranger", "Rye bread is baked with honey and caraway.", date="2004"),
        ]
    )
    result = study(index)
    links, scores = _links(result), {each.id: each for each in result.influence.documents}
    assert ("follower", "first") in links
    assert not links & {("copy", "first"), ("follower", "same-year"), ("same-year", "follower")}
    assert scores["first"].iii > scores["stranger"].iii == 0
    assert [each.pagerank for each in scores.values()] == pytest.approx([0.2] * 5)
    assert all(each.forecast is None for each in scores.values())


def test_as_of_gives_what_an_index_that_ends_in_that_year_gives(indexed, papers):
    """Later and undated documents, and the topics and profile fitted on them, leave no trace."""
    undated = replace(papers[-1], id="undated", date=None, references=(papers[0].id,))
    prophet = replace(papers[200], id="prophet", references=(papers[-1].id,))
    whole = indexed([*papers, undated, prophet])
    find_topics(whole, 3)
    tune(whole)
    past = indexed([each for each in [prophet, *reversed(papers)] if each.year <= 2009])
    ours, theirs = study(whole, as_of=2009).influence, study(past).influence
    assert ours.documents == theirs.documents
    assert all(each.forecast is not None for each in ours.documents)
    assert any("has seen years after 2009" in note for note in ours.notes)
    assert term_impact(whole, as_of=2009) == term_impact(past)


def test_the_forecast_finds_what_draws_citations(literature, papers):
    forecasts = {each.id: each.forecast for each in study(literature).influence.documents}
    newest = [each for each in papers if each.year == 2012]
    golden = np.array([each.metadata["golden"] for each in newest])
    assert roc_auc(golden, np.array([forecasts[each.id] for each in newest])) > 0.9
    assert min(forecasts.values()) >= 0
    assert evaluate_forecast(literature, [2009])[0].forecast > 0.7
    with pytest.raises(ClsearchError, match="3 years later"):
        evaluate_forecast(literature, [2010])


def test_roc_auc_counts_a_tie_as_half():
    assert roc_auc(np.array([True, True, False, False]), np.array([3, 2, 2, 1])) == 0.875


def test_scores_are_stored_until_the_index_outdates_them(indexed, papers):
    index = indexed(papers[:108])
    with pytest.raises(ClsearchError, match="run `clsearch influence`"):
        stored_influence(index)
    fresh = study(index).influence
    assert stored_influence(index) == fresh

    assert len(study(index, as_of=2004).influence.documents) == len(stored_influence(index).documents) == 72
    index.delete([papers[0].id])
    assert stored_influence(index).outdated
    study(index)
    find_topics(index, 3)
    with index.store.reading() as view:
        assert freshness(view) == {"influence": "outdated", "topics": "current"}


def test_documents_that_are_written_during_a_scan_are_read_with_their_own_terms(indexed):
    index = indexed([Document("a", "A pump.")])
    with index.store.reading() as view:
        view.vocabulary()
        index.add([Document("b", "Rye bread with honey, caraway and salt.")])
        early = Corpus.read(view, index.lexicon(view))  # a cluster shows "b" already, and a folder does not
    with index.store.reading() as view:
        late = Corpus.read(view, index.lexicon(view))
    assert early.vectors == pytest.approx(late.vectors[: len(early)])


def test_a_year_before_every_document_is_refused(literature):
    with pytest.raises(ClsearchError, match="no document dated 1990 or earlier"):
        study(literature, as_of=1990)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(4))
def test_a_disorderly_collection_gets_finite_scores(indexed, papers, seed):
    """With gaps between years, missing years, texts without words and references to anywhere."""
    chance = random.Random(seed)
    dates = [None, "0001", "1999", "2000", "2000-07", "2001-02-03", "2002", "2004"][: 8 - seed]
    documents = [
        Document(
            str(number),
            chance.choice(["and the", "12 34", paper.text, paper.text]),
            date=chance.choice(dates),
            references=tuple(str(chance.randrange(260)) for _ in range(chance.choice([0, 3, 20]))),
        )
        for number, paper in enumerate(papers[:240])
    ]
    index = indexed(documents)
    influence = study(index).influence
    json.dumps([influence.to_json(), asdict(term_impact(index))], allow_nan=False)
    assert sum(each.pagerank for each in influence.documents) == pytest.approx(1)
    assert any(each.forecast for each in influence.documents)
    assert all(each.forecast is None and not each.iii for each in influence.documents if not each.year)
    with index.searcher() as searcher:
        assert index.search(papers[0].text, method=Ranker.load(searcher).rank)
