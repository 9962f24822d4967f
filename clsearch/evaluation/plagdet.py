"""PAN's measures of text alignment (Potthast et al., 2010)."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from clsearch.document import Span
from clsearch.formats.pan import Feature, Pair
from clsearch.reuse.spans import covered

Features = Mapping[Pair, Sequence[Feature]]


@dataclass(frozen=True)
class Scores:
    plagdet: float
    precision: float
    recall: float
    granularity: float

    @classmethod
    def of(cls, precision: float, recall: float, granularity: float) -> "Scores":
        f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
        return cls(f1 / math.log2(1 + granularity), precision, recall, granularity)


def meeting(feature: Feature, others: Sequence[Feature]) -> list[Feature]:
    """Those that overlap a feature in both documents."""
    return [
        other
        for other in others
        if max(feature.start, other.start) < min(feature.end, other.end)
        and max(feature.source_start, other.source_start) < min(feature.source_end, other.source_end)
    ]


def micro(cases: Features, detections: Features) -> Scores:
    """Pools the characters, each counted once per document."""
    return Scores.of(_pooled(detections, cases), _pooled(cases, detections), granularity(cases, detections))


def macro(cases: Features, detections: Features) -> Scores:
    """Gives each case, and each detection, the same weight."""
    return Scores.of(
        mean_share(detections, cases), mean_share(cases, detections), granularity(cases, detections)
    )


def granularity(cases: Features, detections: Features) -> float:
    counts = [len(meeting(case, detections.get(pair, ()))) for pair in cases for case in cases[pair]]
    return fmean([count for count in counts if count] or [1])


def mean_share(wanted: Features, given: Features) -> float:
    """Macro recall of cases by detections; with the two swapped, macro precision."""
    shares = []
    for pair, features in wanted.items():
        for feature in features:
            here, there = _common(feature, given.get(pair, ()))
            whole = feature.end - feature.start + feature.source_end - feature.source_start
            shares.append((covered(here) + covered(there)) / max(whole, 1))
    return fmean(shares) if shares else _when_empty(given)


def _pooled(wanted: Features, given: Features) -> float:
    whole: defaultdict[tuple[str, str], list[Span]] = defaultdict(list)
    found: defaultdict[tuple[str, str], list[Span]] = defaultdict(list)
    for pair, features in wanted.items():
        ours, theirs = ("susp", pair.suspicious), ("src", pair.source)
        for feature in features:
            whole[ours].append((feature.start, feature.end))
            whole[theirs].append((feature.source_start, feature.source_end))
            here, there = _common(feature, given.get(pair, ()))
            found[ours] += here
            found[theirs] += there
    size = sum(map(covered, whole.values()))
    return sum(map(covered, found.values())) / size if size else _when_empty(given)


def _when_empty(others: Features) -> float:
    """PAN's convention: no cases and no detections is a perfect result, and only one of the two is none."""
    return 0.0 if any(others.values()) else 1.0


def _common(feature: Feature, others: Sequence[Feature]) -> tuple[list[Span], list[Span]]:
    met = meeting(feature, others)
    return (
        [(max(feature.start, other.start), min(feature.end, other.end)) for other in met],
        [
            (max(feature.source_start, other.source_start), min(feature.source_end, other.source_end))
            for other in met
        ],
    )
