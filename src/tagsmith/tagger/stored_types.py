"""The type and field names that a saved model may hold, and the classes and attributes that they map to.

The string literals are the file format, and never change. To rename a class, change only its row's class. To rename an
attribute, add ``renamed={"stored_name": "attribute_name"}`` to the row of each class that has it, subclasses included.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tagsmith.models.base.neighbours import NeighbourIndex
from tagsmith.models.calibration import ThresholdClassifier
from tagsmith.models.classifiers.cbsa import SoftAnnotation
from tagsmith.models.classifiers.maximum_entropy import MaximumEntropyModel
from tagsmith.models.classifiers.rvm import RelevanceVectorMachine
from tagsmith.models.cotraining import CoTraining
from tagsmith.models.crf.distances import ConstantDistance, GoogleDistance, WordNetDistance
from tagsmith.models.crf.estimator import ConditionalRandomField
from tagsmith.models.crf.flickr import FlickrDistance
from tagsmith.models.fusion.base_learners import BaseLearners
from tagsmith.models.fusion.estimator import Fusion
from tagsmith.models.fusion.smoothing import NeighbourSmoother
from tagsmith.models.fusion.text_match import TextScorer
from tagsmith.models.fusion.training_scores import TrainingScoreLookup
from tagsmith.models.fusion.version1 import FusionV1, RidgeV1
from tagsmith.models.hmm.alip import LinguisticIndexing
from tagsmith.models.propagation.clp import CorrelatedLabelPropagation
from tagsmith.models.propagation.lsa import LatentSemanticAnalysis, LatentSimilarity
from tagsmith.models.propagation.similarity import ContinuousSimilarity, DiscreteSimilarity, EmbeddingSimilarity
from tagsmith.models.relevance.estimators import (
    ContinuousRelevanceModel,
    CrossMediaRelevanceModel,
    MultipleBernoulliRelevanceModel,
)
from tagsmith.models.representation.codebook import Codebook, Standardiser
from tagsmith.models.representation.pooling import RegionPooler
from tagsmith.models.topic.hierarchical import HierarchicalAspectModel
from tagsmith.models.topic.lda import CorrespondenceLDA, GaussianMultinomialLDA
from tagsmith.models.topic.mixed_plsa import MixedPLSA
from tagsmith.models.topic.mixture import GaussianMultinomialMixture
from tagsmith.models.topic.plsa import AsymmetricPLSA, FusedPLSA
from tagsmith.models.translation.ibm_model1 import Cooccurrence, TranslationModel
from tagsmith.models.translation.symmetric import SymmetricTranslationModel


@dataclass(frozen=True)
class StoredType:
    """The stored form of one estimator class.

    Args:
        name: The type name in the file.
        estimator_class: The class that is instantiated on loading, without a call to its constructor.
        fields: The stored names of its constructor parameters and fitted attributes. A file may omit any of them.
        renamed: The attribute name for each entry of ``fields`` whose attribute has a different name.
    """

    name: str
    estimator_class: type
    fields: tuple[str, ...]
    renamed: Mapping[str, str] = field(default_factory=dict)

    @property
    def attributes_by_field(self) -> dict[str, str]:
        return {name: self.renamed.get(name, name) for name in self.fields}

    @property
    def fields_by_attribute(self) -> dict[str, str]:
        return {attribute: name for name, attribute in self.attributes_by_field.items()}


# Renamed attributes that a base class sets.
_VISUAL_WORD_RENAMES = {"is_taught_": "has_examples_"}
_PROPAGATION_RENAMES = {
    "passed_": "label_weights_",
    "slack_": "smoothing_weights_",
    "usual_": "background_",
    "keyworded_": "known_weights_",
}
_KERNEL_CLASSIFIER_RENAMES = {
    "summariser_": "pooler_",
    "offsets_": "intercept_",
    "summaries_": "support_vectors_",
    "weights_": "dual_coef_",
}

# fmt: off
STORED_TYPES = (
    StoredType("AsymmetricPLSA", AsymmetricPLSA,
        ("topics", "iterations", "visual_iterations", "prior_regions", "codebook_size", "word_weight", "n_features_in_",
         "codebook_", "is_taught_", "word_topics_", "visual_topics_"),
        renamed=_VISUAL_WORD_RENAMES),
    StoredType("CoTraining", CoTraining,
        ("rounds", "colour_values", "bandwidth", "cost", "n_features_in_", "border_", "colour_", "texture_"),
        renamed={"border_": "colour_width_", "colour_": "colour_model_", "texture_": "texture_model_"}),
    StoredType("Codebook", Codebook, ("size", "word_weight", "centres_", "axes_", "standardiser_"),
        renamed={"axes_": "projection_"}),
    StoredType("ConditionalRandomField", ConditionalRandomField,
        ("scorer", "distance", "candidates", "prior_variance", "n_features_in_", "weights_", "scorer_", "distance_")),
    StoredType("ConstantDistance", ConstantDistance, ()),
    StoredType("ContinuousRelevanceModel", ContinuousRelevanceModel,
        ("bandwidth", "evidence", "prior_words", "n_features_in_", "similarity_", "passed_", "slack_", "usual_",
         "keyworded_", "exceptions_"),
        renamed=_PROPAGATION_RENAMES),
    StoredType("ContinuousSimilarity", ContinuousSimilarity,
        ("bandwidth", "evidence", "standardiser_", "sizes_", "regions_"),
        renamed={"sizes_": "bag_sizes_", "regions_": "augmented_regions_"}),
    StoredType("Cooccurrence", Cooccurrence,
        ("power", "codebook_size", "word_weight", "n_features_in_", "codebook_", "is_taught_", "table_"),
        renamed=_VISUAL_WORD_RENAMES),
    StoredType("CorrelatedLabelPropagation", CorrelatedLabelPropagation,
        ("similarity", "label_kernel", "decay", "rare_first", "n_features_in_", "similarity_", "order_", "passed_",
         "slack_", "usual_", "keyworded_", "exceptions_"),
        renamed=_PROPAGATION_RENAMES | {"order_": "word_order_"}),
    StoredType("CorrespondenceLDA", CorrespondenceLDA,
        ("topics", "concentration", "sharpness", "prior_regions", "prior_words", "iterations", "n_features_in_",
         "standardiser_", "gaussians_", "word_topics_", "objectives_")),
    StoredType("CrossMediaRelevanceModel", CrossMediaRelevanceModel,
        ("smoothing", "word_smoothing", "evidence", "direct", "codebook_size", "word_weight", "n_features_in_",
         "similarity_", "passed_", "slack_", "usual_", "keyworded_", "exceptions_"),
        renamed=_PROPAGATION_RENAMES),
    StoredType("DiscreteSimilarity", DiscreteSimilarity,
        ("smoothing", "evidence", "codebook_size", "word_weight", "codebook_", "background_", "own_"),
        renamed={"own_": "frequencies_"}),
    StoredType("EmbeddingSimilarity", EmbeddingSimilarity, ("gamma", "centre", "centre_", "photos_"),
        renamed={"photos_": "vectors_"}),
    StoredType("Experts", BaseLearners,
        ("rank", "words_", "trust_", "passed_", "unknown_", "neighbours_", "familiar_", "landmarks_", "weights_",
         "slopes_", "offsets_", "examples_", "answers_"),
        renamed={"words_": "columns_", "trust_": "text_reliability_", "passed_": "label_weights_",
                 "unknown_": "unknown_labels_", "neighbours_": "neighbour_index_", "familiar_": "novelty_cosine_",
                 "weights_": "landmark_weights_", "slopes_": "gp_slopes_", "offsets_": "gp_intercepts_",
                 "examples_": "positive_counts_", "answers_": "known_counts_"}),
    StoredType("FirstFusion", FusionV1,
        ("word_vectors", "prior_strength", "prior", "n_features_in_", "labels_", "taught_", "directions_", "offsets_",
         "centre_", "ridge_", "neighbours_", "examples_", "answers_", "usual_text_", "weights_", "remembered_",
         "known_photos_", "learnable_", "yes_", "corrected_", "corrections_"),  # optional in version 1, never read
        renamed={"taught_": "columns_", "directions_": "text_coef_", "offsets_": "text_intercept_",
                 "neighbours_": "propagation_", "examples_": "positive_counts_", "answers_": "known_counts_",
                 "usual_text_": "mean_text_log_odds_", "weights_": "stacking_weights_",
                 "remembered_": "training_log_odds_"}),
    StoredType("FirstRidge", RidgeV1, ("gamma", "alpha", "photos_", "weights_"),
        renamed={"photos_": "landmarks_"}),
    StoredType("FlickrDistance", FlickrDistance, ("looks", "alphabet", "topics_", "weights_"),
        renamed={"weights_": "topic_weights_"}),
    StoredType("FusedPLSA", FusedPLSA,
        ("topics", "iterations", "visual_iterations", "prior_regions", "codebook_size", "word_weight", "visual_topics",
         "visual_share", "n_features_in_", "codebook_", "is_taught_", "word_topics_", "visual_topics_"),
        renamed=_VISUAL_WORD_RENAMES),
    StoredType("Fusion", Fusion,
        ("word_vectors", "prior_strength", "most_exact", "prior", "n_features_in_", "surroundings_", "text_",
         "examples_", "experts_", "weights_", "completeness_", "rates_", "learnability_", "memory_", "corrected_",
         "corrections_"),
        renamed={"surroundings_": "smoother_", "text_": "text_scorer_", "examples_": "positive_counts_",
                 "experts_": "base_learners_", "weights_": "stacking_weights_", "rates_": "base_rates_",
                 "memory_": "training_scores_", "corrected_": "corrected_columns_",
                 "corrections_": "correction_weights_"}),
    StoredType("GaussianMultinomialLDA", GaussianMultinomialLDA,
        ("topics", "concentration", "sharpness", "prior_regions", "prior_words", "iterations", "n_features_in_",
         "standardiser_", "gaussians_", "word_topics_", "objectives_")),
    StoredType("GaussianMultinomialMixture", GaussianMultinomialMixture,
        ("topics", "evidence", "prior_regions", "prior_words", "iterations", "n_features_in_", "standardiser_",
         "proportions_", "gaussians_", "word_topics_", "objectives_")),
    StoredType("GoogleDistance", GoogleDistance, ("together_", "photo_count_"),
        renamed={"together_": "cooccurrences_"}),
    StoredType("HierarchicalAspectModel", HierarchicalAspectModel,
        ("variant", "levels", "branches", "evidence", "sharpness", "prior_regions", "prior_words", "iterations",
         "n_features_in_", "standardiser_", "leaves_below_", "proportions_", "level_shares_", "gaussians_",
         "word_topics_", "objectives_"),
        renamed={"leaves_below_": "leaf_counts_", "level_shares_": "level_weights_"}),
    StoredType("LatentSemanticAnalysis", LatentSemanticAnalysis,
        ("topics", "gamma", "codebook_size", "word_weight", "n_features_in_", "similarity_", "passed_", "slack_",
         "usual_", "keyworded_", "exceptions_"),
        renamed=_PROPAGATION_RENAMES),
    StoredType("LatentSimilarity", LatentSimilarity,
        ("topics", "gamma", "codebook_size", "word_weight", "codebook_", "rarity_", "axes_", "photos_"),
        renamed={"rarity_": "idf_", "axes_": "projection_", "photos_": "vectors_"}),
    StoredType("LinguisticIndexing", LinguisticIndexing,
        ("concepts", "states", "shortlist", "description_share", "iterations", "n_features_in_", "standardiser_",
         "side_", "frequencies_", "coarse_gaussians_", "fine_gaussians_", "coarse_transitions_", "fine_transitions_"),
        renamed={"side_": "grid_side_"}),
    StoredType("MaximumEntropyModel", MaximumEntropyModel,
        ("exact_words", "penalty", "pair_penalty", "iterations", "codebook_size", "word_weight", "n_features_in_",
         "codebook_", "is_taught_", "rates_", "weights_", "pairs_"),
        renamed=_VISUAL_WORD_RENAMES | {"rates_": "base_rates_", "pairs_": "couplings_"}),
    StoredType("Memory", TrainingScoreLookup, ("digests_", "yes_", "held_out_", "places_"),
        renamed={"digests_": "hashes_", "yes_": "positives_", "places_": "held_out_rows_"}),
    StoredType("MixedPLSA", MixedPLSA,
        ("topics", "word_share", "iterations", "visual_iterations", "codebook_size", "word_weight", "n_features_in_",
         "codebook_", "is_taught_", "visual_topics_", "word_topics_", "objective_"),
        renamed=_VISUAL_WORD_RENAMES),
    StoredType("MultipleBernoulliRelevanceModel", MultipleBernoulliRelevanceModel,
        ("bandwidth", "evidence", "word_smoothing", "n_features_in_", "similarity_", "passed_", "slack_", "usual_",
         "keyworded_", "exceptions_"),
        renamed=_PROPAGATION_RENAMES),
    StoredType("Neighbours", NeighbourIndex, ("approximate", "photos_", "cells_"),
        renamed={"photos_": "vectors_", "cells_": "centroids_"}),
    StoredType("RelevanceVectorMachine", RelevanceVectorMachine,
        ("bandwidth", "iterations", "n_features_in_", "summariser_", "offsets_", "summaries_", "weights_"),
        renamed=_KERNEL_CLASSIFIER_RENAMES),
    StoredType("SoftAnnotation", SoftAnnotation,
        ("machine", "bandwidth", "cost", "n_features_in_", "summariser_", "offsets_", "summaries_", "weights_"),
        renamed=_KERNEL_CLASSIFIER_RENAMES),
    StoredType("Standardiser", Standardiser, ("mean_", "scale_")),
    StoredType("Summariser", RegionPooler, ("standardiser_",)),
    StoredType("Surroundings", NeighbourSmoother, ("photos_", "centre_"),
        renamed={"photos_": "references_"}),
    StoredType("SymmetricTranslationModel", SymmetricTranslationModel,
        ("agreement", "iterations", "power", "codebook_size", "word_weight", "n_features_in_", "codebook_",
         "is_taught_", "table_", "backward_", "objective_"),
        renamed=_VISUAL_WORD_RENAMES | {"backward_": "backward_table_"}),
    StoredType("TextMatch", TextScorer,
        ("directions_", "offsets_", "discounts_", "confidence_", "usual_", "usual_rivalry_"),
        renamed={"directions_": "coef_", "offsets_": "intercept_", "discounts_": "unused_penalties_",
                 "confidence_": "reference_weight_", "usual_": "mean_log_odds_", "usual_rivalry_": "mean_hubness_"}),
    StoredType("TranslationModel", TranslationModel,
        ("alpha", "iterations", "power", "codebook_size", "word_weight", "n_features_in_", "codebook_", "is_taught_",
         "table_", "objective_"),
        renamed=_VISUAL_WORD_RENAMES),
    StoredType("WordChooser", ThresholdClassifier, ("scorer", "scorer_", "curve_", "cutoffs_"),
        renamed={"curve_": "calibration_", "cutoffs_": "thresholds_"}),
    StoredType("WordNetDistance", WordNetDistance, ("ancestry",)),
)
# fmt: on

TYPES_BY_CLASS = {row.estimator_class: row for row in STORED_TYPES}
TYPES_BY_NAME = {row.name: row for row in STORED_TYPES}

# Version 1 uses other names for these two types. Saving such a model again writes their version 2 names.
VERSION_1_TYPES_BY_NAME = TYPES_BY_NAME | {
    "Fusion": replace(TYPES_BY_NAME["FirstFusion"], name="Fusion"),
    "KernelRidge": replace(TYPES_BY_NAME["FirstRidge"], name="KernelRidge"),
}
