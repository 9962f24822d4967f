"""The Index of Semantic Textual Similarity (Khakimova et al., 2020): a weighted sum of named parts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clsearch.lexicon import Lexicon
from clsearch.retrieval import parts
from clsearch.retrieval.links import Floats, Links


@dataclass(frozen=True)
class Profile:
    """The weights of the parts. A part that was not measured is left out, and the others make up for it."""

    weights: Mapping[str, float]

    def without(self, name: str) -> "Profile":
        return Profile({each: weight for each, weight in self.weights.items() if each != name})

    def score(self, measured: Mapping[str, Floats]) -> Floats:
        names = [name for name in self.weights if name in measured]
        return np.average(
            [measured[name] for name in names], axis=0, weights=[self.weights[name] for name in names]
        )


DOCUMENTS = Profile({"synsets": 0.35, "coverage": 0.1, "phrases": 0.2, "opening": 0.25, "vectors": 0.1})

UNRELATED = 0.1
"""Below this ISTS two texts share no more than any two do."""

# Word-by-word translation loses some of every part. These factors give it back, so that a score means the
# same in every language pair.
GAINS = {"synsets": 1.1, "coverage": 1.3, "phrases": 2.7, "opening": 1.4, "vectors": 1.15}

_CHANCE_COSINE = 0.2  # what the vectors of two unrelated texts share
_QUOTED = 0.9  # past this share of the query's phrases, the candidate holds the query itself
_QUOTATION_TOKENS = 15  # a query much shorter than this is a phrase, not a quotation


def measure(links: Links, lexicon: Lexicon) -> dict[str, Floats]:
    """The parts for each candidate, each from 0 to 1."""
    raw = {
        "synsets": parts.synsets(links),
        "coverage": parts.coverage(links),
        "opening": parts.opening(links),
    }
    if links.query.terms.vectors.any():
        raw["vectors"] = ((parts.vectors(links, lexicon) - _CHANCE_COSINE) / (1 - _CHANCE_COSINE)).clip(0)
    quoted = np.zeros(links.candidates.size)
    if shared := parts.phrases(links):
        raw["phrases"], held = shared
        quoted = ((held - _QUOTED) / (1 - _QUOTED)).clip(0, 1) * np.tanh(
            links.query.lengths / _QUOTATION_TOKENS
        )
    translated = _translated(links)
    calibrated = {name: _amplify(values, 1 + (GAINS[name] - 1) * translated) for name, values in raw.items()}
    # A document that quotes the whole query says all that it says, whatever else it says.
    return {name: values + (1 - values) * 0.9 * quoted for name, values in calibrated.items()}


def _translated(links: Links) -> Floats:
    """The share of what each candidate has in common with the query that is in another language."""
    weights = links.query.rarities * links.query.counts
    same = links.best_for_query(links.strengths * ~links.across) @ weights
    share: Floats = 1 - same / (links.matched @ weights).clip(1e-9)
    return share


def _amplify(values: Floats, gain: Floats) -> Floats:
    """Multiply by `gain`, but bend so as to reach 1 only where the value does."""
    amplified: Floats = gain * values / (1 + (gain**4 - 1) * values**4) ** 0.25
    return amplified.clip(0, 1)
