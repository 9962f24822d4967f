"""ISTS for short texts, which have too few words for the statistics that documents are compared by."""

from collections.abc import Sequence

import numpy as np

from clsearch.arrays import Floats
from clsearch.lexicon import Lexicon
from clsearch.lexicon.models import MINILM, NO_MODEL
from clsearch.progress import Progress, silent
from clsearch.retrieval.alignment import Bag, Bags, Side, align, ramp
from clsearch.retrieval.ists import Profile
from clsearch.retrieval.sentence_vectors import paired_cosines, sentence_vectors
from clsearch.text import NO_LANGUAGE, Analysis, lemma_of

# The constants of this module were fitted on the training part of the STS benchmark.
SHORT_TEXTS = Profile({"sentences": 0.46, "translation": 0.27, "words": 0.13, "numbers": 0.14})

_ACROSS, _WITHIN = (0.1, 0.45), (0.3, 0.9)  # the cosines between which a match of two words grows to 1
_CHANCE_COSINE = 0.2
_USUAL_LENGTH, _LENGTH_POWER = 4.6, 1.5  # of MiniLM's vector for a sentence


def measure_short(
    texts: Sequence[str],
    analyses: Sequence[Analysis],
    lexicon: Lexicon,
    model: str,
    progress: Progress = silent,
) -> dict[str, Floats]:
    """The parts, each from 0 to 1, for pairs of neighbours: texts 0 and 1, 2 and 3, and so on."""
    vectors = sentence_vectors(model, texts, progress)
    distance = (1 - paired_cosines(vectors)).clip(0)
    if model == MINILM:  # its vector is longer for a plain, concrete sentence, where a change matters more
        lengths = np.linalg.norm(vectors, axis=1)
        distance *= (np.sqrt(lengths[::2] * lengths[1::2]) / _USUAL_LENGTH) ** _LENGTH_POWER
    parts = {"sentences": (1 - distance).clip(0)}
    if lexicon.model not in (model, NO_MODEL):
        parts["translation"] = ramp(
            paired_cosines(_in_no_language(texts, lexicon, progress)), _CHANCE_COSINE, 1
        )

    bags = Bags([Bag.of(analysis) for analysis in analyses], lexicon)
    sides = align(bags, np.arange(0, len(texts), 2), np.arange(1, len(texts), 2))
    weights = bags.rarities**2 * bags.shares
    covered = np.mean([side.mean(side.strengths(bags, _ACROSS, _WITHIN), weights) for side in sides], axis=0)
    wordless = (bags.sizes[::2] == 0) | (bags.sizes[1::2] == 0)
    parts["words"] = np.where(wordless, parts["sentences"], covered)
    parts["numbers"] = parts["sentences"] * ~(
        _has_own_number(bags, sides[0]) & _has_own_number(bags, sides[1])
    )
    return parts


def _in_no_language(texts: Sequence[str], lexicon: Lexicon, progress: Progress) -> Floats:
    """The word model's vectors for whole texts, less the directions that only tell their language."""
    vectors = sentence_vectors(lexicon.model, texts, progress)
    axes = np.linalg.qr(np.stack(list(lexicon.space.centres.values()), axis=1)).Q
    return vectors - vectors @ axes @ axes.T


def _has_own_number(bags: Bags, side: Side) -> Floats:
    is_number = np.array([lemma_of(term)[:1].isdigit() for term in bags.terms], bool) & (
        bags.languages == NO_LANGUAGE
    )
    return side.total(is_number[bags.rows[side.slots]] & (side.cosines < 1)) > 0
