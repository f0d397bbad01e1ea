"""Step 4 of ``Fusion``: one logistic regression, shared by all words, over the outputs of the base learners.

Each pair of a photo and a word is one sample. It has 10 main effects f_j (see ``compute_main_effects``). Their weights
depend linearly on two moderators: the word's number of examples n, and its text reliability R. The log-odds are

    s = Σ_j f_j (θ_j + θ'_j log(max(n, 1)) / 3 + θ''_j (1 - R)) - novelty penalty · n / (n + 30).

Sharing the 30 weights lets a word with very few examples use what was learned from the other words. The constants that
scale the features are part of the definition of the pretrained weights: changing one requires refitting the prior.
"""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from tagsmith.models.base.inputs import Indices, Matrix
from tagsmith.models.base.metrics import Mask
from tagsmith.models.fusion.completeness import estimate_completeness
from tagsmith.models.fusion.prior import Prior
from tagsmith.models.solvers.logistic import fit_logistic

_MAIN_EFFECT_COUNT = 10
_MODERATOR_COUNT = 3  # including the constant
STACKING_WEIGHT_COUNT = _MODERATOR_COUNT * _MAIN_EFFECT_COUNT

# Feature scaling, to values of order 1.
_LOG_SCALE = 3  # divides logarithms and log-odds
_LOG_PROPAGATION_OFFSET = 2
_LOG_BASE_RATE_OFFSET = 1
_BASE_RATE_PSEUDOCOUNT = 10
_LOG_ODDS_CENTRE = -5
_PROPAGATION_EPSILON = 1e-3
_ARCSINH_INPUT_SCALE = 20
_ARCSINH_OUTPUT_SCALE = 2

_NOVELTY_HALVING_EXAMPLES = 30  # a word with this many examples gets half of the novelty penalty
_L2_PRECISION = 0.5  # added to the diagonal of the prior precision

# Subsampling of the pairs.
_PAIR_SAMPLE_SIZE = 60_000  # for the positives and for the negatives
_HARDNESS_TEXT_WEIGHT = 0.5
_MIN_HARDNESS = 0.0025


