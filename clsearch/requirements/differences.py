"""The exact points in which two requirements differ."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import reduce
from operator import or_
from typing import Any

from clsearch.document import Span
from clsearch.requirements.obligation import Force, Negation
from clsearch.requirements.phrasebooks import PHRASEBOOKS, Tag
from clsearch.requirements.quantities import Bound, Quantity
from clsearch.requirements.statement import Statement

Alike = Callable[[Statement, int, Statement, int], bool]
"""Whether the first content words from these two offsets on are close in meaning."""

_EDITED_WORDS = 4
_LETTERS = re.compile("[a-z]{2}")  # one on each side: "sensor A", "sensor B"
_SYMBOL = re.compile(r"(?<![-=])(?:[<>!=]?=(?!>)|[<>≤≥≠])|(?<=[A-Z])(?:\+\+|#)")  # but no arrow
_SYMBOL_TWINS = {"≤": "<=", "≥": ">=", "≠": "!=", "==": "="}
_PLACES = frozenset({"side", "end", "place", "flow", "extreme", "company"})  # axes that tell things apart


class Kind(StrEnum):
    NUMBER = "number"
    UNIT = "unit"
    BOUND = "bound"
    NEGATION = "negation"
    OBLIGATION = "obligation"
    OPPOSITE = "opposite"
    SUBJECT = "subject"
    """Another thing of the same sort: the left door and the right, pump 1 and pump 2."""
    DETAIL = "detail"
    """A figure or a bound that only one side gives; "or" for "and"; two things that have changed places."""
    WORDING = "wording"
    UNCHECKED = "unchecked"
    """One side is in a language whose negations cannot be read."""

    @property
    def contradicts(self) -> bool:
        return self not in (Kind.SUBJECT, Kind.DETAIL, Kind.WORDING, Kind.UNCHECKED)


@dataclass(frozen=True, slots=True)
class Difference:
    kind: Kind
    left: str
    right: str
    """The words on each side; empty where it has none."""
    left_spans: tuple[Span, ...] = ()
    right_spans: tuple[Span, ...] = ()

    @classmethod
    def at(
        cls, kind: Kind, left: Statement, here: Sequence[Span], right: Statement, there: Sequence[Span]
    ) -> "Difference":
        return cls(kind, _quote(left.text, here), _quote(right.text, there), tuple(here), tuple(there))

    def mirrored(self) -> "Difference":
        return Difference(self.kind, self.right, self.left, self.right_spans, self.left_spans)

    def __str__(self) -> str:
        return f"{self.kind}: {self.left or '–'} ↔ {self.right or '–'}"

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind.value,
            "left": self.left,
            "right": self.right,
            "left_spans": list(map(list, self.left_spans)),
            "right_spans": list(map(list, self.right_spans)),
        }


def _quote(text: str, spans: Sequence[Span]) -> str:
    pieces, done = [], None
    for start, end in sorted(spans):
        gap = "" if done is None else text[done:start]
        pieces += [gap if gap.strip() in ("", "-") else " … ", text[max(start, done or 0) : end]]
        done = max(end, done or 0)
    return " ".join("".join(pieces).split())


def find_differences(left: Statement, right: Statement, alike: Alike) -> list[Difference]:
    """All but those of wording."""
    pairs = _paired(left, right)
    left, right, pairs = _with_bounds_turned(left, right, pairs)
    differences = [*_of_quantities(left, right, pairs), *_of_symbols(left, right)]
    if not {left.lang, right.lang} <= PHRASEBOOKS.keys():
        if left.text.split() != right.text.split():
            differences.append(Difference(Kind.UNCHECKED, left.lang, right.lang))
        return differences

    differences += _of_function_words(left, right)
    opposites = list(dict.fromkeys([*_of_contrasts(left, right), *_of_prefixes(left, right)]))
    negation = _of_negation(left, right, alike) or _mirror(_of_negation(right, left, alike))
    reversals = [each for each in opposites if each.kind == Kind.OPPOSITE]
    if len(left.negations) != len(right.negations) and len(reversals) == 1:
        # "shall not stay open" may mean "shall close"; whether it does is for a person to say.
        return [*differences, *(replace(each, kind=Kind.DETAIL) for each in opposites if negation)]
    return [*differences, *filter(None, [negation, _of_obligation(left, right)]), *opposites]


def _mirror(difference: Difference | None) -> Difference | None:
    return difference and difference.mirrored()


_Pair = tuple[Quantity | None, Quantity | None]


def _paired(left: Statement, right: Statement) -> list[_Pair]:
    """Each quantity with its counterpart: an equal one, else the next that measures the same."""
    ours, theirs = list(left.quantities), list(right.quantities)
    pairs: list[_Pair] = []
    rules: list[Callable[[Quantity, Quantity], bool]] = [
        lambda one, other: one.bound == other.bound and one.equals(other),
        lambda one, other: one.equals(other),
        lambda one, other: one.kind == other.kind and all(not e.faint or e.cue for e in (one, other)),
        lambda one, other: one.number.value == other.number.value,
        lambda one, other: one.kind == other.kind and len(left.quantities) == len(right.quantities) == 1,
    ]
    for fits in rules:
        for one in list(ours):
            if other := next((each for each in theirs if fits(one, each)), None):
                pairs.append((one, other))
                ours.remove(one)
                theirs.remove(other)
    # A figure given twice, as in "20 miles (32 km)", is no extra.
    pairs += [(one, None) for one in ours if not any(map(one.equals, right.quantities))]
    return pairs + [(None, other) for other in theirs if not any(map(other.equals, left.quantities))]


def _with_bounds_turned(
    left: Statement, right: Statement, pairs: list[_Pair]
) -> tuple[Statement, Statement, list[_Pair]]:
    """Reads "shall not exceed 5 kg" as "at most 5 kg", unless the other side has the same word unnegated."""
    sides, turned = [left, right], []
    for pair in pairs:
        quantities = list(pair)
        for side, (one, other) in enumerate((pair, pair[::-1])):
            if not one or not one.comparative or (other and other.bound == one.bound and other.comparative):
                continue
            statement = sides[side]
            clause = statement.clauses.at(one.start)
            if negation := next((each for each in statement.negations if each.clause == clause), None):
                bound = Bound.UPPER if one.bound == Bound.LOWER else Bound.LOWER
                cue = one.cue and one.cue._replace(
                    start=min(one.cue.start, negation.span[0]), end=max(one.cue.end, negation.span[1])
                )
                quantities[side] = replace(one, bound=bound, cue=cue)
                sides[side] = replace(statement, negations=[e for e in statement.negations if e != negation])
        turned.append((quantities[0], quantities[1]))
    return sides[0], sides[1], turned


def _of_quantities(left: Statement, right: Statement, pairs: list[_Pair]) -> Iterator[Difference]:
    for one, other in pairs:
        here, there = ([each.extent] if each else [] for each in (one, other))
        if one is None or other is None:
            only = one or other
            if only and (only.unit or (only.cue and not only.faint)):
                yield Difference.at(Kind.DETAIL, left, here, right, there)
        elif not one.equals(other):
            names = _is_name(left, one) and _is_name(right, other)
            is_unit = one.number.value == other.number.value
            kind = Kind.SUBJECT if names else Kind.UNIT if is_unit else Kind.NUMBER
            yield Difference.at(kind, left, here, right, there)
        elif one.bound != other.bound:
            is_soft = any(each.cue and each.cue.tag == Tag.WITHIN for each in (one, other))
            one_sided = Kind.WORDING if is_soft else Kind.DETAIL
            kind = one_sided if Bound.NONE in (one.bound, other.bound) else Kind.BOUND
            yield Difference.at(kind, left, here, right, there)
    if crossed := _crossed(pairs):
        here, there = ([quantity.extent for quantity in side] for side in zip(*crossed, strict=True))
        yield Difference.at(Kind.DETAIL, left, here, right, there)


def _crossed(pairs: list[_Pair]) -> list[tuple[Quantity, Quantity]]:
    """Equal figures in another order: "100 m by day and 25 m at night" may have been swapped."""
    both = sorted(((one, other) for one, other in pairs if one and other), key=lambda pair: pair[0].start)
    last: dict[tuple[str, Bound], tuple[Quantity, Quantity]] = {}
    for one, other in both:
        earlier = last.get((one.kind, one.bound))
        if earlier and one.unit and other.start < earlier[1].start and not one.equals(earlier[0]):
            return [earlier, (one, other)]
        last[one.kind, one.bound] = one, other
    return []


def _is_name(statement: Statement, quantity: Quantity) -> bool:
    """A bare number in the subject, as in "Pump 2 shall"."""
    if quantity.unit or quantity.bound != Bound.NONE or quantity.number.spelled or not statement.modals:
        return False
    modal = statement.modals[0].span[0]
    return 0 < quantity.start < modal and statement.clauses.at(quantity.start) == statement.clauses.at(modal)


def _of_symbols(left: Statement, right: Statement) -> Iterator[Difference]:
    """Neither words nor vectors tell "level < limit" from "level > limit", or C++ from C#."""
    ours, theirs = _symbols(left), _symbols(right)
    here = [span for symbol, span in ours.items() if symbol not in theirs]
    there = [span for symbol, span in theirs.items() if symbol not in ours]
    if here and there:
        yield Difference.at(Kind.DETAIL, left, here, right, there)


