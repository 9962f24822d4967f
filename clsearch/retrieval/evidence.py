"""Why a document was found: the words, phrases and passage that it shares with the query."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clsearch.arrays import Floats, Places
from clsearch.document import Document
from clsearch.lexicon.vectors import largest
from clsearch.retrieval.hits import Evidence, Passage, TermMatch
from clsearch.retrieval.links import Links
from clsearch.text import Analysis
from clsearch.text.terms import spelled

_TERMS, _PHRASES = 12, 5
_SHOWN_STRENGTH = 0.5
_SENTENCES = 300  # of each text, those with most in common, are compared
_LONGEST_PASSAGE = 3  # sentences
_RUNS_ON = 0.5  # the share of their weight that the next two sentences must have in common


def explain(links: Links, candidate: int, query: Document, document: Document) -> Evidence:
    ours, theirs = links.query.analyses[0], links.candidates.analyses[candidate]
    slots = slice(*links.candidates.slot_edges[candidate : candidate + 2])
    counterparts, strengths = (column[slots] for column in links.counterparts)
    weights = links.query.rarities * (1 + np.log(ours.counts))
    weights /= weights.sum()

    mine = slice(*np.searchsorted(links.slots, [slots.start, slots.stop]))
    terms = _terms(links, mine, weights)
    synsets = links.candidates.terms.synsets[links.candidates.rows[slots]]
    phrases = _phrases(
        query.content, ours, document.content, theirs, counterparts, strengths, weights, synsets
    )
    sentences = _best_sentences(
        ours, theirs, counterparts, strengths, links.query.rarities, links.candidates.rarities[slots]
    )
    if sentences is None:
        return Evidence(terms, phrases, None, None)
    here, there, count = sentences
    return Evidence(
        terms, phrases, _passage(document, theirs, there, count), _passage(query, ours, here, count)
    )


def _terms(links: Links, mine: slice, weights: Floats) -> tuple[TermMatch, ...]:
    ours, theirs = links.query.terms, links.candidates.terms
    order = np.argsort(-links.cosines[mine], kind="stable") + mine.start
    best = order[np.unique(links.query_slots[order], return_index=True)[1]]
    best = best[links.strengths[best] >= _SHOWN_STRENGTH]
    shares = weights[links.query_slots[best]] * links.strengths[best]
    return tuple(
        TermMatch(
            spelled(ours.terms[links.query_slots[best[place]]]),
            spelled(theirs.terms[row]),
            theirs.synsets[row],
            round(float(shares[place]), 4),
        )
        for place in largest(shares, _TERMS)
        for row in [links.candidates.rows[links.slots[best[place]]]]
    )


def _phrases(
    our_text: str,
    ours: Analysis,
    their_text: str,
    theirs: Analysis,
    counterparts: Places,
    strengths: Floats,
    weights: Floats,
    synsets: NDArray[np.object_],
) -> tuple[TermMatch, ...]:
    """Noun phrases that are made of the same terms on both sides, in any order."""
    wanted = {frozenset(ours.tokens[phrase].tolist()): phrase for phrase in ours.phrases()}
    translated = np.where(strengths >= _SHOWN_STRENGTH, counterparts, -1)[theirs.tokens].tolist()
    found = {}
    for phrase in theirs.phrases():
        terms = frozenset(translated[token] for token in phrase)
        if len(terms) > 1 and terms in wanted and terms not in found:
            codes = " ".join(synsets[theirs.tokens[phrase]])
            texts = _spelling(our_text, ours, wanted[terms]), _spelling(their_text, theirs, phrase)
            found[terms] = TermMatch(*texts, codes, round(float(weights[list(terms)].sum()), 4))
    return tuple(sorted(found.values(), key=lambda match: -match.weight)[:_PHRASES])


def _spelling(text: str, analysis: Analysis, phrase: list[int]) -> str:
    return " ".join(text[analysis.starts[phrase[0]] : analysis.ends[phrase[-1]]].split())


def _best_sentences(
    ours: Analysis,
    theirs: Analysis,
    counterparts: Places,
    strengths: Floats,
    our_rarities: Floats,
    their_rarities: Floats,
) -> tuple[int, int, int] | None:
    """The first sentence on each side, and for how many sentences the two run on together."""
    shared = np.unique(counterparts[strengths > 0])
    if not len(shared):
        return None
    columns = np.zeros(len(ours.terms), np.intp)
    columns[shared] = np.arange(len(shared))
    weights = our_rarities[shared]
    here, asked, our_sizes = _by_sentence(
        ours, columns, np.isin(np.arange(len(columns)), shared), weights, our_rarities
    )
    there, given, their_sizes = _by_sentence(
        theirs, columns[counterparts], strengths, weights, their_rarities
    )
    common = (asked * weights) @ given.T
    share = common / np.maximum(np.sqrt(np.outer(our_sizes, their_sizes)), common).clip(1e-9)
    row, column = (int(place) for place in np.unravel_index((common * share).argmax(), common.shape))

    count = 1
    while (
        count < _LONGEST_PASSAGE
        and here[row + count : row + count + 1].tolist() == [here[row] + count]
        and there[column + count : column + count + 1].tolist() == [there[column] + count]
        and share[row + count, column + count] >= _RUNS_ON
    ):
        count += 1
    return int(here[row]), int(there[column]), count


def _by_sentence(
    analysis: Analysis, columns: Places, strengths: NDArray[Any], weights: Floats, rarities: Floats
) -> tuple[Places, Floats, Floats]:
    """The sentences worth comparing, how strongly each holds each shared term, and their whole weights."""
    count = len(analysis.sentences)
    sentence = np.repeat(np.arange(count), np.diff(analysis.sentence_edges))
    column, strength = columns[analysis.tokens], strengths[analysis.tokens].astype(np.float32)
    chosen = np.sort(largest(np.bincount(sentence, strength * weights[column], count), _SENTENCES))
    kept = np.isin(sentence, chosen)
    held = np.zeros((len(chosen), len(weights)), np.float32)
    np.maximum.at(held, (np.searchsorted(chosen, sentence[kept]), column[kept]), strength[kept])
    return chosen, held, np.bincount(sentence, rarities[analysis.tokens], count)[chosen]


def _passage(document: Document, analysis: Analysis, first: int, count: int) -> Passage:
    start, end = int(analysis.sentences[first, 0]), int(analysis.sentences[first + count - 1, 1])
    return Passage(
        document.content[start:end], start, end, document.page_at(start if start < len(document.text) else 0)
    )
