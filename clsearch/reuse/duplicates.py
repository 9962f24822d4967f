"""Group sources that are copies or close versions of one another."""

import numpy as np

from clsearch.arrays import Places
from clsearch.text import Analysis

_RESEMBLANCE = 0.6  # the share of the longer one's word triples that the other has too
_SAMPLE = 256


class Duplicates:
    """Each source joins the first earlier one that it resembles."""

    def __init__(self) -> None:
        self._leaders: dict[str, tuple[int, Places]] = {}

    def group(self, id: str, analysis: Analysis) -> str:
        """The id of the first source of its group."""
        ids = analysis.ids[analysis.tokens]
        triples = np.unique(ids[2:] * 3 + ids[1:-1] * 1_000_003 + ids[:-2] * 998_244_353)
        for leader, (size, sample) in self._leaders.items():
            if len(triples) >= _RESEMBLANCE * size > 0:
                found = triples[np.searchsorted(triples, sample).clip(max=len(triples) - 1)] == sample
                if found.mean() * size >= _RESEMBLANCE * max(size, len(triples)):
                    return leader
        self._leaders[id] = len(triples), triples[:: len(triples) // _SAMPLE + 1].copy()
        return id
