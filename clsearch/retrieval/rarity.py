"""How telling a term is: its inverse document frequency, steadied by how common it is in the language."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clsearch.lexicon import Terms
from clsearch.stores.protocol import Statistics
from clsearch.text import NO_LANGUAGE

NO_INDEX = Statistics(0, {}, {})

_PRIOR_DOCUMENTS = 10  # the language at large counts for this many documents
_PRIOR_WORDS = 500  # in each of them


def rates(terms: Terms, statistics: Statistics) -> NDArray[np.float64]:
    """The chance that a document in a term's language holds it.

    The prior is what makes an index of three documents work, and keeps the function words of a language with
    one document from looking rare.
    """
    wholes = np.zeros(len(terms))
    for lang, holders in statistics.holders.items():
        wholes[terms.languages == lang] = statistics.documents if lang == NO_LANGUAGE else holders
    prior = -np.expm1(-_PRIOR_WORDS * 10.0 ** (terms.zipf.clip(3) - 9))
    chances: NDArray[np.float64] = (terms.frequencies + _PRIOR_DOCUMENTS * prior) / (
        wholes + _PRIOR_DOCUMENTS
    )
    return chances


def rarity(rate: NDArray[Any], statistics: Statistics) -> NDArray[np.float32]:
    """No term is rarer than one that half a document holds, or counts for nothing at all."""
    rarest = 0.5 / max(statistics.documents, 1000)
    values: NDArray[np.float32] = -np.log(rate.clip(rarest, 0.95)).astype(np.float32)
    return values
