"""What matching returns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from clsearch.document import Document
from clsearch.errors import Problem
from clsearch.requirements.differences import Difference
from clsearch.requirements.relation import Relation, Status

UNRELATED = "unrelated"
"""The verdict that rejects a pair."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a person typed beside a pair."""

    verdict: str = ""
    comment: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Pair:
    left: Document
    right: Document
    score: float
    """From 0 to 1: how much of the left requirement the right one covers. A conflict scores high, too."""
    relation: Relation
    differences: Sequence[Difference]
    review: Verdict = Verdict()

    @property
    def outcome(self) -> str:
        """The relation, unless a verdict names another."""
        verdict = self.review.verdict.strip().lower()
        return verdict if verdict in (*Relation, UNRELATED) else self.relation.value

    def to_json(self) -> dict[str, Any]:
        return {
            "left": self.left.id,
            "right": self.right.id,
            "score": round(self.score, 4),
            "relation": self.relation.value,
            "differences": [difference.to_json() for difference in self.differences],
            "left_text": self.left.text,
            "right_text": self.right.text,
            "left_location": self.left.location,
            "right_location": self.right.location,
            "verdict": self.review.verdict or None,
            "comment": self.review.comment or None,
        }


@dataclass(frozen=True)
class Group:
    """Requirements of which every two are duplicates. A chain of near matches is no group."""

    members: Sequence[Document]
    weakest: float
    """The lowest score between two members."""


@dataclass(frozen=True, eq=False)
class Matches:
    left: Sequence[Document]
    right: Sequence[Document] | None
    """None when the left side was matched with itself. Of an index, only the documents that are in a pair."""
    pairs: Sequence[Pair]
    """In the order of the left side, and best first for each of its requirements."""
    headings: Sequence[Document] = ()
    """Rows of either side that were not taken for requirements."""
    crowded: Sequence[Document] = ()
    """Requirements with so many duplicates and conflicts that only the nearest are listed."""
    notes: Mapping[int, Verdict] = field(default_factory=dict)
    """Verdicts typed beside requirements that had no counterpart, by their place in `left`, then `right`."""
    lapsed: int = 0
    """Verdicts whose texts have changed or gone."""
    problems: Sequence[Problem] = ()
    """Documents of an index that are too long for requirements."""

    @cached_property
    def statuses(self) -> list[Status]:
        """For each requirement on the left, its most urgent relation, or "new"."""
        found: dict[int, set[str]] = {}
        for pair in self.pairs:
            for document in (pair.left, pair.right) if self.right is None else (pair.left,):
                found.setdefault(id(document), set()).add(pair.outcome)
        return [
            next((each for each in Status if each in found.get(id(one), ())), Status.NEW) for one in self.left
        ]

    @property
    def summary(self) -> dict[str, int]:
        counts = Counter(self.statuses)
        return {status.value: counts[status] for status in Status}

    def has(self, status: Status | str) -> bool:
        """Whether any pair is of this kind after its verdict, or for "new", whether any requirement is."""
        return status in self.statuses or any(pair.outcome == status for pair in self.pairs)

    @property
    def new(self) -> list[Document]:
        return [one for one, status in zip(self.left, self.statuses, strict=True) if status == Status.NEW]

    @property
    def unmatched_right(self) -> list[Document]:
        matched = {id(pair.right) for pair in self.pairs if pair.outcome != UNRELATED}
        return [document for document in self.right or () if id(document) not in matched]

    @cached_property
    def groups(self) -> list[Group]:
        """Within one file. Two groups join only if all their members are duplicates of each other."""
        links = [pair for pair in self.pairs if pair.outcome == Relation.DUPLICATE and self.right is None]
        scores = {frozenset((id(pair.left), id(pair.right))): pair.score for pair in links}
        groups = {id(document): Group([document], 1.0) for document in self.left}
        tried = set()  # by their first members: groups only grow, so two that could not join never will
        for pair in sorted(links, key=lambda pair: -pair.score):
            ours, theirs = groups[id(pair.left)], groups[id(pair.right)]
            firsts = frozenset((id(ours.members[0]), id(theirs.members[0])))
            if ours is theirs or firsts in tried:
                continue
            tried.add(firsts)
            between = [
                scores.get(frozenset((id(a), id(b))), -1) for a in ours.members for b in theirs.members
            ]
            if min(between) >= 0:
                joined = Group([*ours.members, *theirs.members], min(ours.weakest, theirs.weakest, *between))
                groups.update((id(member), joined) for member in joined.members)
        return list({id(group): group for group in groups.values() if len(group.members) > 1}.values())

    def to_json(self) -> dict[str, Any]:
        return {
            "pairs": [pair.to_json() for pair in self.pairs],
            "summary": self.summary,
            "unmatched": {"left": _ids(self.new), "right": _ids(self.unmatched_right)},
            "groups": [
                {"members": _ids(each.members), "weakest": round(each.weakest, 4)} for each in self.groups
            ],
            "headings": _ids(self.headings),
            "crowded": _ids(self.crowded),
        }


def _ids(documents: Sequence[Document]) -> list[str]:
    return [document.id for document in documents]
