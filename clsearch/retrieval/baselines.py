"""The measures that Bisang et al. (2022) compare, as plain as the paper has them, over any model."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from clsearch.arrays import Floats
from clsearch.errors import ClsearchError
from clsearch.extras import require
from clsearch.lexicon import load_encoder
from clsearch.lexicon.vectors import Vectors, unit
from clsearch.progress import Progress
from clsearch.retrieval.sentence_vectors import paired_cosines, sentence_vectors
from clsearch.text.frequency import commonest, zipf
from clsearch.text.words import split_words

MOST_MOVED_WORDS = 400
"""Distinct words of a text, for Word Mover's Distance, whose cost grows with their cube."""

_SMOOTHING = 1e-3  # the "a" of Arora et al.
_COMMON_WORDS = 1_000


def sentence_cosines(texts: Sequence[str], model: str, progress: Progress) -> Floats:
    """Like the other measures, for pairs of neighbours: texts 0 and 1, 2 and 3, and so on."""
    return paired_cosines(sentence_vectors(model, texts, progress))


class WordVectors:
    """The words of some texts, function words too, each with the vector that the model gives it alone."""

    def __init__(self, texts: Sequence[str], model: str, progress: Progress) -> None:
        self._encode: Callable[[list[str]], Vectors] = (
            _vector_file(model) if is_vector_file(model) else load_encoder(model, progress).encode
        )
        self._counts = [Counter(split_words(text).forms) for text in texts]
        words = list(dict.fromkeys(word for counts in self._counts for word in counts))
        progress("Encoding words", 0, None)
        self._rows = {word: row for row, word in enumerate(words)}
        self._vectors = self._encode(words)

    def mean(self) -> Floats:
        return paired_cosines(
            np.stack([weights @ vectors for weights, vectors in map(self._of, self._counts)])
        )

    def smooth_inverse_frequency(self, languages: Sequence[str]) -> Floats:
        """The common component is that of the language's commonest words, so no pair sways another."""
        components = {lang: self._common_component(lang) for lang in set(languages)}
        sums = []
        for counts, lang in zip(self._counts, languages, strict=True):
            weights, vectors = self._of(counts)
            total = (weights * _smoothed(_chances(list(counts), lang))) @ vectors
            sums.append(total - (total @ components[lang]) * components[lang])
        return paired_cosines(np.stack(sums))

    def word_movers(self) -> Floats:
        """1 / (1 + distance)."""
        if (most := max(map(len, self._counts))) > MOST_MOVED_WORDS:
            raise ClsearchError(
                f"a text has {most:,} different words, and --measure wmd takes {MOST_MOVED_WORDS}; use ists"
            )
        pairs = zip(self._counts[::2], self._counts[1::2], strict=True)
        return np.array([1 / (1 + _moved(*self._of(ours), *self._of(theirs))) for ours, theirs in pairs])

    def _of(self, counts: Counter[str]) -> tuple[Floats, Vectors]:
        return np.array(list(counts.values()), float), self._vectors[[self._rows[word] for word in counts]]

    def _common_component(self, lang: str) -> Vectors:
        words = commonest(lang, _COMMON_WORDS) or list(self._rows)
        chances = _chances(words, lang)
        return unit((chances * _smoothed(chances)) @ self._encode(words))


def _chances(words: list[str], lang: str) -> Floats:
    return 10 ** (np.array([zipf(word, lang) for word in words]) - 9)


def _smoothed(chances: Floats) -> Floats:
    return _SMOOTHING / (_SMOOTHING + chances)


def _moved(our_counts: Floats, ours: Vectors, their_counts: Floats, theirs: Vectors) -> float:
    """The exact cost of the cheapest transport. Words that the model lacks are left out."""
    from scipy import sparse
    from scipy.optimize import linprog
    from scipy.spatial.distance import cdist

    here, there = ours.any(axis=1), theirs.any(axis=1)
    if not here.any() or not there.any():
        return np.inf
    costs = cdist(unit(ours[here]), unit(theirs[there]))
    cells = np.arange(costs.size)
    rows, columns = np.divmod(cells, costs.shape[1])
    sums = sparse.csr_array(
        (np.ones(2 * costs.size), (np.append(rows, len(costs) + columns), np.tile(cells, 2)))
    )
    masses = np.concatenate([counts / counts.sum() for counts in (our_counts[here], their_counts[there])])
    return max(float(linprog(costs.ravel(), A_eq=sums, b_eq=masses).fun), 0)


def is_vector_file(model: str) -> bool:
    return model.lower().removesuffix(".gz").endswith((".bin", ".vec"))


@cache
def _vector_file(model: str) -> Callable[[list[str]], Vectors]:
    """fastText's ".bin", which has a vector for any word, or the text format ".vec"."""
    models, path = require("gensim.models"), Path(model).expanduser().resolve()
    if not path.is_file():
        raise ClsearchError(f"the vector file {model} does not exist")
    try:
        vectors: Any = (
            models.fasttext.load_facebook_vectors(path)
            if ".bin" in map(str.lower, path.suffixes[-2:])
            else models.KeyedVectors.load_word2vec_format(path)
        )
    except Exception as error:  # gensim has no error of its own for a damaged file
        raise ClsearchError(f"{model} is not a fastText file, or is damaged ({error})") from error

    def encode(words: list[str]) -> Vectors:
        rows = np.zeros((len(words), vectors.vector_size), np.float32)
        for row, word in enumerate(words):
            form = (
                word.lower()
                if word not in vectors.key_to_index and word.lower() in vectors.key_to_index
                else word
            )
            if form in vectors:
                rows[row] = vectors[form]
        return rows

    return encode
