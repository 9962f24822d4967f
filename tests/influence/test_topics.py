from collections import Counter

import numpy as np
import pytest
from gensim.models import LdaModel

from clsearch import ClsearchError, Document
from clsearch.influence import find_topics
from clsearch.influence.lda import TopicModel
from clsearch.influence.matrices import Matrix


def test_topics_span_languages_and_place_new_documents_without_retraining(indexed, papers):
    index = indexed(papers[:180])
    found = find_topics(index, 3)
    clusters = dict(zip(found.ids, found.clusters.tolist(), strict=True))
    usual = Counter((each.metadata["subject"], clusters[each.id]) for each in papers[:180]).most_common(3)
    numbers = dict(pair for pair, _ in usual)
    assert sorted(numbers.values()) == [1, 2, 3] and sum(count for _, count in usual) > 0.97 * 180
    words = found.topics[numbers["health"] - 1].words
    assert "virus" in words["en"] and "Virus" in words["de"] and "вирус" in words["ru"]

    index.add([Document("new", "Капитан ведёт корабль к острову."), Document("alien", "Rye bread.")])
    again = find_topics(index)
    assert again.vectors[:180] == pytest.approx(found.vectors, abs=1e-5)
    with index.store.reading() as view:
        stored = view.derived(["new", "alien"])
    assert stored["new"]["topic"] == again.topics[numbers["sea"] - 1].label
    assert sum(stored["new"]["topic_vector"]) == pytest.approx(1, abs=1e-3)
    assert stored["alien"].get("topic") is None
    assert len(find_topics(index, 4).topics) == 4


def test_inference_agrees_with_gensim():
    chance = np.random.default_rng(0)
    rates = chance.dirichlet([0.3] * 3, 60) @ np.kron(np.eye(3), np.ones(10))
    counts = chance.poisson(2 * rates).astype(np.float32)
    texts = [list(enumerate(row)) for row in counts]
    peer = LdaModel(texts, 3, passes=10, random_state=0)
    expected = peer.inference(texts)[0] - peer.alpha
    keys = np.arange(1, 31)
    ours = TopicModel(keys, peer.expElogbeta, 2000).infer(Matrix(counts), keys)
    assert ours == pytest.approx(expected / expected.sum(axis=1, keepdims=True), abs=0.02)


@pytest.mark.parametrize(("count", "message"), [(50, "too little data for 50 topics"), (1, "from 2 to 200")])
def test_an_impossible_number_of_topics_is_refused(sample_index, count, message):
    with pytest.raises(ClsearchError, match=message):
        find_topics(sample_index, count)
