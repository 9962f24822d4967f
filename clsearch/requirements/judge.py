"""The score and the relation of a pair.

The score depends a little on the other requirements, which show what is boilerplate. Whether a close pair is
a duplicate or a conflict depends on its two texts alone.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clsearch.arrays import Floats, Places
from clsearch.document import Span
from clsearch.requirements.differences import Difference, Kind, find_differences
from clsearch.requirements.prepared import Prepared
from clsearch.requirements.relation import Relation
from clsearch.requirements.statement import Statement
from clsearch.retrieval.alignment import align, ramp

RELATED = 0.35
"""The least score of a pair that is worth a look."""
CLOSE = 0.45
"""The least score of a duplicate or a conflict."""

# The cosines at which a match of two words begins and is full: across languages, then within one.
_RANKING = (0.2, 0.7), (0.3, 0.9)
_DECIDING = (0.1, 0.45), (0.2, 0.7)
_SYNONYMS = 0.4, 0.9  # "door" and "window" are close, but are not one subject
_TAKEN = 0.1, 0.5  # how much nearer another word is to a partner, for the partner to be that word's
_SAME_NAME = 0.8  # the least cosine between two abbreviations for one thing, as a glossary makes it
_ALIKE = 0.3  # a cosine, such as that of "authorised" and "unauthorised"

_SENTENCES, _FORTH, _BACK = 0.4, 0.4, 0.2  # shares of the score
_CONFLICT_COST = 0.95  # so that a conflict never outranks the duplicate that it negates
# The shares of their words that two conflicting texts may have for themselves: the lesser, and the greater.
_SUBJECT_ACROSS, _SUBJECT_WITHIN = (0.35, 0.5), (0.22, 0.4)
_LONG = 3.3  # a size, about 13 words a side; more words excuse no more
_COPIED = 0.25  # with less rewording than this, a word without a counterpart was put there on purpose
_SHORT = 2.5  # a size, about six words a side; below it, a word that each side lacks is no accident


class Evidence(NamedTuple):
    """What tells a duplicate from a near miss. Square roots spread out the small distances and shares."""

    constant: float
    distance: float
    """Between the sentence vectors."""
    size: float
    """The logarithm of the number of words."""
    uncovered: float
    """The share of words without a counterpart, on the side that has more of them."""
    rewording: float
    """The share of word pairs that only one side has. A paraphrase loses some matches innocently."""


# The log odds of a duplicate, as benchmarks/requirements_fit.py prints them: in one language, and across two.
WITHIN = Evidence(constant=3.17, distance=-4.61, size=0.06, uncovered=-6.9, rewording=3.17)
ACROSS = Evidence(constant=2.78, distance=-6.31, size=1.95, uncovered=-8.12, rewording=0.0)


class Judgement(NamedTuple):
    score: float
    relation: Relation
    differences: Sequence[Difference]


class _Word(NamedTuple):
    span: Span
    weight: float
    lack: float
    """From 0 for a word that the other side has, to 1 for one with nothing like it there."""
    cosine: float


_Words = Sequence[Sequence[_Word]]
"""Of the left side and of the right."""


class Batch:
    """Many pairs, scored at once and judged one by one. Pair i is `left[i]` and `right[i]`."""

    def __init__(self, prepared: Prepared, left: Places, right: Places, *, symmetric: bool = False) -> None:
        self._prepared, self._texts = prepared, (left, right)
        bags = prepared.bags
        self._sides = align(bags, left, right)
        self._lacks = [
            np.maximum(1 - side.strengths(bags, *_DECIDING), ramp(side.rivals - side.cosines, *_TAKEN))
            for side in self._sides
        ]
        self._cosines = np.einsum("ij,ij->i", prepared.sentences[left], prepared.sentences[right]).clip(0, 1)
        forth, back = (side.mean(side.strengths(bags, *_RANKING), prepared.weights) for side in self._sides)
        words = (_FORTH + _BACK) * (forth + back) / 2 if symmetric else _FORTH * forth + _BACK * back
        wordless = np.minimum(bags.sizes[left], bags.sizes[right]) == 0
        self.scores: Floats = np.where(wordless, self._cosines**2, _SENTENCES * self._cosines + words).clip(
            0, 1
        )

    def judge(self, pair: int, mirrored: bool = False) -> Judgement:
        """With `mirrored`, the differences are told from the right side."""
        left, right = self._statements(pair)
        words, score = self._words(pair), float(self.scores[pair])
        differences = find_differences(left, right, lambda *at: self._alike(pair, *at))
        rest = [
            [word for word in side if not _within(word.span, spans)]
            for side, spans in zip(words, _spans(differences), strict=True)
        ]
        if all(names := [_own_abbreviations(*side) for side in zip((left, right), rest, strict=True)]):
            differences.append(Difference.at(Kind.DETAIL, left, names[0], right, names[1]))

        relation, kinds = Relation.RELATED, {each.kind for each in differences}
        if score >= CLOSE and Kind.SUBJECT not in kinds:
            if any(kind.contradicts for kind in kinds) and _have_one_subject(left, right, rest):
                relation, score = Relation.CONFLICT, score * _CONFLICT_COST
            elif kinds <= {Kind.WORDING} and self._is_duplicate(pair, words):
                relation = Relation.DUPLICATE
        here, there = (
            [span for span in _unmatched(side) if span not in named]
            for side, named in zip(rest, _spans(differences), strict=True)
        )
        if here or there:
            differences.append(Difference.at(Kind.WORDING, left, here, right, there))
        return Judgement(
            score, relation, [each.mirrored() for each in differences] if mirrored else differences
        )

    def evidence(self, pair: int, words: _Words = ()) -> Evidence:
        ours, theirs = (statement.neighbours for statement in self._statements(pair))
        words = words or self._words(pair)
        return Evidence(
            constant=1,
            distance=math.sqrt(1 - self._cosines[pair]),
            size=min(math.log(1 + sum(word.weight for side in words for word in side)), _LONG),
            uncovered=math.sqrt(max(map(_uncovered, words))),
            rewording=len(ours ^ theirs) / (len(ours) + len(theirs)),
        )

    def _is_duplicate(self, pair: int, words: _Words) -> bool:
        left, right = self._statements(pair)
        evidence = self.evidence(pair, words)
        if left.words == right.words:
            return True
        if evidence.rewording < _COPIED and any(map(_unmatched, words)):
            return False
        if left.lang != right.lang and evidence.size < _SHORT and all(map(_unmatched, words)):
            return False
        factors = WITHIN if left.lang == right.lang else ACROSS
        return sum(factor * value for factor, value in zip(factors, evidence, strict=True)) > 0

    def _statements(self, pair: int) -> tuple[Statement, Statement]:
        left, right = (self._prepared.statements[texts[pair]] for texts in self._texts)
        return left, right

    def _words(self, pair: int) -> _Words:
        """Quantities are compared apart, and a word that both phrasebooks know needs no vector."""
        statements, words = self._statements(pair), []
        for number, side in enumerate(self._sides):
            own = slice(side.edges[pair], side.edges[pair + 1])
            lacks, cosines = self._lacks[number][own].tolist(), side.cosines[own].tolist()
            agreed = statements[number].agreements(statements[1 - number])
            words.append(
                [
                    _Word(
                        span, weight, 0 if span[0] in agreed else _lack(lacks, whole, parts), cosines[whole]
                    )
                    for span, weight, whole, parts in self._prepared.words(int(self._texts[number][pair]))
                ]
            )
        return words

    def _alike(self, pair: int, one: Statement, here: int, other: Statement, there: int) -> bool:
        bags, rows = self._prepared.bags, []
        texts = [int(each[pair]) for each in self._texts]
        if one.text != self._statements(pair)[0].text:  # by text, as it may be a copy with a bound turned
            texts.reverse()
        for text, offset in zip(texts, (here, there), strict=True):
            later = [
                (start, slot)
                for slot, (start, _) in enumerate(bags.bags[text].spans.values())
                if start >= offset
            ]
            if not later:
                return False
            rows.append(bags.rows[bags.edges[text] + min(later)[1]])
        return bool(bags.vectors[rows[0]] @ bags.vectors[rows[1]] >= _ALIKE)


def _spans(differences: Sequence[Difference]) -> tuple[list[Span], list[Span]]:
    here = [span for each in differences for span in each.left_spans]
    return here, [span for each in differences for span in each.right_spans]


def _within(span: Span, spans: Sequence[Span]) -> bool:
    return any(start <= span[0] < end for start, end in spans)


def _uncovered(words: Sequence[_Word]) -> float:
    return sum(word.weight * word.lack for word in words) / (sum(word.weight for word in words) or 1)


def _have_one_subject(left: Statement, right: Statement, words: _Words) -> bool:
    """One side may say more than the other, but both may not say something else."""
    if left.lang == right.lang:
        strict = [
            [
                word._replace(lack=max(word.lack, float(np.interp(word.cosine, _SYNONYMS, (1, 0)))))
                for word in side
            ]
            for side in words
        ]
        return _stays_under(strict, _SUBJECT_WITHIN)
    ours, theirs = ({each.kind for each in side.quantities if each.unit} for side in (left, right))
    # That both speak of a flow, or of a time, counts as a word in common.
    shared = [_Word((0, 0), weight=1, lack=0, cosine=1)] * len(ours & theirs)
    return _stays_under([[*side, *shared] for side in words], _SUBJECT_ACROSS)


def _stays_under(words: _Words, limits: tuple[float, float]) -> bool:
    least, most = sorted(map(_uncovered, words))
    return least <= limits[0] and most <= limits[1]


def _unmatched(words: Sequence[_Word]) -> list[Span]:
    return sorted(word.span for word in words if word.lack > 0.5)


def _lack(lacks: Sequence[float], whole: int, parts: Sequence[int]) -> float:
    """A compound is matched as a whole or by its parts, whichever is better."""
    return min(lacks[whole], sum(lacks[part] for part in parts) / len(parts)) if parts else lacks[whole]


def _own_abbreviations(statement: Statement, words: Sequence[_Word]) -> list[Span]:
    """Their vectors are close, but PDF is not XML."""
    return [word.span for word in words if word.cosine < _SAME_NAME and statement.is_abbreviation(word.span)]