def _symbols(statement: Statement) -> dict[str, Span]:
    """Less those that are the bound of a quantity."""
    return {
        _SYMBOL_TWINS.get(found[0], found[0]): found.span()
        for found in _SYMBOL.finditer(statement.text)
        if not any(each.cue and each.cue.start == found.start() for each in statement.quantities)
    }


def _of_negation(ours: Statement, theirs: Statement, alike: Alike) -> Difference | None:
    """The negations of our side that theirs has no word for."""
    surplus = len(ours.negations) - len(theirs.negations)
    binding = [sum(each.binds for each in side.negations) for side in (ours, theirs)]
    # "shall not open when moving" is not "shall open when not moving". Across sentences this cannot be told.
    is_simple = ours.clauses.sentences == theirs.clauses.sentences == 1
    moved = surplus == 0 and binding[0] > binding[1] == 0 and bool(theirs.modals) and is_simple
    if (surplus <= 0 and not moved) or (_force(ours) == Force.NEED_NOT and _force(theirs) == Force.MAY):
        return None

    def spare(*tags: Tag) -> int:
        return len(theirs.tagged(*tags)) - len(ours.tagged(*tags))

    unexplained = [
        negation
        for negation in ours.negations
        if not (negation.is_local and len(theirs.negative_words) > len(ours.negative_words))
        and not any(alike(ours, negation.span[1], theirs, start) for start, _ in theirs.negative_words)
    ]
    surplus -= len(ours.negations) - len(unexplained)
    forbids = binding[0] > binding[1]
    surplus -= max(spare(Tag.AVOID) if forbids else spare(Tag.AVOID, Tag.WITHOUT), 0)
    if spare(Tag.ONLY) > 0 and (
        spare(Tag.WITHOUT) < 0 or len(ours.negative_words) > len(theirs.negative_words)
    ):
        surplus -= 1  # "not without a key" is "only with a key"
    if surplus + moved <= 0:
        return None
    return Difference.at(
        Kind.NEGATION, ours, _verbs(ours, unexplained), theirs, _verbs(theirs, theirs.negations)
    )


