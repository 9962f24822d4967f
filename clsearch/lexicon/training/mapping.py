"""Lay two monolingual spaces over each other, as supervised VecMap does (Artetxe et al., 2018)."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mode

import numpy as np

from clsearch.errors import ClsearchError
from clsearch.extras import require
from clsearch.lexicon.trained import Trained
from clsearch.lexicon.vectors import Vectors, unit
from clsearch.progress import Progress
from clsearch.text import language_of
from clsearch.text.analyzer import terms_of

_LEAST_SEEDS = 50
_LOADED_WORDS = 100_000  # of a file, the first, which are the commonest
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


def align(first: Trained, second: Trained, seeds: Iterable[Sequence[str]]) -> Trained:
    """`seeds` are groups of terms that translate each other."""
    # A Russian text also yields English terms. The English space speaks for those.
    first, second = _in_own_language(first), _in_own_language(second)
    pairs = [
        (first.rows[one], second.rows[other])
        for terms in seeds
        for one in terms
        for other in terms
        if one in first.rows and other in second.rows and language_of(one) != language_of(other)
    ]
    if len(pairs) < _LEAST_SEEDS:
        raise ClsearchError(
            f"only {len(pairs)} pairs of the seed dictionary occur in both spaces, and {_LEAST_SEEDS} must; "
            "check that its languages are theirs"
        )
    ours, theirs = np.array(pairs).T
    x, z = unit(first.packed), unit(second.packed)
    (whiten_x, restore_x), (whiten_z, restore_z) = _whitening(x[ours]), _whitening(z[theirs])
    left, agreement, right = np.linalg.svd(
        (x[ours] @ whiten_x).T @ (z[theirs] @ whiten_z), full_matrices=False
    )
    # Whiten, turn, favour the directions on which the spaces agree, and undo the whitening.
    x = x @ (whiten_x @ (left * agreement**0.5) @ left.T @ restore_x @ left)
    z = z @ (whiten_z @ (right.T * agreement**0.5) @ right @ restore_z @ right.T)
    return Trained.of(
        first.terms + second.terms, np.concatenate([x, z]), [*first.counts.tolist(), *second.counts.tolist()]
    )


def _in_own_language(space: Trained) -> Trained:
    own = space.commonest(mode(map(language_of, space.terms)))
    rows = [space.rows[term] for term in own]
    return Trained(own, space.packed[rows], space.counts[rows])


def load_space(path: Path, lang: str, progress: Progress) -> Trained:
    """A word2vec file, text or binary, or a fastText model. A term gets the mean of its word forms."""
    models = require("gensim.models")
    progress(f"Reading {path.name}", 0, None)
    try:
        with path.open("rb") as file:
            is_fasttext = file.read(4) == _FASTTEXT_MAGIC
        if is_fasttext:
            words = models.fasttext.load_facebook_vectors(str(path.absolute()))
        else:
            words = models.KeyedVectors.load_word2vec_format(
                str(path.absolute()), binary=".bin" in path.suffixes, limit=_LOADED_WORDS
            )
    except (ValueError, EOFError) as error:
        raise ClsearchError(f"{path} is not a word2vec or fastText file: {error}") from error

    forms: dict[str, list[int]] = {}
    for row, word in enumerate(words.index_to_key[:_LOADED_WORDS]):
        terms = terms_of(word, lang) if word.isalpha() else []
        if terms and language_of(terms[0]) == lang:
            forms.setdefault(terms[0], []).append(row)
        if row % 1000 == 0:
            progress(f"Reading {path.name}", row, min(len(words), _LOADED_WORDS))
    if len(forms) < _LEAST_SEEDS:
        raise ClsearchError(f"{path} holds only {len(forms)} {lang} words; is it in another language?")
    vectors = np.stack([unit(words.vectors[rows]).mean(axis=0) for rows in forms.values()])
    # These files rank their words but give no counts; Zipf's law stands in for them.
    return Trained.of(list(forms), vectors, [10_000_000 // (rows[0] + 1) for rows in forms.values()])


def _whitening(rows: Vectors) -> tuple[Vectors, Vectors]:
    """The matrix that whitens the rows, and its inverse. A ridge keeps it sane when they are few."""
    variances, axes = np.linalg.eigh(rows.T @ rows)
    scales = np.sqrt(variances + 0.1 * variances.mean())
    return (axes / scales) @ axes.T, (axes * scales) @ axes.T
