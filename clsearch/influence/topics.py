"""Topics that span languages, and each document's place among them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from clsearch.arrays import Floats, Places
from clsearch.index import Index
from clsearch.influence import stamps
from clsearch.influence.corpus import Corpus
from clsearch.influence.lda import TopicModel
from clsearch.influence.spelling import Spelling
from clsearch.influence.synsets import locate
from clsearch.lexicon.vectors import largest
from clsearch.stores import View

_WORDS, _LABEL_WORDS = 10, 3
_CANDIDATE_WORDS = 25  # a language may lack some
# How far a word's chance in a topic is divided by its chance in all: Sievert and Shirley's 1 - λ.
_LIFT = 0.5


@dataclass(frozen=True)
class Topic:
    number: int
    """From 1."""
    label: str
    documents: int
    """In its cluster: those that have more of this topic than of any other."""
    words: dict[str, list[str]]
    """By language, the most telling first."""


@dataclass(frozen=True, eq=False)
class Topics:
    topics: Sequence[Topic]
    ids: Sequence[str]
    vectors: Floats
    """A row for each id: its share of each topic."""
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, view: View, corpus: Corpus, model: TopicModel, notes: Sequence[str] = ()) -> Self:
        vectors = model.infer(corpus.counts, corpus.keys)
        sizes = np.bincount(_clusters(vectors), minlength=len(model) + 1)
        columns, known = locate(model.keys, corpus.keys)
        chances = model.weights[:, known]
        telling = columns[known][
            largest(chances / chances.mean(axis=0).clip(1e-30) ** _LIFT, _CANDIDATE_WORDS)
        ]
        spellings = Spelling.of(view, corpus, telling)
        topics = []
        for number, row in enumerate(telling.tolist(), 1):
            best = [spellings[column] for column in row if _is_word(spellings[column].name)]
            words = {
                lang: list(dict.fromkeys(each.words[lang] for each in best if lang in each.words))[:_WORDS]
                for lang in corpus.tongues
            }
            label = f"{number}: {', '.join(each.name for each in best[:_LABEL_WORDS])}"
            topics.append(Topic(number, label, int(sizes[number]), {k: v for k, v in words.items() if v}))
        return cls(topics, corpus.ids, vectors, notes)

    @property
    def clusters(self) -> Places:
        """The number of each document's main topic; 0 for one with none of the model's words."""
        return _clusters(self.vectors)

    def to_json(self) -> dict[str, Any]:
        rows = zip(self.ids, self.clusters.tolist(), _rounded(self.vectors), strict=True)
        return {
            "topics": [asdict(topic) for topic in self.topics],
            "documents": [
                {"id": id, "topic": cluster or None, "vector": vector} for id, cluster, vector in rows
            ],
            "notes": list(self.notes),
        }


def find_topics(index: Index, count: int | None = None, *, retrain: bool = False) -> Topics:
    """Give every document a topic vector and a cluster, and store them.

    The stored model serves new documents too. Another is fitted if there is none, if `count` differs from
    its number of topics, or with `retrain`.
    """
    with index.store.reading() as view:
        corpus = Corpus.read(view, index.lexicon(view), index.progress)
        stored = TopicModel.stored(view)
        notes = []
        if stored and not retrain and count in (None, len(stored)):
            model = stored
            notes.append("the topics are those fitted earlier; --retrain fits them to the present documents")
        else:
            model = TopicModel.fit(corpus, count, index.progress)
        found = Topics.of(view, corpus, model, notes)
        basis = stamps.basis(view, stamps.CLUSTERS, {stamps.TOPIC_MODEL: model.to_bytes()})
    if model is not stored:
        with index.store.writing() as writer:
            writer.set_blob(stamps.TOPIC_MODEL, model.to_bytes())
    labels = [None, *(topic.label for topic in found.topics)]
    rows = zip(found.ids, found.clusters.tolist(), _rounded(found.vectors), strict=True)
    values = {id: {"topic": labels[cluster], "topic_vector": vector} for id, cluster, vector in rows}
    stamps.store(index, stamps.CLUSTERS, basis, values, {})
    return found


def _is_word(name: str) -> bool:
    """Formulas leave single letters and figures, which tell a reader nothing."""
    return len(name) > 1 and any(map(str.isalpha, name))


def _clusters(vectors: Floats) -> Places:
    return (vectors.argmax(axis=1) + 1) * vectors.any(axis=1)


def _rounded(vectors: Floats) -> list[list[float]]:
    return vectors.astype(float).round(4).tolist()