def _verbs(statement: Statement, negations: Sequence[Negation]) -> list[Span]:
    """The negations with the modal verbs that they bind; without any, the first modal verb."""
    clauses = {negation.clause for negation in negations if negation.binds}
    modals = [modal.span for modal in statement.modals if statement.clauses.at(modal.span[0]) in clauses]
    spans = {*modals, *(negation.span for negation in negations)}
    return sorted(spans) or [modal.span for modal in statement.modals[:1]]


def _force(statement: Statement) -> Force:
    return reduce(or_, (modal.force for modal in statement.modals), Force(0))


def _of_obligation(left: Statement, right: Statement) -> Difference | None:
    forces = []
    for side, other in ((left, right), (right, left)):
        force = _force(side)
        if any(modal.is_ability for modal in side.modals) and (other.tagged(Tag.ABLE) or side.negations):
            force |= Force.SHALL | Force.SHOULD
        forces.append(force | Force.MAY if force == Force.NEED_NOT and not other.negations else force)
    if not all(forces) or forces[0] & forces[1]:
        return None
    here, there = (_verbs(side, [each for each in side.negations if each.binds]) for side in (left, right))
    return Difference.at(Kind.OBLIGATION, left, here, right, there)


def _edits(left: Statement, right: Statement) -> dict[int, tuple[str, str]]:
    """Where one text is a copy of the other with a few words replaced, those words by their place."""
    if left.lang != right.lang or len(left.words) != len(right.words):
        return {}
    pairs = enumerate(zip(left.words, right.words, strict=True))
    changed = {at: both for at, both in pairs if both[0] != both[1]}
    return changed if len(changed) <= _EDITED_WORDS else {}


def _of_prefixes(left: Statement, right: Statement) -> Iterator[Difference]:
    for at, both in _edits(left, right).items():
        stem, word = sorted(both, key=len)
        prefix = word.removesuffix(stem)
        if (
            len(stem) > 3
            and word.endswith(stem)
            and re.fullmatch(PHRASEBOOKS[left.lang].reversing_prefix, prefix)
        ):
            yield Difference.at(Kind.OPPOSITE, left, [left.span_of_word(at)], right, [right.span_of_word(at)])


def _of_function_words(left: Statement, right: Statement) -> Iterator[Difference]:
    """Changes to a copy that leave its bag of words as it was: "from A to B" against "from B to A"."""
    if not (changed := _edits(left, right)):
        return
    book = PHRASEBOOKS[left.lang]
    if sorted(left.words) == sorted(right.words):
        between = {left.words[at] for at in range(min(changed), max(changed)) if at not in changed}
        is_list = not between or between & book.conjunctions
        is_exchange = all(both[::-1] in changed.values() for both in changed.values())
        has_figures = any(word.isdigit() for word, _ in changed.values())  # these are compared as quantities
        telling = list(changed) if is_exchange and not is_list and not has_figures else []
    else:
        telling = [
            at
            for at, both in changed.items()
            if book.hinges.issuperset(both) or _LETTERS.fullmatch("".join(both))
        ]
    if telling:
        here, there = ([side.span_of_word(at) for at in telling] for side in (left, right))
        yield Difference.at(Kind.DETAIL, left, here, right, there)


def _of_contrasts(left: Statement, right: Statement) -> Iterator[Difference]:
    seen: set[tuple[Span, ...]] = set()
    for axis, ours in left.contrasts.items():
        theirs = right.contrasts.get(axis, {})
        here = [span for value, span in ours.items() if value not in theirs]
        there = [span for value, span in theirs.items() if value not in ours]
        if here and there and tuple(here) not in seen:
            seen.add(tuple(here))
            yield Difference.at(Kind.SUBJECT if axis in _PLACES else Kind.OPPOSITE, left, here, right, there)
