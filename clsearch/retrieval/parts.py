"""The parts of ISTS before calibration. Each gives a value from 0 to 1 for every candidate; a copy gets 1."""

import numpy as np

from clsearch.arrays import Floats, max_by
from clsearch.lexicon import Lexicon
from clsearch.retrieval.links import Links, Texts
from clsearch.stores.entry import impacts

_PHRASE_REACH = 2  # words; translation moves words about, and adds or drops one
_OPENING = 7  # tokens; a term that first occurs this far in counts half
_DRIFT = 1.2  # how far, as a log ratio, a term's first position may differ
_FORGIVEN = 0.3  # a longer candidate cannot be covered in full; this power of the length ratio is excused
_TINY = 1e-9


def synsets(links: Links) -> Floats:
    """Synset statistics: how densely a candidate uses each query term with its translations and synonyms."""
    query = links.query
    weights = query.rarities * (1 + np.log(query.counts))
    theirs = impacts(links.found, links.candidates.lengths[:, None]) * np.sqrt(links.matched)
    return (theirs @ weights / (impacts(query.counts, query.lengths) @ weights)).clip(max=1)


def coverage(links: Links) -> Floats:
    """How much of each text's vocabulary the other has, about as often."""
    query, candidates = links.query, links.candidates
    ours, theirs = ((side.rarities * side.counts) ** 0.75 * side.shares for side in (query, candidates))
    asked = np.bincount(links.slots, links.strengths * query.counts[links.query_slots], len(theirs))
    forth = np.minimum(links.matched, links.found / query.counts)
    back = np.minimum(links.counterparts[1], asked / candidates.counts)
    return _both_ways(links, forth @ ours / ours.sum(), _mean(candidates, back, theirs))


def opening(links: Links) -> Floats:
    """Whether the texts bring up the same things in the same order, above all at their start."""
    query, candidates = links.query, links.candidates
    here, there = query.firsts + _OPENING, candidates.firsts + _OPENING
    agreement = links.strengths * np.exp(
        -np.abs(np.log(here[links.query_slots] / there[links.slots])) / _DRIFT
    )
    ours, theirs = query.rarities / here, candidates.rarities / there
    forth = links.best_for_query(agreement) @ ours / ours.sum()
    return np.sqrt(forth * _mean(candidates, links.best_for_slots(agreement), theirs))


def phrases(links: Links) -> tuple[Floats, Floats] | None:
    """Shared rare phrases: words that stand together in both texts, weighted by rarity.

    Also gives the query's side alone, which is 1 for a quotation. None for a query without two words.
    """
    query, candidates = links.query, links.candidates
    size = len(query.rows)
    first, second = query.neighbours(_PHRASE_REACH)
    pairs, counts = np.unique(
        np.minimum(first, second) * size + np.maximum(first, second), return_counts=True
    )
    if not len(pairs):
        return None
    ours = (query.rarities[pairs // size] + query.rarities[pairs % size]) * np.sqrt(counts)

    terms, strengths = links.counterparts
    first, second = candidates.neighbours(_PHRASE_REACH)
    owners, theirs = candidates.owners[first], candidates.rarities[first] + candidates.rarities[second]
    whole = np.bincount(owners, theirs, candidates.size)
    both = np.sqrt(strengths[first] * strengths[second])
    linked = np.flatnonzero(both)
    one, other = terms[first[linked]], terms[second[linked]]
    translated = np.minimum(one, other) * size + np.maximum(one, other)
    places = np.searchsorted(pairs, translated).clip(max=len(pairs) - 1)
    hit = pairs[places] == translated
    shared, places = linked[hit], places[hit]

    cells, cell = np.unique(owners[shared] * len(pairs) + places, return_inverse=True)
    best = max_by(cell, both[shared], len(cells))
    forth = np.bincount(cells // len(pairs), best * ours[cells % len(pairs)], candidates.size) / ours.sum()
    # A candidate that repeats a phrase more often than the query gains less with each repeat.
    repeats = np.sqrt(counts[places] / np.bincount(cell)[cell]).clip(max=1)
    back = np.bincount(owners[shared], (both * theirs)[shared] * repeats, candidates.size) / whole.clip(_TINY)
    return _both_ways(links, forth, back), forth


def vectors(links: Links, lexicon: Lexicon) -> Floats:
    """The cosine of the texts' vectors."""
    ours, theirs = (_text_vectors(side, lexicon) for side in (links.query, links.candidates))
    return (theirs @ ours[0]).clip(0, 1)


def _text_vectors(texts: Texts, lexicon: Lexicon) -> Floats:
    weights = np.zeros((texts.size, len(texts.terms)), np.float32)
    weights[texts.owners, texts.rows] = lexicon.text_weights(texts.counts, texts.terms.zipf[texts.rows])
    return lexicon.text_vector(weights, texts.terms.vectors)


def _mean(texts: Texts, values: Floats, weights: Floats) -> Floats:
    return texts.total(values * weights) / texts.total(weights).clip(_TINY)


def _both_ways(links: Links, forth: Floats, back: Floats) -> Floats:
    longer = (links.candidates.lengths / links.query.lengths).clip(min=1)
    return np.sqrt(forth * (back * longer**_FORGIVEN).clip(max=1))
