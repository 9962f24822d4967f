"""What a text should cite: its nearest neighbours vote for their references, and for themselves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clsearch.influence.citations import UNDATED
from clsearch.influence.extended import Measure
from clsearch.influence.matrices import Floats, Matrix, row_lengths
from clsearch.lexicon.vectors import largest

_VOTERS = 200
_SHARPNESS = 6  # a neighbour half as similar as the nearest has 1/64 of their say
_VOTER_REFERENCES = 1.0  # the weight of a voter's references in its similarity
_REFERENCES, _CITERS = 0.75, 0.25  # and those in a candidate's
_OWN_VOTE = 0.25
_FOLLOWER_VOTE = 0.1  # for a document that cites the neighbours
_VOTER_AGEING, _OWN_AGEING = 2.0, 1.2  # per mean citation lag
_USUAL_LAG, _LAG_PRIOR = 6.0, 20  # years, and the citations that this guess is worth
_INFLUENCE_POWER = 0.1  # small, since the votes favour the influential already
_PRIOR_REFERENCES = 3
_BEST = 5  # similarities are relative to the mean of this many
_RELATED = 0.2  # about the ISTS of a near neighbour
_HALF_SCORE = 0.05


@dataclass(frozen=True, eq=False)
class Recommender:
    measure: Measure

    def scores(self, ists: Floats, terms: Floats, before: int | None) -> Floats:
        """From 0 to 1 for every document, by its ISTS and its `terms` part. `before` dates the query."""
        citing = self.measure.corpus.citations.matrix
        references, citers = ((side @ terms + terms) / lengths for side, lengths in self._surroundings)
        lags = self._ages(before) / self._lag

        nearness = _relative(ists + _VOTER_REFERENCES * references) * (ists > 0)
        voters = largest(nearness, _VOTERS)
        say = nearness[voters] ** _SHARPNESS
        ballots = say * np.exp(-_VOTER_AGEING * lags[voters]) / self._reference_counts[voters]
        votes = _shares(ballots) @ citing[voters]
        followers = _shares(say) @ self._cited[voters]

        fit = _relative(ists + _REFERENCES * references + _CITERS * citers)
        own = (_OWN_VOTE * fit**_SHARPNESS + _FOLLOWER_VOTE * followers) * np.exp(-_OWN_AGEING * lags)
        odds = (votes + own) * fit * self._influence
        return odds / (odds + _HALF_SCORE) * np.tanh(ists.max() / _RELATED)

    def _ages(self, before: int | None) -> Floats:
        """Years from the query. An undated document is taken to be of the usual age."""
        corpus = self.measure.corpus
        if not corpus.calendar:
            return np.zeros(len(corpus))
        ages = np.abs(min(before or UNDATED, corpus.calendar[-1]) - corpus.years)
        return np.where(
            corpus.years == UNDATED, np.minimum(ages[corpus.years != UNDATED].mean(), self._lag), ages
        )

    @cached_property
    def _lag(self) -> float:
        """The mean age of what the last two years cite: the pace of the field."""
        corpus = self.measure.corpus
        last = corpus.calendar[-1] if corpus.calendar else 0
        citing, cited = (corpus.years[side] for side in corpus.citations.matrix.nonzero())
        lags = (citing - cited)[(citing >= last - 1) & (citing <= last) & (cited <= citing)]
        return max(float(lags.sum() + _USUAL_LAG * _LAG_PRIOR) / (len(lags) + _LAG_PRIOR), 1)

    @cached_property
    def _influence(self) -> Floats:
        return (1 + self._cited @ np.exp(-self._ages(None) / self._lag * _VOTER_AGEING)) ** _INFLUENCE_POWER

    @cached_property
    def _cited(self) -> Matrix:
        return self.measure.corpus.citations.matrix.T.tocsr()

    @cached_property
    def _reference_counts(self) -> Floats:
        return self.measure.corpus.citations.matrix.sum(axis=1) + _PRIOR_REFERENCES

    @cached_property
    def _surroundings(self) -> list[tuple[Matrix, Floats]]:
        """A document read as one text with its references, and with its citers: the graph and the lengths."""
        terms = self.measure.documents.terms
        blocks = [slice(start, start + 1000) for start in range(0, terms.shape[0], 1000)]
        return [
            (side, np.concatenate([row_lengths(side[rows] @ terms + terms[rows]) for rows in blocks]))
            for side in (self.measure.corpus.citations.matrix, self._cited)
        ]


def _relative(similarities: Floats) -> Floats:
    return similarities / max(similarities[largest(similarities, _BEST)].mean(), 1e-9)


def _shares(weights: Floats) -> Floats:
    return weights / max(weights.sum(), 1e-300)
