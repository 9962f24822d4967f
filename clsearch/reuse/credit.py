"""Credit each sentence to one source."""

import numpy as np

from clsearch.arrays import Floats, Places

_SWITCH = 3.0  # writers stay with a source for a while; in the units of the claims
_PASSED_OVER = 3.0  # for giving a sentence to a source that has no claim on it


def owners(claims: Floats) -> Places:
    """For each sentence, a row of `claims`, which holds a strength or zero for each source and sentence.

    Viterbi's algorithm finds the best path through the sources. A tie goes to the stronger source overall.
    """
    order = np.argsort(-claims.sum(axis=1), kind="stable")
    gains = np.where((claims == 0) & claims.any(axis=0), -_PASSED_OVER, claims)[order].T
    totals, sources = np.zeros(len(order)), np.arange(len(order))
    came_from = np.zeros(gains.shape, np.intp)
    for sentence, gain in enumerate(gains):
        switching = totals.max() - _SWITCH
        came_from[sentence] = np.where(totals >= switching, sources, totals.argmax())
        totals = np.maximum(totals, switching) + gain
    path, source = np.zeros(len(gains), np.intp), totals.argmax()
    for sentence in reversed(range(len(gains))):
        path[sentence], source = source, came_from[sentence, source]
    return order[path]
