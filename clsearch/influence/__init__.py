"""Which documents and ideas matter: citations, term impact, topics and implicit links."""

from clsearch.influence.citations import count_resolved
from clsearch.influence.ranking import Ranker
from clsearch.influence.scores import Influence, Score, Study, stored_influence, study
from clsearch.influence.stamps import freshness
from clsearch.influence.terms import Term, TermImpact, term_impact
from clsearch.influence.topics import Topic, Topics, find_topics
from clsearch.influence.tuning import Tuning, tune

__all__ = [
    "Influence",
    "Ranker",
    "Score",
    "Study",
    "Term",
    "TermImpact",
    "Topic",
    "Topics",
    "Tuning",
    "count_resolved",
    "find_topics",
    "freshness",
    "stored_influence",
    "study",
    "term_impact",
    "tune",
]
