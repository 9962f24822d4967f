"""How strongly a requirement binds, and what it negates."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Flag, auto

from clsearch.document import Span
from clsearch.requirements.phrasebooks import Cue, Tag
from clsearch.requirements.quantities import Bound, Quantity


class Force(Flag):
    """A word that can be read in two ways has both bits."""

    SHALL = auto()
    SHOULD = auto()
    MAY = auto()
    NEED_NOT = auto()


FORCES = {
    Tag.SHALL: Force.SHALL,
    Tag.NEED: Force.SHALL,
    Tag.FORBIDDEN: Force.SHALL,
    Tag.SHOULD: Force.SHOULD,
    Tag.SHALL_OR_SHOULD: Force.SHALL | Force.SHOULD,
    Tag.MAY: Force.MAY,
    Tag.CAN: Force.MAY,
}
_SENTENCE_END = re.compile(r"[;!?]|\.\s+(?=\D)")
_ATTRIBUTE = re.compile(
    r"(?i:nicht)\s+[a-zäöüß]{4,}e[mnrs]?\s+[A-ZÄÖÜ]|не\s+\w+(?:[шщ]|нн|м)(?:и[йехм]|ы[йехм]|ая|ую|[ео]го)"
)


@dataclass(frozen=True)
class Negation:
    span: Span
    clause: int
    binds: bool
    """Whether it negates a modal verb, and so the requirement itself."""
    is_local: bool
    """Whether it belongs to one adjective: "nicht autorisierte Zugriffe", "не прошедшие проверку"."""


@dataclass(frozen=True)
class Modal:
    force: Force
    span: Span
    is_ability: bool
    """ "can", which another text may give as "shall be able to"."""


class Clauses:
    """Numbers the clauses of a text, roughly: a negation reaches no further than its own."""

    def __init__(self, text: str, cues: Sequence[Cue]) -> None:
        ends = [found.end() for found in _SENTENCE_END.finditer(text)]
        openers = [cue.start for cue in cues if cue.tag == Tag.CLAUSE]
        commas = [place for start in openers if (place := text.find(", ", start, start + 200)) > 0]
        self._edges = sorted({*ends, *openers, *commas})
        self.sentences = len([end for end in ends if end < len(text.rstrip())]) + 1

    def at(self, offset: int) -> int:
        return bisect_right(self._edges, offset)


def read_obligation(
    cased: str, cues: Sequence[Cue], quantities: Sequence[Quantity], clauses: Clauses
) -> tuple[list[Modal], list[Negation]]:
    modal_cues = [cue for cue in cues if cue.tag in FORCES]
    modal_clauses = {clauses.at(cue.start) for cue in modal_cues}
    distinct: dict[tuple[int, bool], Negation] = {}  # Russian repeats its "не" before each verb of a list
    for cue in cues:
        if cue.tag in (Tag.NOT, Tag.FORBIDDEN):
            clause, is_local = clauses.at(cue.start), bool(_ATTRIBUTE.match(cased, cue.start))
            binds = clause in modal_clauses and not is_local
            distinct.setdefault((clause, is_local), Negation((cue.start, cue.end), clause, binds, is_local))
    negations = list(distinct.values())
    negated = {negation.clause for negation in negations if negation.binds}
    limited = {clauses.at(cue.start) for cue in cues if cue.tag == Tag.ONLY}
    ceilings = [each for each in quantities if each.bound == Bound.UPPER]
    limited |= {clauses.at(each.start) for each in ceilings if not each.cue or each.cue.tag != Tag.WITHIN}

    modals: dict[int, Modal] = {}
    for cue in modal_cues:
        clause, force = clauses.at(cue.start), FORCES[cue.tag]
        if cue.tag == Tag.NEED and clause in negated:
            force = Force.NEED_NOT
        elif force == Force.MAY and clause in negated:  # "darf nicht" forbids
            force = Force.SHALL
        elif force == Force.MAY and clause in limited:  # and so does "darf höchstens"
            force |= Force.SHALL
        modals.setdefault(clause, Modal(force, (cue.start, cue.end), cue.tag == Tag.CAN))
    return list(modals.values()), negations
