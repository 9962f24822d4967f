"""What a text should cite: its nearest neighbours vote for their references, and for themselves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clsearch.arrays import Floats
from clsearch.influence.citations import UNDATED
from clsearch.influence.extended import Measure
from clsearch.influence.matrices import Matrix, row_lengths
from clsearch.lexicon.vectors import largest

_VOTERS = 200
# A large collection has nearer neighbours, which are trusted more. Two constants go with the log of its size.
_SIZES = (1_000, 50_000)
_VOTER_POWERS = (2.8, 8.1)  # of a neighbour's similarity, for its say
_OWN_VOTES = (0.42, 0.14)
_OWN_POWER, _FIT_POWER = 7, 0.65  # of a candidate's similarity: for its own vote, and for its total
_CONSENSUS_POWER = 1.25  # votes that agree are worth more than their sum
_VOTER_REFERENCES = 0.65  # the weight of a voter's references in its similarity
_REFERENCES, _CITERS = 0.35, 0.33  # and those in a candidate's
_FOLLOWER_VOTE = 0.3  # for a document that cites the neighbours
_VOTER_AGEING, _OWN_AGEING = 1.5, 1.0  # per mean citation lag
_USUAL_LAG, _LAG_PRIOR = 6.0, 20  # years, and the citations that this guess is worth
_AGE_POWER, _LEAST_AGE = -0.1, 0.3  # the total fades too, but slowly, so that classics stay
_INFLUENCE_POWER = 0.07  # small, since the votes favour the influential already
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
        say = nearness[voters] ** self._for_size(_VOTER_POWERS)
        ballots = say * np.exp(-_VOTER_AGEING * lags[voters]) / self._reference_counts[voters]
        votes = _shares(ballots) @ citing[voters]
        followers = _shares(say) @ self._cited[voters]

        fit = _relative(ists + _REFERENCES * references + _CITERS * citers)
        own = self._for_size(_OWN_VOTES) * fit**_OWN_POWER + _FOLLOWER_VOTE * followers
        support = votes**_CONSENSUS_POWER + own * np.exp(-_OWN_AGEING * lags)
        odds = support * fit**_FIT_POWER * (lags + _LEAST_AGE) ** _AGE_POWER * self._influence
        return odds / (odds + _HALF_SCORE) * np.tanh(ists.max() / _RELATED)

    def _for_size(self, values: tuple[float, float]) -> float:
        return float(np.interp(np.log(len(self.measure.corpus)), np.log(_SIZES), values))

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