@dataclass(frozen=True)
class StackingFeatures:
    """The outputs of the base learners. Each array has shape (photos, words), or broadcasts to it."""

    gp_log_odds: Matrix
    ridge_scores: Matrix
    expected_text_probabilities: Matrix  # the ridge regression of expit(text_log_odds)
    propagation_scores: Matrix
    text_log_odds: Matrix  # shrunk by text_reliability
    mean_text_log_odds: Matrix  # over the library, shrunk by text_reliability
    text_reliability: Matrix
    positive_counts: Matrix  # n: the word's positive labels outside the photo's group
    known_counts: Matrix  # the word's positive and negative labels outside the photo's group
    novelty_penalties: Matrix  # in log-odds, for photos that are far from all training photos

    def adjust_for_completeness(self, completeness: float) -> Self:
        """Return the features expected from complete labels, if only this fraction of the positives is labelled."""
        if completeness == 1:
            return self
        return replace(
            self,
            gp_log_odds=self.gp_log_odds - float(np.log(completeness)),
            ridge_scores=self.ridge_scores / completeness,
            propagation_scores=self.propagation_scores / completeness,
        )

    def compute_log_odds(self, weights: Matrix) -> Matrix:
        """Return s for the concatenated ``weights`` θ, θ' and θ'', without building the design matrix."""
        _, log_counts, unreliability = self._compute_moderators()
        log_odds = self.novelty_penalties * (-self.positive_counts / (self.positive_counts + _NOVELTY_HALVING_EXAMPLES))
        buffer = np.empty_like(log_odds)
        effects = zip(self.compute_main_effects(), weights.reshape(_MODERATOR_COUNT, -1).T.tolist(), strict=True)
        for effect, (base_weight, count_weight, unreliability_weight) in effects:
            weight = base_weight + unreliability_weight * unreliability + count_weight * log_counts
            log_odds += np.multiply(effect, weight, out=buffer)
        return log_odds

    def build_design_matrix(self) -> Matrix:
        """Return each main effect times each moderator, of shape (pairs, 30), for features from ``sample_pairs``."""
        effects = np.column_stack(self.compute_main_effects())
        return np.hstack([effects * moderator[:, None] for moderator in self._compute_moderators()])

    def sample_pairs(self, positives: Mask, known: Mask) -> tuple[Self, Matrix, Matrix]:
        """Return one-dimensional features, targets and inverse-probability weights for a sample of the known labels.

        Negatives with higher scores are sampled more often. A pair whose word has no example outside the photo's group
        is excluded, because the text scorer alone handles words without examples.
        """
        is_usable = known & (self.positive_counts > 0)
        hardness = np.abs(self.ridge_scores) + _HARDNESS_TEXT_WEIGHT * expit(self.text_log_odds) + _MIN_HARDNESS
        hardness = hardness * is_usable
        rates = np.minimum(1, hardness * (_PAIR_SAMPLE_SIZE / np.maximum(hardness.sum(), 1e-9)))
        rates[positives] = min(1, _PAIR_SAMPLE_SIZE / max(int(positives.sum()), 1))
        sampled = np.nonzero(is_usable & (np.random.default_rng(0).random(positives.shape, np.float32) < rates))
        arrays = (np.broadcast_to(getattr(self, field.name), positives.shape) for field in fields(self))
        return type(self)(*(array[sampled] for array in arrays)), positives[sampled] * 1.0, 1 / rates[sampled]

    def compute_main_effects(self) -> list[Matrix]:
        """Return the features f_j, in the order of the weights."""
        text_residuals = expit(self.text_log_odds) - self.expected_text_probabilities
        base_rates = np.maximum(self.positive_counts, 1) / (self.known_counts + _BASE_RATE_PSEUDOCOUNT)
        return [
            np.ones_like(self.text_reliability),
            _scale_log_odds(self.gp_log_odds),
            self.ridge_scores,
            _expand_small_scores(self.ridge_scores),
            text_residuals,
            _expand_small_scores(self.ridge_scores + text_residuals),
            np.log(self.propagation_scores + _PROPAGATION_EPSILON) / _LOG_SCALE + _LOG_PROPAGATION_OFFSET,
            _scale_log_odds(self.text_log_odds),
            _scale_log_odds(self.mean_text_log_odds),
            np.log(base_rates) / _LOG_SCALE + _LOG_BASE_RATE_OFFSET,
        ]

    def _compute_moderators(self) -> list[Matrix]:
        return [np.ones_like(self.text_reliability), _scale_counts(self.positive_counts), 1 - self.text_reliability]


class OutOfFoldBlock(NamedTuple):
    """The out-of-fold features and the labels of all keyworded photos, for some ``columns`` of ``Y``."""

    columns: Indices
    features: StackingFeatures
    positives: Mask
    known: Mask


def fit_stacker(block: OutOfFoldBlock, prior: Prior, prior_strength: float) -> tuple[Matrix, float]:
    """Return the maximum a posteriori stacking weights, and the label completeness under which they were fitted."""
    pairs, targets, sample_weight = block.features.sample_pairs(block.positives, block.known)
    completeness = estimate_completeness(pairs.compute_log_odds(prior.stacking_weights), targets, sample_weight)
    design = pairs.adjust_for_completeness(completeness).build_design_matrix()
    precision = prior_strength * prior.fisher_information + _L2_PRECISION * np.eye(STACKING_WEIGHT_COUNT)
    return fit_logistic(design, targets, sample_weight, prior.stacking_weights, precision, completeness), completeness


def _scale_log_odds(log_odds: Matrix) -> Matrix:
    return (log_odds - _LOG_ODDS_CENTRE) / _LOG_SCALE


def _scale_counts(counts: Matrix) -> Matrix:
    return np.log(np.maximum(counts, 1)) / _LOG_SCALE


def _expand_small_scores(scores: Matrix) -> Matrix:
    """Return a signed logarithmic transform, which resolves the small ridge scores that rare words have."""
    return np.arcsinh(_ARCSINH_INPUT_SCALE * scores) / _ARCSINH_OUTPUT_SCALE
