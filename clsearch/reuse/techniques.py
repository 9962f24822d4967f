"""Name what was done to a source's words, by comparing the two wordings."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

import numpy as np

from clsearch.document import Span
from clsearch.reuse.results import Technique
from clsearch.reuse.spans import merged
from clsearch.reuse.texts import Text
from clsearch.text.analysis import PART
from clsearch.text.words import Words, normalise, split_words

_VERBATIM = 0.85  # the share of word pairs in common
_HEAVY = 0.55  # the share of lemmas in common
_NOTICED = 0.12  # the share of a sentence's words that a technique must touch

_normal = lru_cache(2**15)(normalise)


@dataclass(frozen=True)
class Wording:
    """The content words of a stretch of text, in order."""

    lemmas: list[int]
    forms: list[str]
    words: list[str]
    """All of them, function words included."""
    sentences: int

    @classmethod
    def of(cls, text: Text, spans: list[Span]) -> "Wording":
        analysis = text.analysis
        places = np.concatenate([np.arange(*np.searchsorted(analysis.starts, span)) for span in spans])
        places = places[analysis.flags[places] & PART == 0]
        offsets = zip(analysis.starts[places].tolist(), analysis.ends[places].tolist(), strict=True)
        forms = [_normal(text.document.text[start:end]) for start, end in offsets]
        words = [word for start, end in spans for word in _words(text.document.text[start:end])]
        return cls(analysis.ids[analysis.tokens[places]].tolist(), forms, words, len(spans))


def copied(text: str, span: Span, source: str, source_span: Span) -> tuple[list[Span], list[Span]] | None:
    """The stretches of either text that the other repeats word for word; None unless that is nearly all.

    Case, punctuation, layout and letter shapes do not count.
    """
    ours, theirs = (
        split_words(each[start:end]) for each, (start, end) in ((text, span), (source, source_span))
    )
    here, there = (list(pairwise(map(_normal, each.forms))) for each in (ours, theirs))
    common = Counter(here) & Counter(there)
    if common.total() < _VERBATIM * max(len(here), len(there), 1):
        return None

    def stretches(words: Words, pairs: list[tuple[str, str]], whole: Span) -> list[Span]:
        starts, ends = (words.starts + whole[0]).tolist(), (words.ends + whole[0]).tolist()
        starts[0], ends[-1] = whole  # with the punctuation around them
        return merged((starts[place], ends[place + 1]) for place, pair in enumerate(pairs) if pair in common)

    return stretches(ours, here, span), stretches(theirs, there, source_span)


def techniques(ours: Wording, theirs: Wording) -> set[Technique]:
    seen: set[Technique] = set()
    if ours.sentences != theirs.sentences:
        seen.add(Technique.JOINING if ours.sentences < theirs.sentences else Technique.SPLITTING)
    if ours.words == theirs.words:
        return seen
    common = Counter(ours.lemmas) & Counter(theirs.lemmas)
    added = deleted = replaced = 0
    for tag, a, b, c, d in SequenceMatcher(None, ours.lemmas, theirs.lemmas, autojunk=False).get_opcodes():
        if tag != "equal":
            new = sum(lemma not in common for lemma in ours.lemmas[a:b])
            lost = sum(lemma not in common for lemma in theirs.lemmas[c:d])
            swapped = min(new, lost)
            added, deleted, replaced = added + new - swapped, deleted + lost - swapped, replaced + swapped
    size = (len(ours.lemmas) + len(theirs.lemmas)) / 2
    touched = {
        Technique.ADDING: added,
        Technique.DELETING: deleted,
        Technique.SYNONYMS: replaced,
        Technique.CHANGING_FORMS: common.total() - (Counter(ours.forms) & Counter(theirs.forms)).total(),
        Technique.REORDERING: _moved(ours.lemmas, theirs.lemmas),
    }
    seen |= {name for name, count in touched.items() if count > _NOTICED * size}
    shortest = min(len(ours.lemmas), len(theirs.lemmas))
    if common.total() < _HEAVY * size and common.total() < shortest - 1:
        seen.add(Technique.HEAVY_PARAPHRASE)
    return seen or {_slight_change(ours.words, theirs.words)}


def _words(text: str) -> list[str]:
    return list(map(_normal, split_words(text).forms))


def _slight_change(ours: list[str], theirs: list[str]) -> Technique:
    if len(ours) != len(theirs):
        return Technique.ADDING if len(ours) > len(theirs) else Technique.DELETING
    return Technique.REORDERING if sorted(ours) == sorted(theirs) else Technique.SYNONYMS


def _moved(ours: list[int], theirs: list[int]) -> int:
    """The common words that lie outside the longest sequence that kept its order."""
    places = {lemma: place for place, lemma in enumerate(dict.fromkeys(theirs))}
    order = [places[lemma] for lemma in dict.fromkeys(ours) if lemma in places]
    tails: list[int] = []
    for place in order:
        at = bisect_left(tails, place)
        tails[at : at + 1] = [place]
    return len(order) - len(tails)
