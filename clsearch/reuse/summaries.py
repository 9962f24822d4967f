"""Recognise a summary: a short stretch of the text whose words come from all over one source."""

import numpy as np

from clsearch.arrays import Floats
from clsearch.reuse.overlap import Overlap
from clsearch.reuse.runs import Run

_DRAWN = 0.7  # the share of a sentence's weight that the source renders somewhere
_LEAST_ODDS = -3.5  # for the source sentence that is nearest to one of the summary
_SENTENCES, _HEAVIEST = 3, 400  # at least; and at most, in nats: about 120 words
_SHORTENED = (2, 25)  # times
_LEAST_SPREAD = 0.35  # the share of the source that it draws on
_LIKENESS = 0.75  # above this, the sentences were picked out and copied
_OTHER_RUNS = 1  # a source that is used in more places is not merely summarised


def summary(overlap: Overlap, odds: Floats, runs: list[Run]) -> Run | None:
    """The run that takes the place of those that it overlaps."""
    ours, theirs = overlap.ours, overlap.theirs
    main = max(runs, key=lambda run: overlap.shared[run.pairs].sum())
    drawn = ours.bags @ ours.rendered(slice(0, len(theirs.text)))
    gains = np.append(0, np.cumsum(drawn - _DRAWN * ours.masses))
    start = gains[: main.rows.start + 1].argmin()
    stop = main.rows.stop + gains[main.rows.stop :].argmax()
    members = [run.pairs for run in runs if run.rows.start < stop and start < run.rows.stop]
    nearest = (overlap.rows >= start) & (overlap.rows < stop) & overlap.leading(odds) & (odds > _LEAST_ODDS)
    run = Run.of(overlap, np.union1d(np.flatnonzero(nearest), np.concatenate(members)))
    size, spread = ours.sizes[run.rows].sum(), theirs.sizes[run.columns].sum()
    is_summary = (
        len(runs) - len(members) <= _OTHER_RUNS
        and run.rows.stop - run.rows.start >= _SENTENCES
        and size < _HEAVIEST
        and _SHORTENED[0] < spread / size < _SHORTENED[1]
        and spread > _LEAST_SPREAD * theirs.sizes.sum()
        and overlap.likeness[run.pairs].mean() < _LIKENESS
    )
    return run if is_summary else None
