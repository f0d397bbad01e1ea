"""Step 3 of ``Fusion``: the supervised base learners, for the words that have examples.

Symbols: z is a photo's centred embedding, t a word's text log-odds, and t̄ the mean of t over the library.

- Text reliability. R, from 0 to 1, is estimated from how highly t ranks the word's examples (see ``separability``). The
  learners use ``t' = -6 + R (t + 6)``, so a word with a misleading name is learned from its examples alone.
- Gaussian-process classifier (see ``gaussian_process``), with the prior mean ``0.8 t' - 1``.
- Kernel ridge regression (see ``solvers.ridge``) on the labels. A second regression, on ``expit(t')``, gives the text
  probability that is expected from similar photos.
- Correlated label propagation (see ``propagation.clp``) from the 64 nearest photos, weighted by ``exp(15 (cos - 1))``.
- Novelty penalty. It is ``15 (cos₁₀ - cos)``, clipped to [0, 4], where cos is the cosine to the nearest training photo
  and cos₁₀ is the 10th percentile of that cosine among the training photos. It is scaled by ``n / (n + 50)`` for n
  training photos.

The scores of a training photo are out-of-fold: they exclude the labels of its whole group.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator

from tagsmith.models.base.holdout import build_membership_matrix
from tagsmith.models.base.inputs import Indices, Matrix, generate_slices, normalize_weights
from tagsmith.models.base.metrics import Mask
from tagsmith.models.base.neighbours import MISSING_COSINE, NeighbourIndex, Neighbours
from tagsmith.models.fusion.gaussian_process import fit_gp_classifiers
from tagsmith.models.fusion.separability import (
    SEPARATION_LEVELS,
    compute_level_log_likelihoods,
    compute_level_posteriors,
)
from tagsmith.models.fusion.stacking import OutOfFoldBlock, StackingFeatures
from tagsmith.models.fusion.text_match import TextScorer
from tagsmith.models.labels import LabelMatrix
from tagsmith.models.propagation.clp import CorrelatedLabelPropagation
from tagsmith.models.solvers.ridge import ExactRidge, LowRankRidge, Ridge, apply_kernel

PROPAGATION_GAMMA = 15.0
RELIABILITY_BY_LEVEL = np.array([0, 0.5, 0.8, 1, 1, 1])  # R for each of SEPARATION_LEVELS
MAX_NOVELTY_PENALTY = 4.0

_MAX_BLOCK_ENTRIES = 8_000_000  # photos times words
_NEIGHBOUR_COUNT = 64
_MIN_KNOWN_NEIGHBOUR_WEIGHT = 1e-3
_MIN_LANDMARK_WEIGHT = 1e-6

_TEXT_LEVEL_PRIOR = np.array([0.1, 0.03, 0.07, 0.2, 0.3, 0.3])  # for each of SEPARATION_LEVELS
_UNRELIABLE_TEXT_LOG_ODDS = -6.0

_GP_MEAN_SLOPE = 0.8
_GP_MEAN_INTERCEPT = -1
_HARDNESS_TEXT_WEIGHT = 0.5
_MIN_HARDNESS = 0.002

_NOVELTY_QUANTILE = 0.1
_NOVELTY_LOG_ODDS_PER_COSINE = 15.0
_NOVELTY_SHRINKAGE_PHOTOS = 50

# The indices on the middle axis of `landmark_weights_`.
_GP, _LABEL_RIDGE, _TEXT_RIDGE = _KERNEL_MODELS = range(3)


class SmoothedInputs(NamedTuple):
    """The result of step 1, with one row per photo."""

    centred: Matrix  # z
    text_inputs: Matrix  # the embeddings for the text scorer
    hubness_penalties: Matrix  # one column


class _TextFeatures(NamedTuple):
    log_odds: Matrix  # t'
    mean_log_odds: Matrix  # t̄, shrunk like t'
    centred_log_odds: Matrix  # t - t̄


class BaseLearners(BaseEstimator):
    """A Gaussian-process classifier, kernel ridge regression and label propagation for each word that has examples.

    Args:
        rank: The number of landmarks of a low-rank solver, which also selects approximate neighbour search. With None,
            both are exact.

    Attributes:
        columns_: The columns of ``Y`` that have a positive label. Other per-word attributes have one entry for each.
        text_reliability_: R.
        landmarks_: The embeddings at which the kernel is evaluated.
        landmark_weights_: The weights of the classifier and the two ridge regressions, of shape (landmarks, 3, words).
        gp_slopes_: The classifier's coefficient of ``t - t̄``.
        gp_intercepts_: The classifier's intercept.
        label_weights_: The weight that each training photo propagates to each word.
        unknown_labels_: 1 where a training photo's label is unknown.
        novelty_cosine_: cos₁₀.
        positive_counts_: The number of positive labels.
        known_counts_: The number of positive and negative labels.
    """

    def __init__(self, rank: int | None = None) -> None:
        self.rank = rank

    def fit_blocks(
        self, inputs: SmoothedInputs, text_scorer: TextScorer, labels: LabelMatrix, groups: Indices
    ) -> Iterator[OutOfFoldBlock]:
        """Fit random blocks of words, which bounds the memory, and yield each block's out-of-fold features.

        The estimator is fitted when the iterator is exhausted.
        """
        self.columns_ = np.flatnonzero(labels.positives.sum(axis=0))
        if not len(self.columns_):
            return
        labels, word_count = labels.select_columns(self.columns_), len(self.columns_)
        order, block_size = np.random.default_rng(0).permutation(word_count), max(1, _MAX_BLOCK_ENTRIES // len(groups))
        blocks = [np.sort(order[indices]) for indices in generate_slices(word_count, block_size)]

        self._fit_text_reliability(inputs, text_scorer, labels, groups, blocks)
        neighbours = self._fit_propagation(inputs.centred, labels, groups)
        ridge = self._create_ridge(inputs.centred, labels, groups)
        self.landmarks_ = ridge.landmarks
        self.landmark_weights_ = np.empty((len(ridge.landmarks), len(_KERNEL_MODELS), word_count), np.float32)
        self.gp_slopes_, self.gp_intercepts_ = np.empty((2, word_count), np.float32)
        self.positive_counts_, self.known_counts_ = np.empty((2, word_count), np.float32)
        for words in blocks:
            yield self._fit_block(words, inputs, text_scorer, ridge, neighbours, labels.select_columns(words), groups)

    def compute_features(
        self, inputs: SmoothedInputs, text_scorer: TextScorer, text_log_odds: Matrix
    ) -> StackingFeatures:
        """Return the stacking features of unseen photos, given their ``text_log_odds`` for ``columns_``."""
        cosines = inputs.centred @ self.landmarks_.T
        if self.rank:
            neighbours = self.neighbour_index_.find_neighbours(inputs.centred, _NEIGHBOUR_COUNT)
        else:
            neighbours = Neighbours.from_cosines(cosines, _NEIGHBOUR_COUNT)
        outputs = apply_kernel(cosines) @ self.landmark_weights_.reshape(len(self.landmarks_), -1)
        gp_outputs, ridge_scores, expected_text_probabilities = np.split(outputs, len(_KERNEL_MODELS), axis=1)
        all_words = slice(None)
        text = self._compute_text_features(text_log_odds, text_scorer, all_words)
        return StackingFeatures(
            gp_log_odds=(
                _compute_gp_mean(text) + gp_outputs + self.gp_slopes_ * text.centred_log_odds + self.gp_intercepts_
            ),
            ridge_scores=ridge_scores,
            expected_text_probabilities=expected_text_probabilities,
            propagation_scores=self._propagate_labels(neighbours, all_words),
            text_log_odds=text.log_odds,
            mean_text_log_odds=text.mean_log_odds,
            text_reliability=self.text_reliability_,
            positive_counts=self.positive_counts_,
            known_counts=self.known_counts_,
            novelty_penalties=self._compute_novelty_penalties(neighbours),
        )

    def _fit_text_reliability(
        self,
        inputs: SmoothedInputs,
        text_scorer: TextScorer,
        labels: LabelMatrix,
        groups: Indices,
        blocks: list[Indices],
    ) -> None:
        log_likelihoods = np.empty((len(self.columns_), len(SEPARATION_LEVELS)))
        for words in blocks:
            positives, known = _get_label_masks(labels.select_columns(words))
            text_log_odds = self._compute_text_log_odds(inputs, text_scorer, words)
            log_likelihoods[words] = compute_level_log_likelihoods(text_log_odds, positives, known & ~positives, groups)
        posteriors, has_text = compute_level_posteriors(log_likelihoods, _TEXT_LEVEL_PRIOR), text_scorer.coef_.any()
        self.text_reliability_ = (posteriors @ RELIABILITY_BY_LEVEL * has_text).astype(np.float32)

    def _fit_propagation(self, centred: Matrix, labels: LabelMatrix, groups: Indices) -> Neighbours:
        """Fit label propagation and the novelty penalty, and return each photo's neighbours outside its group."""
        self.label_weights_ = CorrelatedLabelPropagation().build_label_tables(labels.positives)[0]
        self.unknown_labels_ = -labels.known_overrides
        self.neighbour_index_ = NeighbourIndex(approximate=bool(self.rank)).fit(centred)
        max_same_group = min(int(np.bincount(groups).max()), _NEIGHBOUR_COUNT)
        candidates = self.neighbour_index_.find_neighbours(centred, _NEIGHBOUR_COUNT + max_same_group)
        cosines = np.where(groups[candidates.rows] == groups[:, None], np.float32(MISSING_COSINE), candidates.cosines)
        nearest = Neighbours.from_cosines(cosines, _NEIGHBOUR_COUNT)
        self.novelty_cosine_ = float(np.quantile(nearest.cosines.max(axis=1), _NOVELTY_QUANTILE))
        return Neighbours(np.take_along_axis(candidates.rows, nearest.rows, axis=1), nearest.cosines)

    def _create_ridge(self, centred: Matrix, labels: LabelMatrix, groups: Indices) -> Ridge:
        if not self.rank:
            return ExactRidge(centred, groups)
        # Sample the landmarks without replacement, with higher weights for photos that have rare words.
        weights = labels.positives @ labels.positives.sum(axis=0) ** -0.5 + _MIN_LANDMARK_WEIGHT
        sort_keys = np.random.default_rng(0).exponential(size=len(centred)) / weights
        return LowRankRidge(centred, groups, np.argsort(sort_keys)[: self.rank])

    def _fit_block(
        self,
        words: Indices,
        inputs: SmoothedInputs,
        text_scorer: TextScorer,
        ridge: Ridge,
        neighbours: Neighbours,
        labels: LabelMatrix,
        groups: Indices,
    ) -> OutOfFoldBlock:
        """Fit the words at the indices ``words`` of ``columns_``. ``labels`` has only their columns."""
        positives, known = _get_label_masks(labels)
        text = self._compute_text_features(self._compute_text_log_odds(inputs, text_scorer, words), text_scorer, words)
        propagation_scores = self._propagate_labels(neighbours, words)

        hardness = propagation_scores + _HARDNESS_TEXT_WEIGHT * expit(text.log_odds) + _MIN_HARDNESS
        hardness = hardness * (known & ~positives)
        gp = fit_gp_classifiers(ridge, _compute_gp_mean(text), text.centred_log_odds, positives, hardness, groups)
        weights = self.landmark_weights_
        weights[:, _GP, words], self.gp_slopes_[words], self.gp_intercepts_[words] = (
            gp.weights,
            gp.slopes,
            gp.intercepts,
        )

        # Ridge regression cannot omit unknown labels, so the classifier imputes them.
        weights[:, _LABEL_RIDGE, words], ridge_scores = ridge.solve(np.where(known, positives, expit(gp.held_out)))
        weights[:, _TEXT_RIDGE, words], expected_text_probabilities = ridge.solve(expit(text.log_odds))

        self.positive_counts_[words], self.known_counts_[words] = positives.sum(axis=0), known.sum(axis=0)
        features = StackingFeatures(
            gp_log_odds=gp.held_out,
            ridge_scores=ridge_scores,
            expected_text_probabilities=expected_text_probabilities,
            propagation_scores=propagation_scores,
            text_log_odds=text.log_odds,
            mean_text_log_odds=text.mean_log_odds,
            text_reliability=self.text_reliability_[words],
            positive_counts=self.positive_counts_[words] - _sum_within_groups(positives, groups),
            known_counts=self.known_counts_[words] - _sum_within_groups(known, groups),
            novelty_penalties=self._compute_novelty_penalties(neighbours),
        )
        return OutOfFoldBlock(self.columns_[words], features, positives, known)

    def _compute_text_log_odds(self, inputs: SmoothedInputs, text_scorer: TextScorer, words: Indices) -> Matrix:
        return text_scorer.compute_raw_log_odds(inputs.text_inputs, self.columns_[words]) - inputs.hubness_penalties

    def _compute_text_features(
        self, log_odds: Matrix, text_scorer: TextScorer, words: Indices | slice
    ) -> _TextFeatures:
        mean_log_odds = text_scorer.mean_log_odds_[self.columns_[words]]
        reliability: Matrix = self.text_reliability_[words]

        def shrink_log_odds(values: Matrix) -> Matrix:
            return _UNRELIABLE_TEXT_LOG_ODDS + reliability * (values - _UNRELIABLE_TEXT_LOG_ODDS)

        return _TextFeatures(shrink_log_odds(log_odds), shrink_log_odds(mean_log_odds), log_odds - mean_log_odds)

    def _compute_novelty_penalties(self, neighbours: Neighbours) -> Matrix:
        """Return one column of penalties, shrunk towards 0 if there are few training photos."""
        photo_count: int = self.label_weights_.shape[0]
        cosine_gaps = self.novelty_cosine_ - neighbours.cosines.max(axis=1, keepdims=True)
        penalties: Matrix = (_NOVELTY_LOG_ODDS_PER_COSINE * cosine_gaps).clip(0, MAX_NOVELTY_PENALTY)
        return penalties * (photo_count / (photo_count + _NOVELTY_SHRINKAGE_PHOTOS))

    def _propagate_labels(self, neighbours: Neighbours, words: Indices | slice) -> Matrix:
        """Return the weighted mean of ``label_weights_`` over the neighbours whose label is known."""
        weights = np.exp(PROPAGATION_GAMMA * (neighbours.cosines - 1)) * (neighbours.cosines > MISSING_COSINE)
        kernel = neighbours.build_weight_matrix(normalize_weights(weights), self.label_weights_.shape[0])
        scores: Matrix = (kernel @ self.label_weights_[:, words]).toarray()
        if self.unknown_labels_.nnz:
            scores /= (1 - (kernel @ self.unknown_labels_[:, words]).toarray()).clip(_MIN_KNOWN_NEIGHBOUR_WEIGHT)
        return scores


def _compute_gp_mean(text: _TextFeatures) -> Matrix:
    return _GP_MEAN_SLOPE * text.log_odds + _GP_MEAN_INTERCEPT


def _get_label_masks(labels: LabelMatrix) -> tuple[Mask, Mask]:
    """Return dense masks of the positive labels and of the known labels."""
    return labels.positives.astype(bool).toarray(), labels.get_known_mask()


def _sum_within_groups(mask: Mask, groups: Indices) -> Matrix:
    """Return, for each row of ``mask``, the sum of the rows in its group."""
    totals: Matrix = (build_membership_matrix(groups) @ mask)[groups]
    return totals
