"""The conditional random field of Tian (2015), which rescores the top words of any model."""

from typing import Annotated

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.base import clone

from tagsmith.models.base.estimator import TrainingData, WordScorer
from tagsmith.models.base.inputs import Indices, Matrix, Photos
from tagsmith.models.base.metrics import Mask, select_top_words
from tagsmith.models.base.parameters import Interval, Scale
from tagsmith.models.crf.distances import WordDistance
from tagsmith.models.labels import Sparse
from tagsmith.models.solvers.enumeration import compute_marginal_log_loss, compute_marginals, enumerate_states

_IDENTITY_WEIGHTS = np.array([1.0, 0.0])  # the values of a and b that leave the scores unchanged
_MIN_UNARY_WEIGHT = 0.1
_MIN_DISTANCE = 0.01
_MAX_NON_CANDIDATE_RATIO = 0.999  # of the lowest marginal
_SCORE_FLOOR = 1e-12
_SCORE_RANGE = 0.999


class ConditionalRandomField(WordScorer):
    """Rescores a model's top words jointly, so that related words reinforce each other (Tian 2015, 2).

    This is a reconstruction from the paper's prose. With a binary ``y_i`` for each candidate and its score ``p_i``,
    ``log P(y) = a Σ_i log(p_i if y_i else 1 - p_i) + b Σ_(i<j) y_i y_j (-log distance(i, j))``, up to a constant. The
    candidates score their exact marginals. The other words score less, in their original order.

    Args:
        scorer: The model that gives p.
        distance: The distance between words.
        candidates: The number of top words that are rescored.
        prior_variance: The variance of the Gaussian prior on a and b, whose mean is a = 1 and b = 0.

    Attributes:
        weights_: a and b, fitted on held-out photos.
    """

    def __init__(
        self,
        scorer: WordScorer,
        distance: WordDistance,
        *,
        candidates: Annotated[int, Interval(2, 12)] = 10,
        prior_variance: Scale = 1.0,
    ) -> None:
        self.scorer = scorer
        self.distance = distance
        self.candidates = candidates
        self.prior_variance = prior_variance

    @property
    def needs_examples(self) -> bool:
        return self.scorer.needs_examples

    def fit_training_data(self, training_data: TrainingData) -> None:
        self.weights_ = _IDENTITY_WEIGHTS
        for subset, test_rows in training_data.split_folds()[:1]:
            self._fit_components(subset)
            self.weights_ = self._fit_weights(training_data.select_rows(test_rows))
        self._fit_components(training_data)

    def score_batch(self, photos: Photos) -> Matrix:
        log_odds = self._convert_to_log_odds(self.scorer_.score_batch(photos))
        candidates = select_top_words(log_odds, self.candidates)
        marginals = compute_marginals(self.compute_potentials(log_odds, candidates) @ self.weights_)

        scores: Matrix = expit(self.weights_[0] * log_odds)
        last_candidate_scores = np.take_along_axis(scores, candidates[:, -1:], 1)
        upper_bounds = _MAX_NON_CANDIDATE_RATIO * marginals.min(axis=1, keepdims=True)
        scores *= np.minimum(1, upper_bounds / last_candidate_scores.clip(1e-300))
        np.put_along_axis(scores, candidates, marginals, 1)
        return scores

    def compute_support(self, photo: Photos, training_data: TrainingData) -> Sparse:
        return self.scorer_.compute_support(photo, training_data)

    def predict_regions(self, regions: Matrix) -> Matrix | None:
        return self.scorer_.predict_regions(regions)

    def compute_potentials(self, log_odds: Matrix, candidates: Indices) -> Matrix:
        """Return the unary and pairwise sums of each state of the ``candidates``, of shape (photos, states, 2)."""
        states = enumerate_states(candidates.shape[1])
        left, right = np.triu_indices(candidates.shape[1], 1)
        affinities = np.zeros((len(candidates), len(left)))
        if affinities.size:
            word_count, first, second = log_odds.shape[1], candidates[:, left], candidates[:, right]
            pair_codes = np.minimum(first, second) * word_count + np.maximum(first, second)
            unique_codes, inverse = np.unique(pair_codes, return_inverse=True)
            distances = self.distance_.compute_distances(*np.divmod(unique_codes, word_count))
            affinities = -np.log(distances.clip(_MIN_DISTANCE))[inverse]
        unary = np.take_along_axis(log_odds, candidates, 1) @ states.T
        return np.stack([unary, affinities @ (states[:, left] * states[:, right]).T], axis=2)

    def compute_objective(
        self, weights: Matrix, potentials: Matrix, positives: Matrix, known: Mask
    ) -> tuple[float, Matrix]:
        """Return the negative log posterior of ``weights``, and its gradient. Unknown labels are summed out."""
        loss, energy_gradient = compute_marginal_log_loss(potentials @ weights, positives, known)
        deviation = weights - _IDENTITY_WEIGHTS
        prior_gradient = deviation / self.prior_variance
        return loss + float(prior_gradient @ deviation) / 2, np.tensordot(energy_gradient, potentials) + prior_gradient

    def _fit_components(self, training_data: TrainingData) -> None:
        self.scorer_ = self.scorer.fit_clone(training_data)
        self.distance_ = clone(self.distance).fit(training_data)

    def _fit_weights(self, held_out: TrainingData) -> Matrix:
        log_odds = self._convert_to_log_odds(self.scorer_.score_in_chunks(held_out.photos))
        candidates = select_top_words(log_odds, self.candidates)
        positives = np.take_along_axis(held_out.labels.positives.toarray(), candidates, 1)
        known = np.take_along_axis(held_out.labels.get_known_mask(), candidates, 1)
        arguments = self.compute_potentials(log_odds, candidates), positives, known
        bounds = [(_MIN_UNARY_WEIGHT, None), (None, None)]
        weights: Matrix = minimize(self.compute_objective, _IDENTITY_WEIGHTS, arguments, jac=True, bounds=bounds).x
        return weights

    def _convert_to_log_odds(self, scores: Matrix) -> Matrix:
        scores = scores.astype(float)
        return scores if hasattr(self.scorer_, "predict_proba") else logit(_SCORE_FLOOR + _SCORE_RANGE * scores)
