"""Join reused sentences into runs: those that go on in the text and in the source alike."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clsearch.arrays import Floats, Places
from clsearch.reuse.overlap import Overlap, Side

# The log-odds that two runs with a gap between them are one passage. Fitted like the judge's weights.
BRIDGE = {
    "prior": 10.02,
    "missing from the source": -0.99,
    "missing from the text": -0.69,
    "found in the source": 0.41,
    "gap on both sides": 0.61,
    "gap reused out of order": 1.82,
    "gap credited elsewhere": -2.78,
    "length": -0.41,
    "likeness": -2.77,
    "sentences from this source": -1.07,
}

_REACH = 6  # the longest gap, in sentences of the text; a source's may be twice as long
_STRAY = 0.35  # the share of a run's weight that must be new to its sentences


@dataclass(frozen=True, eq=False)
class Run:
    """Pairs of an `Overlap` that belong together, and the sentences that they stretch over."""

    pairs: Places
    rows: slice
    columns: slice

    @classmethod
    def of(cls, overlap: Overlap, pairs: Places) -> "Run":
        rows, columns = overlap.rows[pairs].tolist(), overlap.columns[pairs].tolist()
        return cls(pairs, slice(min(rows), max(rows) + 1), slice(min(columns), max(columns) + 1))

    def __add__(self, other: "Run") -> "Run":
        pairs = np.concatenate([self.pairs, other.pairs])
        return Run(pairs, _hull(self.rows, other.rows), _hull(self.columns, other.columns))


def runs(overlap: Overlap, pairs: Places, taken: Floats) -> list[Run]:
    """In the order of the text. `taken` marks the sentences that are credited to other sources."""
    gaps = _Gaps(overlap, pairs, taken)
    found = [Run.of(overlap, pairs[place : place + 1]) for place in range(len(pairs))]
    found = _without_strays(overlap, _joined(found, gaps.are_none))
    return _without_strays(overlap, _joined(found, gaps.can_be_bridged))


def _joined(found: list[Run], belong: Callable[[Run, Run], bool]) -> list[Run]:
    done: list[Run] = []
    recent: list[Run] = []
    for run in found:
        done += [each for each in recent if run.rows.start - each.rows.stop > 2 * _REACH]
        recent = [each for each in recent if run.rows.start - each.rows.stop <= 2 * _REACH]
        while other := next((each for each in reversed(recent) if belong(each, run)), None):
            recent.remove(other)
            run = other + run
        recent.append(run)
    return done + recent


class _Gaps:
    def __init__(self, overlap: Overlap, pairs: Places, taken: Floats) -> None:
        self._overlap, self._taken = overlap, taken
        self._ours = np.isin(np.arange(len(overlap.ours.text)), overlap.rows[pairs])
        self._theirs = np.isin(np.arange(len(overlap.theirs.text)), overlap.columns[pairs])

    def are_none(self, first: Run, second: Run) -> bool:
        return not _between(first.rows, second.rows) and not _between(first.columns, second.columns)

    def can_be_bridged(self, first: Run, second: Run) -> bool:
        """Neighbours of a close copy must be close too, so a gap counts for more beside one."""
        rows, columns = _between(first.rows, second.rows), _between(first.columns, second.columns)
        if not rows and not columns:
            return True
        if len(rows) > _REACH or len(columns) > 2 * _REACH:
            return False
        overlap, both = self._overlap, first + second
        unused = [row for row in rows if not self._ours[row]]
        here, found_here = _explained(overlap.ours, unused, both.columns)
        there, found_there = _explained(
            overlap.theirs, [each for each in columns if not self._theirs[each]], both.rows
        )
        signs = {
            "prior": 1.0,
            "missing from the source": abs(here - found_here) ** 0.5,
            "missing from the text": abs(there - found_there) ** 0.5,
            "found in the source": found_here**0.5,
            "gap on both sides": min(here, there) ** 0.5,
            "gap reused out of order": (len(rows) - len(unused)) ** 0.5,
            "gap credited elsewhere": self._taken[rows.start : rows.stop].any(),
            "length": np.log1p(overlap.ours.masses[both.rows].sum()),
            "likeness": overlap.likeness[both.pairs].mean(),
            "sentences from this source": np.log(self._ours.sum()),
        }
        return bool(sum(BRIDGE[name] * value for name, value in signs.items()) > 0)


def _explained(side: Side, sentences: list[int], others: slice) -> tuple[float, float]:
    """The weight of some sentences, and how much of it a stretch of the other text renders."""
    if not sentences:
        return 0.0, 0.0
    terms = side.terms(np.array(sentences))
    weights = side.weights[terms]
    return float(weights.sum()), float(weights @ side.rendered(others)[terms])


def _without_strays(overlap: Overlap, found: list[Run]) -> list[Run]:
    """Drop a run whose sentences a stronger one explains already, as when a source repeats itself."""
    kept: list[Run] = []
    holders: dict[int, list[Run]] = {}
    side = overlap.ours
    for run in sorted(found, key=lambda run: -overlap.shared[run.pairs] @ overlap.likeness[run.pairs]):
        rows = range(run.rows.start, run.rows.stop)
        if all(row in holders for row in rows):
            terms = side.terms(np.array(rows))
            others = {other for row in rows for other in holders[row]}
            known = np.max([side.rendered(other.columns)[terms] for other in others], axis=0)
            own = side.rendered(run.columns)[terms]
            if side.weights[terms] @ (own - known).clip(0) < _STRAY * (side.weights[terms] @ own):
                continue
        kept.append(run)
        for row in rows:
            holders.setdefault(row, []).append(run)
    return sorted(kept, key=lambda run: (run.rows.start, run.columns.start))


def _hull(first: slice, second: slice) -> slice:
    return slice(min(first.start, second.start), max(first.stop, second.stop))


def _between(first: slice, second: slice) -> range:
    return range(min(first.stop, second.stop), max(first.start, second.start))
