"""The Index of Semantic Textual Similarity (Khakimova et al., 2020): a weighted sum of named parts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clsearch.arrays import Floats
from clsearch.lexicon import Lexicon
from clsearch.retrieval import parts
from clsearch.retrieval.links import Links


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


DOCUMENTS = Profile({"synsets": 0.24, "coverage": 0.05, "phrases": 0.33, "opening": 0.33, "vectors": 0.05})

UNRELATED = 0.1
"""Below this ISTS two texts share no more than any two do."""


class Calibration(NamedTuple):
    """What makes a part mean the same in every language pair."""

    gain: float
    """Word-by-word translation loses some of every part. This factor gives it back."""
    chance: float
    """What unrelated texts get across languages, where many words are a little alike."""
    chance_within: float = 0.0


_CALIBRATIONS = {
    "synsets": Calibration(1.0, 0.06),
    "coverage": Calibration(1.35, 0.0),
    "phrases": Calibration(3.5, 0.05),
    "opening": Calibration(1.8, 0.14),
    "vectors": Calibration(1.5, 0.0, 0.3),
}
_TRANSLATED_POWER = 0.57  # names and numbers match as they are, also in a text that is all translated

# A query of about the middle length is a sentence, which may stand anywhere. A shorter one is a title.
_SENTENCE_TOKENS = (3, 6, 20)
_QUOTED = (0.85, 0.95)  # shares of the query's phrases between which a candidate comes to hold the query
_QUOTATION = 0.9  # the least value of each part for such a candidate
_QUOTATION_TOKENS = 15  # a query much shorter than this is a phrase, not a quotation


def measure(links: Links, lexicon: Lexicon) -> dict[str, Floats]:
    """The parts for each candidate, each from 0 to 1."""
    raw = {
        "synsets": parts.synsets(links),
        "coverage": parts.coverage(links),
        "opening": parts.opening(links),
    }
    if links.query.terms.vectors.any():
        raw["vectors"] = parts.vectors(links, lexicon)
    quoted = np.zeros(links.candidates.size)
    if shared := parts.phrases(links):
        raw["phrases"], held = shared
        quoted = np.interp(held, _QUOTED, (0, _QUOTATION)) * np.tanh(links.query.lengths / _QUOTATION_TOKENS)
    translated = _translated(links) ** _TRANSLATED_POWER
    calibrated = {name: _calibrate(values, _CALIBRATIONS[name], translated) for name, values in raw.items()}
    brevity = np.interp(links.query.lengths, _SENTENCE_TOKENS, (0, 0.8, 0))
    calibrated["opening"] += brevity * (calibrated["synsets"] - calibrated["opening"]).clip(0)
    # A document that quotes the whole query says all that it says, whatever else it says.
    return {name: values + (1 - values) * quoted for name, values in calibrated.items()}


def _translated(links: Links) -> Floats:
    """The share of what each candidate has in common with the query that is in another language."""
    weights = links.query.rarities * links.query.counts
    same = links.best_for_query(links.strengths * ~links.across) @ weights
    share: Floats = 1 - same / (links.matched @ weights).clip(1e-9)
    return share.clip(0, 1)


def _calibrate(values: Floats, by: Calibration, translated: Floats) -> Floats:
    """Take chance away and multiply by the gain, but bend so as to reach 1 only where the value does."""
    chance = by.chance_within + (by.chance - by.chance_within) * translated
    gain = 1 + (by.gain - 1) * translated
    values = ((values - chance) / (1 - chance)).clip(0)
    return (gain * values / (1 + (gain**4 - 1) * values**4) ** 0.25).clip(0, 1)
