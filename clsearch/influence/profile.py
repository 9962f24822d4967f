"""The weights and thresholds of ISTS for citations: the defaults, or what `tune` stored."""

import json
from dataclasses import dataclass
from typing import Self

from clsearch.arrays import Floats
from clsearch.influence.stamps import PROFILE
from clsearch.retrieval.ists import Profile
from clsearch.stores import View


@dataclass(frozen=True)
class CitationProfile(Profile):
    lower: float
    """Below it, two documents have no implicit link."""
    upper: float
    """Above it they are versions of one text, and neither influenced the other."""
    generation: str | None = None
    """Of the index that it was fitted on."""
    last_year: int | None = None
    """The latest that the fit has seen."""

    @classmethod
    def stored(cls, view: View, as_of: int | None = None) -> Self | None:
        """The index's profile, unless it has seen anything later than `as_of`."""
        if not (packed := view.blob(PROFILE)):
            return None
        fields = json.loads(packed)
        return cls(**fields) if as_of is None or fields["last_year"] <= as_of else None

    def links(self, scores: Floats) -> Floats:
        return (scores >= self.lower) & (scores <= self.upper)

    def notes(self, view: View) -> list[str]:
        if self.generation in (None, view.generation):
            return []
        return ["the tuned profile is outdated: the index has changed since; run `clsearch tune` again"]


CITATIONS = CitationProfile(
    {
        "synsets": 0.17,
        "coverage": 0.0,
        "phrases": 0.22,
        "opening": 0.07,
        "vectors": 0.0,
        "terms": 0.02,
        "pairs": 0.04,
        "impact": 0.38,
        "subject": 0.09,
        "topics": 0.01,
    },
    lower=0.18,
    upper=0.9,
)
