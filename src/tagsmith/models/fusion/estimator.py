"""The ``Fusion`` estimator, which runs the steps that the other modules of this package implement."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from scipy.special import expit, logit

from tagsmith.models.base.estimator import TrainingData, WordScorer
from tagsmith.models.base.grouping import assign_bursts
from tagsmith.models.base.holdout import HeldOutScores, build_membership_matrix
from tagsmith.models.base.inputs import Indices, Matrix, Photos, as_vectors, generate_slices, hash_rows, normalize_rows
from tagsmith.models.base.parallel import map_slices
from tagsmith.models.base.parameters import Interval, Weight
from tagsmith.models.calibration import MIN_THRESHOLD
from tagsmith.models.fusion.base_learners import PROPAGATION_GAMMA, BaseLearners, SmoothedInputs
from tagsmith.models.fusion.learnability import compute_rank_evidence, estimate_learnability, shrink_to_base_rates
from tagsmith.models.fusion.online_update import OnlineCorrection, apply_correction, get_directions
from tagsmith.models.fusion.prior import Prior, load_default_prior
from tagsmith.models.fusion.separability import SEPARATION_LEVELS
from tagsmith.models.fusion.smoothing import NeighbourSmoother
from tagsmith.models.fusion.stacking import OutOfFoldBlock, StackingFeatures, fit_stacker
from tagsmith.models.fusion.text_match import TextScorer
from tagsmith.models.fusion.text_terms import compute_text_coefficients
from tagsmith.models.fusion.training_scores import TrainingScoreLookup
from tagsmith.models.labels import Sparse

TEXT_SMOOTHING = 0.35
IMAGE_SMOOTHING = 0.2

_LANDMARK_COUNT = 2048
_KNOWN_POSITIVE_LOG_ODDS = 20.0
_BASE_RATE_PRIOR_NEGATIVES = 5
_MIN_LEARNABILITY = 0.5
_UNLEARNABLE_THRESHOLD = 0.9
_MIN_THRESHOLD_TO_BASE_RATE_RATIO = 1.6
_MAX_BASE_RATE_THRESHOLD = 0.5


class Fusion(WordScorer):
    """A stacked ensemble of a zero-shot text scorer and three supervised learners. Its scores are log-odds.

    For a photo with the unit embedding x and a word w, the steps are these. Their modules are in brackets.

    1. Smoothing [``smoothing``]. With d the vector from x to a weighted mean of its nearest photos, tagged or not, and
       c the mean photo, the text scorer receives ``x + 0.35 d`` and the base learners ``z = unit(x + 0.2 d - c)``.
    2. Text log-odds [``text_terms``, ``text_match``]. ``t = u_w · (x + 0.35 d) + b_w - hubness penalty``, where u_w and
       b_w are fixed functions of the word's text embedding. A word with no example skips steps 3 to 6: it scores t,
       minus a bounded penalty for being unused.
    3. Base learners [``base_learners``], fitted on the keyworded photos, with each burst of near-duplicates averaged:
       a Gaussian-process classifier whose prior mean is linear in t; kernel ridge regression with the kernel
       ``exp(2 (z · z' - 1))``; and label propagation from 64 neighbours with the weights ``exp(15 (z · z' - 1))``.
       Each yields out-of-fold (leave-one-group-out) scores for its training photos without refitting.
    4. Stacking [``stacking``]. One logistic regression, shared by all words, is fitted on the out-of-fold scores:
       ``s = θ · φ - novelty penalty``, where φ has 30 features. Its prior [``prior``] is
       ``θ ~ N(θ₀, (prior_strength · F + I / 2)⁻¹)``, with a pretrained θ₀ and F, so it needs no minimum of data.
    5. Label completeness [``completeness``]. If users enter only a fraction q of the words that apply, step 4 is fitted
       with ``P(keyword) = q · expit(s)``, so that s is the log-odds that the word applies.
    6. Learnability [``learnability``]. With L_w the probability that image content predicts the word at all, and r_w
       its base rate, ``m = logit(L_w expit(s) + (1 - L_w) r_w)``.
    7. Online correction [``online_update``]. A word's confirmed and rejected labels fit a Bayesian logistic regression
       of its own, whose prior mean is m. The result is ``v_w · x + a_w m + e_w``.

    A training photo is recognised by the hash of its embedding [``training_scores``]. Its positive labels get a
    probability of 1. If it is keyworded, m for its other words is the out-of-fold value.

    Args:
        word_vectors: One SigLIP 2 text embedding per column of ``Y``. With None, only the labels are used.
        prior_strength: The weight of the prior on θ, as an equivalent number of keywords.
        most_exact: The maximum number of keyworded photos for exact solvers. Above it, step 3 uses a low-rank kernel
            approximation and an approximate neighbour index.
        prior: The pretrained parameters, or None for the packaged ones.

    Attributes:
        positive_counts_: The number of keyworded examples of each word. A burst counts once.
        stacking_weights_: θ.
        completeness_: q.
        learnability_: L.
        base_rates_: r.
        corrected_columns_: The words that have confirmed or rejected labels.
        correction_weights_: ``[*v_w, a_w, e_w]`` for each of ``corrected_columns_``.
    """

    def __init__(
        self,
        *,
        word_vectors: Matrix | None = None,
        prior_strength: Weight = 50.0,
        most_exact: Annotated[int, Interval(0, 20_000)] = 8000,
        prior: Prior | None = None,
    ) -> None:
        self.word_vectors = word_vectors
        self.prior_strength = prior_strength
        self.most_exact = most_exact
        self.prior = prior

    @property
    def needs_examples(self) -> bool:
        return False

    def predict_proba(self, X: Any) -> Matrix:
        """Return probabilities of shape (photos, words)."""
        probabilities: Matrix = expit(self.decision_function(X).astype(np.float64))
        return probabilities

    def fit_training_data(self, training_data: TrainingData) -> None:
        self.fit_and_predict_held_out(training_data)

    def fit_and_predict_held_out(self, training_data: TrainingData) -> HeldOutScores:
        vectors, labels = as_vectors(training_data.photos), training_data.labels
        word_count, width, prior = labels.positives.shape[1], vectors.shape[1], self._get_prior()
        prior_centre = prior.mean_image_embedding if len(prior.mean_image_embedding) == width else 0.0
        untagged = as_vectors(training_data.untagged).reshape(-1, width)
        self.smoother_ = NeighbourSmoother().fit(np.vstack([vectors, untagged]), prior_centre)
        self.text_scorer_ = TextScorer().fit(self.word_vectors, word_count, self.smoother_.references_, prior)

        rows = np.flatnonzero(labels.is_keyworded)
        log_odds = self._fit_keywords(training_data if len(rows) == len(vectors) else training_data.select_rows(rows))
        self.training_scores_ = TrainingScoreLookup().fit(hash_rows(vectors), labels.positives, rows, log_odds)
        self._fit_corrections(vectors, labels.decisions)
        return HeldOutScores(rows, log_odds)

    def score_batch(self, photos: Photos) -> Matrix:
        vectors = as_vectors(photos)
        log_odds = self.predict_base_log_odds(vectors)
        columns, weights = self.corrected_columns_, self.correction_weights_
        projections = normalize_rows(vectors) @ get_directions(weights).T
        log_odds[:, columns] = apply_correction(log_odds[:, columns], projections, weights)
        log_odds[self.training_scores_.find_positives(hash_rows(vectors))] = _KNOWN_POSITIVE_LOG_ODDS
        return log_odds

    def score_in_chunks(self, photos: Photos) -> Matrix:
        return np.concatenate(list(map_slices(lambda rows: self.score_batch(photos[rows]), photos.shape[0])))

    def predict_base_log_odds(self, vectors: Matrix) -> Matrix:
        """Return m, the log-odds before online correction. A keyworded training photo gets its out-of-fold values."""
        log_odds, is_unseen = self.training_scores_.get_held_out_scores(hash_rows(vectors))
        if is_unseen.any():
            unseen_log_odds, features = self.compute_stacking_features(vectors[is_unseen])
            if features:
                columns = self.base_learners_.columns_
                stacked = features.adjust_for_completeness(self.completeness_).compute_log_odds(self.stacking_weights_)
                unseen_log_odds[:, columns] = self._apply_learnability(stacked, columns)
            log_odds[is_unseen] = unseen_log_odds
        return log_odds

    def compute_stacking_features(self, vectors: Matrix) -> tuple[Matrix, StackingFeatures | None]:
        """Run steps 1 to 3 on unseen photos.

        Returns:
            The text log-odds of all words, and the features of ``base_learners_.columns_``, or None if that is empty.
        """
        inputs, columns = self._smooth_embeddings(vectors), self.base_learners_.columns_
        text_log_odds = self.text_scorer_.compute_log_odds(inputs.text_inputs, inputs.hubness_penalties)
        if not len(columns):
            return text_log_odds, None
        return text_log_odds, self.base_learners_.compute_features(inputs, self.text_scorer_, text_log_odds[:, columns])

    def create_correction(self, column: int | None) -> OnlineCorrection:
        """Return an unfitted correction for a column of ``Y``, or for a new word if ``column`` is None."""
        return OnlineCorrection(self.smoother_.centre_, 0 if column is None else float(self.positive_counts_[column]))

    def get_text_weights(self, vector: Matrix) -> Matrix:
        """Return ``[*u_w, b_w]``, the coefficients of the text log-odds, for a new word's text embedding."""
        return np.append(*compute_text_coefficients(normalize_rows(vector[None]), self._get_prior()))

    def get_unlearnable_columns(self) -> Indices:
        return np.flatnonzero(self.learnability_ < _MIN_LEARNABILITY)

    def adjust_thresholds(self, thresholds: Matrix) -> Matrix:
        """Return the thresholds, adjusted for unused, frequent and unlearnable words.

        An unused word's threshold decreases by the same penalty as its log-odds, so it is suggested as often. A
        lower bound that is proportional to the base rate keeps a word from being predicted only because it is frequent.
        """
        scaled_rates = _MIN_THRESHOLD_TO_BASE_RATE_RATIO * self.base_rates_ / self.completeness_
        lower_bounds = scaled_rates.clip(MIN_THRESHOLD, _MAX_BASE_RATE_THRESHOLD)
        adjusted: Matrix = expit(logit(thresholds) - self.text_scorer_.unused_penalties_).clip(lower_bounds)
        adjusted[self.get_unlearnable_columns()] = _UNLEARNABLE_THRESHOLD
        return adjusted

    def compute_support(self, photo: Photos, training_data: TrainingData) -> Sparse:
        """Weight each training photo by the label propagation kernel."""
        references, query = (
            self.smoother_.centre_vectors(normalize_rows(as_vectors(photos)))
            for photos in (training_data.photos, photo)
        )
        return training_data.labels.positives * np.exp(PROPAGATION_GAMMA * (references @ query.T - 1))

    def _get_prior(self) -> Prior:
        return self.prior or load_default_prior()

    def _smooth_embeddings(self, vectors: Matrix) -> SmoothedInputs:
        """Run step 1."""
        vectors = normalize_rows(vectors)
        shifts = self.smoother_.compute_shifts(vectors)
        text_inputs = vectors + TEXT_SMOOTHING * shifts
        centred = self.smoother_.centre_vectors(vectors + IMAGE_SMOOTHING * shifts)
        return SmoothedInputs(centred, text_inputs, self.text_scorer_.compute_hubness_penalties(text_inputs))

    def _fit_keywords(self, training_data: TrainingData) -> Matrix:
        """Fit steps 2 to 6 on keyworded photos, with one sample per burst. Return each photo's out-of-fold m."""
        vectors = normalize_rows(as_vectors(training_data.photos))
        bursts = assign_bursts(training_data, vectors)
        first_rows = np.unique(bursts, return_index=True)[1]
        inputs = self._smooth_embeddings(build_membership_matrix(bursts) @ vectors)
        labels, groups = training_data.labels.select_rows(first_rows), training_data.groups[first_rows]
        del vectors

        self.positive_counts_ = labels.positives.sum(axis=0)
        log_odds = self._fit_text_penalties(inputs)
        self.base_learners_ = BaseLearners(_LANDMARK_COUNT if len(first_rows) > self.most_exact else None)
        blocks = self.base_learners_.fit_blocks(inputs, self.text_scorer_, labels, groups)
        rank_evidence = self._fit_stacking(blocks, log_odds, groups)
        self._fit_learnability(rank_evidence, log_odds)
        return log_odds if len(first_rows) == len(bursts) else log_odds[bursts]

    def _fit_text_penalties(self, inputs: SmoothedInputs) -> Matrix:
        """Fit the penalties of the unused words, and return the text log-odds of ``inputs`` as float16."""
        shape = len(inputs.centred), len(self.positive_counts_)
        log_odds, expected_counts = np.empty(shape, np.float16), np.zeros(shape[1])
        for rows in generate_slices(len(log_odds)):
            batch = self.text_scorer_.compute_log_odds(inputs.text_inputs[rows], inputs.hubness_penalties[rows])
            log_odds[rows] = batch
            expected_counts += expit(batch).sum(axis=0)
        self.text_scorer_.fit_unused_penalties(self.positive_counts_ == 0, expected_counts)
        log_odds -= self.text_scorer_.unused_penalties_
        return log_odds

    def _fit_stacking(self, blocks: Iterator[OutOfFoldBlock], log_odds: Matrix, groups: Indices) -> Matrix:
        """Fit steps 4 and 5 on the first block, and write the out-of-fold s of all blocks into ``log_odds``.

        Returns:
            Each word's rank evidence for step 6, computed here because only one block is in memory at a time.
        """
        prior, word_count = self._get_prior(), log_odds.shape[1]
        self.stacking_weights_, self.completeness_ = prior.stacking_weights, 1.0
        self.base_rates_ = np.zeros(word_count, np.float32)
        rank_evidence = np.zeros((word_count, len(SEPARATION_LEVELS)))
        for block_index, block in enumerate(blocks):
            if block_index == 0:
                self.stacking_weights_, self.completeness_ = fit_stacker(block, prior, self.prior_strength)
            columns, features, positives, known = block
            stacked = features.adjust_for_completeness(self.completeness_).compute_log_odds(self.stacking_weights_)
            log_odds[:, columns] = np.where(features.positive_counts > 0, stacked, features.text_log_odds)
            rank_evidence[columns] = compute_rank_evidence(block, groups)
            self.base_rates_[columns] = positives.sum(axis=0) / (known.sum(axis=0) + _BASE_RATE_PRIOR_NEGATIVES)
        return rank_evidence

    def _fit_learnability(self, rank_evidence: Matrix, log_odds: Matrix) -> None:
        """Fit step 6, and apply it to the out-of-fold ``log_odds`` in place."""
        columns = self.base_learners_.columns_
        self.learnability_ = np.ones(log_odds.shape[1], np.float32)
        self.learnability_[columns] = estimate_learnability(rank_evidence[columns], len(log_odds))
        for rows in generate_slices(len(log_odds)):
            log_odds[rows, columns] = self._apply_learnability(log_odds[rows, columns].astype(np.float32), columns)

    def _apply_learnability(self, log_odds: Matrix, columns: Indices) -> Matrix:
        return shrink_to_base_rates(log_odds, self.learnability_[columns], self.base_rates_[columns])

    def _fit_corrections(self, vectors: Matrix, decisions: Sparse) -> None:
        """Fit step 7 for each word that has a nonzero entry in ``decisions``."""
        decided_rows = np.flatnonzero(abs(decisions).sum(axis=1))
        decisions, vectors = decisions[decided_rows], vectors[decided_rows]
        base_log_odds = np.concatenate(
            [
                self.predict_base_log_odds(vectors[rows])[decisions[rows].tocoo().coords]
                for rows in generate_slices(len(decided_rows))
            ]
        )
        entries = decisions.tocoo()
        self.corrected_columns_ = np.unique(entries.col)
        self.correction_weights_ = np.empty((len(self.corrected_columns_), vectors.shape[1] + 2), np.float32)
        for index, column in enumerate(self.corrected_columns_.tolist()):
            in_column = entries.col == column
            unit_vectors, targets = normalize_rows(vectors[entries.row[in_column]]), entries.data[in_column] > 0
            correction = self.create_correction(column).fit(unit_vectors, base_log_odds[in_column], targets)
            self.correction_weights_[index] = correction.weights
