"""Latent Dirichlet allocation over synsets. gensim fits a model; applying one needs only SciPy."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import safetensors.numpy
from scipy.special import digamma

from clsearch.arrays import Floats, Places
from clsearch.errors import ClsearchError
from clsearch.extras import require
from clsearch.influence.corpus import Corpus
from clsearch.influence.matrices import Matrix, cell_rows, graph, with_values
from clsearch.influence.stamps import TOPIC_MODEL
from clsearch.influence.synsets import Keys, locate
from clsearch.lexicon.vectors import Vectors, largest, nearest, unit
from clsearch.progress import Progress, silent
from clsearch.stores import View

MOST_TOPICS = 200

_USUAL_TOPICS = 20  # at most, unless more are asked for
_LEAST_DOCUMENTS = 2  # for each topic
_VOCABULARY = 10_000
_COMMONEST = 0.3  # the share of documents beyond which a word tells no topic from another
_SAMPLE = 10_000  # documents to fit on
_VISITS = 30_000  # documents read in all passes together
_MOST_PASSES = 30
_CHUNK = 500
_MOST_REPEATS = 10  # so that one book does not outweigh a thousand abstracts
_NEAR = (0.1, 0.3)  # cosines between which a text in another language comes to count in full
_STEPS = 25
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class TopicModel:
    """It holds hashes of synset codes, and none of the documents' words."""

    keys: Keys
    weights: Floats
    """A row for each topic, largest first: exp(E[log β]), about the chance of each key."""
    last_year: int
    """Of the documents that it was fitted on; `UNDATED` if one had none."""

    @classmethod
    def fit(cls, corpus: Corpus, count: int | None = None, progress: Progress = silent) -> Self:
        if count is None:
            count = int(np.clip(np.ceil(len(corpus) ** (1 / 3)), 2, _USUAL_TOPICS))
        if not 2 <= count <= MOST_TOPICS:
            raise ClsearchError(f"the number of topics must be from 2 to {MOST_TOPICS}, not {count}")
        columns = _vocabulary(corpus)
        if len(corpus) < _LEAST_DOCUMENTS * count or len(columns) < count:
            raise TooLittle(
                f"too little data for {count} topics: that takes {_LEAST_DOCUMENTS * count} documents and "
                f"{count} words that some of them share, and there are {len(corpus)} and {len(columns)}"
            )
        sample = np.random.default_rng(0).permutation(len(corpus))[:_SAMPLE]
        texts = _companions(corpus.vectors[sample], corpus.languages[sample]) @ _capped(
            corpus.counts[sample][:, columns]
        )
        weights = _fit(texts, count, progress)
        return cls(corpus.keys[columns], weights, int(corpus.years[-1]))

    @classmethod
    def stored(cls, view: View, as_of: int | None = None) -> Self | None:
        """The index's model, unless it has seen anything later than `as_of`."""
        if not (packed := view.blob(TOPIC_MODEL)):
            return None
        arrays = safetensors.numpy.load(packed)
        model = cls(arrays["keys"], arrays["weights"], int(arrays["last_year"][0]))
        return model if as_of is None or model.last_year <= as_of else None

    def to_bytes(self) -> bytes:
        arrays = {"keys": self.keys, "weights": self.weights, "last_year": np.array([self.last_year])}
        return safetensors.numpy.save(arrays)

    def __len__(self) -> int:
        return len(self.weights)

    def infer(self, counts: Matrix, keys: Keys) -> Floats:
        """Each row's share of each topic. A text with none of the model's words gets zeros."""
        columns, known = locate(self.keys, keys)
        counts, weights = _capped(counts[:, columns[known]]), self.weights[:, known]
        step = max(_CELLS_AT_ONCE * counts.shape[0] // max(counts.nnz * len(self), 1), 1)
        blocks = range(0, counts.shape[0], step)
        return np.concatenate([_shares(counts[start : start + step], weights) for start in blocks])


class TooLittle(ClsearchError):
    """The index has too few documents or shared words for topics."""


def _vocabulary(corpus: Corpus) -> Places:
    frequencies = corpus.frequencies
    least, most = 2 if len(corpus) < 500 else 5, max(_COMMONEST * len(corpus), min(len(corpus) / 2, 50), 2)
    columns = np.flatnonzero(
        (corpus.keys > 0) & corpus.topical & (frequencies >= least) & (frequencies <= most)
    )
    return np.sort(columns[largest(frequencies[columns], _VOCABULARY)])


def _companions(vectors: Vectors, languages: Places) -> Matrix:
    """Blends each text with its nearest in each other language, if that is near.

    Some words share no code with their translations, and would otherwise make a topic of each language.
    """
    size = len(vectors)
    vectors = unit(vectors - vectors.mean(axis=0))
    blend = graph(np.arange(size), np.arange(size), size)
    for lang in np.unique(languages):
        theirs, others = np.flatnonzero(languages == lang), np.flatnonzero(languages != lang)
        if len(others):
            places, cosines = nearest(vectors[others], vectors[theirs], 1)
            blend += graph(others, theirs[places[:, 0]], size, np.interp(cosines[:, 0], _NEAR, (0, 1)))
    blend.eliminate_zeros()
    return with_values(blend, blend.data / blend.sum(axis=1)[cell_rows(blend)])


def _capped(counts: Matrix) -> Matrix:
    return with_values(counts, counts.data.clip(max=_MOST_REPEATS))


def _fit(counts: Matrix, count: int, progress: Progress) -> Floats:
    models = require("gensim.models")
    cells = list(zip(counts.indices.tolist(), counts.data.tolist(), strict=True))
    texts = [cells[start:end] for start, end in zip(counts.indptr[:-1], counts.indptr[1:], strict=True)]
    progress("Fitting topics", 0, 1)
    model = models.LdaModel(
        texts,
        count,
        dict(enumerate(range(counts.shape[1]))),
        chunksize=_CHUNK,
        passes=min(_VISITS // len(texts), _MOST_PASSES),
        eval_every=None,
        random_state=0,
    )
    progress("Fitting topics", 1, 1)
    return np.ascontiguousarray(model.expElogbeta[np.argsort(-model.state.sstats.sum(axis=1))])


def _shares(counts: Matrix, weights: Floats) -> Floats:
    """LDA's variational step for many texts at once. Unlike gensim's it has no random start."""
    rows, chances = cell_rows(counts), weights.T[counts.indices]
    tokens = np.ones((counts.shape[0], len(weights)), np.float32)
    for _ in range(_STEPS):
        mixture = np.exp(digamma(tokens + 1 / len(weights)))
        expected = np.einsum("ij,ij->i", mixture[rows], chances) + 1e-30
        tokens = mixture * (with_values(counts, counts.data / expected) @ weights.T)
    return tokens / tokens.sum(axis=1, keepdims=True).clip(1e-30)
