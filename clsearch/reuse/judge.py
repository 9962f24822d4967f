"""The odds that a sentence was made from a source's sentence: by their terms, their neighbours, and at need
the sentence encoder."""

from itertools import product

import numpy as np
from scipy.special import expit

from clsearch.arrays import Floats, Places, max_by
from clsearch.lexicon import Lexicon
from clsearch.lexicon.models import NO_MODEL
from clsearch.reuse.overlap import Overlap, novel
from clsearch.reuse.texts import Text

# A logistic regression, fitted once on ParaPlag, PAN 2013 and translated news together.
WEIGHTS = {
    "prior": 0.03,
    "length": -1.76,
    "source's length": -0.79,
    "new in the text": 0.80,
    "new in the source": 0.66,
    "source used up": 1.97,
    "same words": 2.14,
    "behind the best": -1.86,
    "joined": 0.97,
    "runs on": 1.32,
    "plainly reused nearby": 2.92,
    "in order": 0.26,
    "neighbours found anywhere": -0.40,
    "translated": -2.48,
    "translated likeness": 7.18,
}

# Steps from a pair to its neighbours, in sentences of the text and of the source.
_JOINED = [(0, -1), (0, 1)]
_NEXT = [[(way, way * step) for step in range(4)] for way in (-1, 1)]
_NEARBY = list(product((-3, -2, -1, 1, 2, 3), range(-6, 7)))
_IN_ORDER = [
    [(way * down, way * right) for right in range(-2, 4 + 3 * down)]
    for way in (-1, 1)
    for down in (1, 2, 3, 4)
]

_DOUBT = (-2.0, 1.5)  # log-odds
_NEUTRAL_COSINE, _COSINE_WEIGHT = 0.6, 14.0
_REMEMBERED = 20_000  # sentences; about 70 MB


def signs(overlap: Overlap) -> dict[str, Floats]:
    """What `WEIGHTS` weighs, for each pair."""
    rows, columns, likeness = overlap.rows, overlap.columns, overlap.likeness
    best = max_by(rows, likeness, len(overlap.ours.text))
    plain = _plainly_alike(likeness)
    likely = expit((likeness - 0.3) * 12) * (likeness >= best[rows] - 0.05)
    found = np.convolve(_plainly_alike(best), [1, 1, 1, 0, 1, 1, 1])[3:]
    return {
        "prior": np.ones(len(rows)),
        "length": np.log(overlap.ours.sizes[rows]),
        "source's length": np.log(overlap.theirs.sizes[columns]),
        "new in the text": np.sqrt(novel(overlap.forth, rows, likeness)),
        "new in the source": np.sqrt(novel(overlap.back, columns, likeness)),
        "source used up": overlap.back.sum(axis=1) / overlap.theirs.sizes[columns],
        "same words": overlap.sameness * ~overlap.across,
        "behind the best": best[rows] - likeness,
        "joined": _best_of(overlap, plain, _JOINED),
        "runs on": np.sum([_best_of(overlap, likely, steps) for steps in _NEXT], axis=0),
        "plainly reused nearby": _best_of(overlap, plain, _NEARBY),
        "in order": np.sum([_best_of(overlap, likely, steps) for steps in _IN_ORDER], axis=0),
        "neighbours found anywhere": found[rows],
        "translated": overlap.across,
        "translated likeness": overlap.across * likeness,
    }


def _plainly_alike(likeness: Floats) -> Floats:
    return expit((likeness - 0.47) * 14)


def _best_of(overlap: Overlap, values: Floats, steps: list[tuple[int, int]]) -> Floats:
    """The largest value among each pair's neighbours."""
    width = len(overlap.theirs.text) + np.abs(steps).max()
    keys = overlap.rows * width + overlap.columns
    wanted = keys[:, None] + np.array(steps) @ (width, 1)
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], 0).max(axis=1)


class Judge:
    """Remembers the sentences that it has encoded, in memory only."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._vectors: dict[str, Floats] = {}

    def odds(self, overlap: Overlap) -> Floats:
        """In natural logarithms, for each pair."""
        odds = np.sum([WEIGHTS[name] * values for name, values in signs(overlap).items()], axis=0)
        # Within one language the encoder tells no more than the terms did.
        doubtful = np.flatnonzero(overlap.across & (odds > _DOUBT[0]) & (odds < _DOUBT[1]))
        if len(doubtful) and self._lexicon.model != NO_MODEL:
            ours = _sentences(overlap.ours.text, overlap.rows[doubtful])
            theirs = _sentences(overlap.theirs.text, overlap.columns[doubtful])
            odds[doubtful] += _COSINE_WEIGHT * (self._cosines(ours, theirs) - _NEUTRAL_COSINE)
        return odds

    def _cosines(self, ours: list[str], theirs: list[str]) -> Floats:
        if len(self._vectors) > _REMEMBERED:
            self._vectors.clear()
        if new := [each for each in dict.fromkeys(ours + theirs) if each not in self._vectors]:
            self._vectors.update(zip(new, self._lexicon.encoder.encode(new), strict=True))
        return np.array([self._vectors[a] @ self._vectors[b] for a, b in zip(ours, theirs, strict=True)])


def _sentences(text: Text, numbers: Places) -> list[str]:
    return [" ".join(text.sentence(number).split()) for number in numbers.tolist()]
