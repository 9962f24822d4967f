"""Which documents and ideas matter: citations, term impact, topics and implicit links.

Names load on first use, since `info` and `index` each need one, and none of SciPy.
"""

from typing import TYPE_CHECKING

from clsearch.lazy import on_first_use

if TYPE_CHECKING:
    from clsearch.influence.ranking import Ranker as Ranker
    from clsearch.influence.references import count_resolved as count_resolved
    from clsearch.influence.scores import Influence as Influence
    from clsearch.influence.scores import Score as Score
    from clsearch.influence.scores import Study as Study
    from clsearch.influence.scores import stored_influence as stored_influence
    from clsearch.influence.scores import study as study
    from clsearch.influence.stamps import freshness as freshness
    from clsearch.influence.terms import Term as Term
    from clsearch.influence.terms import TermImpact as TermImpact
    from clsearch.influence.terms import term_impact as term_impact
    from clsearch.influence.topics import Topic as Topic
    from clsearch.influence.topics import Topics as Topics
    from clsearch.influence.topics import find_topics as find_topics
    from clsearch.influence.tuning import Tuning as Tuning
    from clsearch.influence.tuning import tune as tune

_HOMES = {
    "Influence": "scores",
    "Ranker": "ranking",
    "Score": "scores",
    "Study": "scores",
    "Term": "terms",
    "TermImpact": "terms",
    "Topic": "topics",
    "Topics": "topics",
    "Tuning": "tuning",
    "count_resolved": "references",
    "find_topics": "topics",
    "freshness": "stamps",
    "stored_influence": "scores",
    "study": "scores",
    "term_impact": "terms",
    "tune": "tuning",
}
__all__ = list(_HOMES)
__getattr__ = on_first_use(__name__, _HOMES)
