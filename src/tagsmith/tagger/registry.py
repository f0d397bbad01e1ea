"""The registry of methods: each name's estimator, supported features and tunable settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from tagsmith.errors import TagsmithError
from tagsmith.features.encoders.hub import is_hub_encoder
from tagsmith.models.base.estimator import WordScorer
from tagsmith.models.classifiers.cbsa import SoftAnnotation
from tagsmith.models.classifiers.maximum_entropy import MaximumEntropyModel
from tagsmith.models.classifiers.rvm import RelevanceVectorMachine
from tagsmith.models.cotraining import CoTraining
from tagsmith.models.crf.distances import GoogleDistance
from tagsmith.models.crf.estimator import ConditionalRandomField
from tagsmith.models.fusion.estimator import Fusion
from tagsmith.models.hmm.alip import LinguisticIndexing
from tagsmith.models.propagation.clp import CorrelatedLabelPropagation
from tagsmith.models.propagation.lsa import LatentSemanticAnalysis
from tagsmith.models.relevance.estimators import (
    ContinuousRelevanceModel,
    CrossMediaRelevanceModel,
    MultipleBernoulliRelevanceModel,
)
from tagsmith.models.topic.hierarchical import HierarchicalAspectModel
from tagsmith.models.topic.lda import CorrespondenceLDA, GaussianMultinomialLDA
from tagsmith.models.topic.mixed_plsa import MixedPLSA
from tagsmith.models.topic.mixture import GaussianMultinomialMixture
from tagsmith.models.topic.plsa import AsymmetricPLSA, FusedPLSA
from tagsmith.models.translation.ibm_model1 import Cooccurrence, TranslationModel
from tagsmith.models.translation.symmetric import SymmetricTranslationModel

BLOB_FEATURES = "blobs"  # the visual word counts of an ARFF dataset, which has no images
CRF_SUFFIX = "-crf"
DEFAULT_METHOD = "fusion"

_REGION_FEATURES = "regions", "blocks", "patches"
_BLOCK_FEATURES = "blocks", "regions", "patches"
_TOPIC_FEATURES = *_BLOCK_FEATURES, BLOB_FEATURES
_PROPAGATION_FEATURES = "embedding", *_REGION_FEATURES, BLOB_FEATURES
_CLASSIFIER_FEATURES = *_BLOCK_FEATURES, "embedding", BLOB_FEATURES
_KERNEL_WIDTH_SETTINGS = "gamma", "smoothing", "bandwidth"


@dataclass(frozen=True)
class Method:
    """An entry of the registry.

    Attributes:
        create_scorer: Returns an unfitted estimator.
        summary: The description that ``tagsmith methods`` prints.
        features: The supported feature families. The first is the default.
        tuned_settings: The settings that ``--tune`` selects.
        plotted_settings: The settings that the evaluation report sweeps and plots.
        uses_untagged: Whether the estimator also learns from untagged photos.
        is_scalable: Whether its cost is at most linear in the number of photos.
    """

    create_scorer: Callable[[], WordScorer]
    summary: str
    features: tuple[str, ...] = (*_REGION_FEATURES, BLOB_FEATURES)
    tuned_settings: tuple[str, ...] = ()
    plotted_settings: tuple[str, ...] = ()
    uses_untagged: bool = False
    is_scalable: bool = False

    def wrap_in_crf(self) -> Method:
        """Return the method that refines this method's scores with a conditional random field."""
        return replace(
            self,
            create_scorer=lambda: ConditionalRandomField(self.create_scorer(), GoogleDistance()),
            summary=f"{self.summary}, refined by Tian's CRF over word distances",
            plotted_settings=("distance",),
            is_scalable=False,
        )


METHODS = {
    "fusion": Method(
        Fusion,
        "an ensemble of text matching, classifiers, ridge regression and clp",
        ("embedding",),
        tuned_settings=("prior_strength",),
        uses_untagged=True,
        is_scalable=True,
    ),
    "clp": Method(
        CorrelatedLabelPropagation,
        "correlated label propagation",
        _PROPAGATION_FEATURES,
        tuned_settings=_KERNEL_WIDTH_SETTINGS,
        plotted_settings=("label_kernel",),
    ),
    "knn": Method(
        partial(CorrelatedLabelPropagation, label_kernel="count"),
        "kernel nearest neighbours",
        _PROPAGATION_FEATURES,
        tuned_settings=_KERNEL_WIDTH_SETTINGS,
    ),
    "cooccurrence": Method(Cooccurrence, "co-occurrence counts of words and visual words"),
    "tm": Method(TranslationModel, "the translation model, IBM Model 1", tuned_settings=("iterations",)),
    "rtm": Method(
        partial(TranslationModel, alpha=400.0, power=0.3),
        "tm regularized by a prior for rare words",
        tuned_settings=("alpha",),
        plotted_settings=("alpha",),
    ),
    "rstm": Method(
        SymmetricTranslationModel,
        "forward and backward tm with an agreement penalty",
        tuned_settings=("agreement",),
        plotted_settings=("agreement",),
    ),
    "cmrm": Method(CrossMediaRelevanceModel, "the cross-media relevance model", tuned_settings=("smoothing",)),
    "crm": Method(
        ContinuousRelevanceModel, "the continuous relevance model", _REGION_FEATURES, tuned_settings=("bandwidth",)
    ),
    "mbrm": Method(
        MultipleBernoulliRelevanceModel,
        "the multiple Bernoulli relevance model",
        _BLOCK_FEATURES,
        tuned_settings=("bandwidth",),
    ),
    "mmem": Method(MaximumEntropyModel, "the multi-label maximum entropy model", tuned_settings=("penalty",)),
    "plsa": Method(
        AsymmetricPLSA, "asymmetric PLSA, with topics fitted to the words", _TOPIC_FEATURES, tuned_settings=("topics",)
    ),
    "plsa-fusion": Method(
        FusedPLSA, "fused PLSA models of words and of visual words", _TOPIC_FEATURES, tuned_settings=("topics",)
    ),
    "plsa-mixed": Method(
        MixedPLSA, "one PLSA model of words and visual words", _TOPIC_FEATURES, tuned_settings=("topics",)
    ),
    "lsa": Method(
        LatentSemanticAnalysis,
        "nearest neighbours by latent semantic analysis",
        _TOPIC_FEATURES,
        tuned_settings=("topics",),
    ),
    "hierarchical": Method(
        HierarchicalAspectModel,
        "the hierarchical aspect model, a tree of topics",
        _REGION_FEATURES,
        tuned_settings=("iterations",),
    ),
    "gm-mixture": Method(
        GaussianMultinomialMixture,
        "a Gaussian-multinomial mixture, with one topic per photo",
        _BLOCK_FEATURES,
        tuned_settings=("topics",),
    ),
    "gm-lda": Method(
        GaussianMultinomialLDA,
        "Gaussian-multinomial LDA over regions and words",
        _REGION_FEATURES,
        tuned_settings=("topics",),
    ),
    "corr-lda": Method(
        CorrespondenceLDA,
        "correspondence LDA, which generates each word from a region",
        _REGION_FEATURES,
        tuned_settings=("topics",),
    ),
    "cbsa": Method(
        SoftAnnotation, "an SVM or a Bayes point machine per word", _CLASSIFIER_FEATURES, tuned_settings=("bandwidth",)
    ),
    "cotraining": Method(
        CoTraining,
        "co-training of colour and texture classifiers on untagged photos",
        ("blocks", "regions"),
        tuned_settings=("bandwidth",),
        uses_untagged=True,
    ),
    "alip": Method(
        LinguisticIndexing,
        "a two-dimensional hidden Markov model per concept",
        ("blocks", "patches"),
        tuned_settings=("iterations",),
    ),
    "rvm": Method(
        RelevanceVectorMachine,
        "a relevance vector machine per word",
        _CLASSIFIER_FEATURES,
        tuned_settings=("bandwidth",),
    ),
}
METHODS |= {name + CRF_SUFFIX: METHODS[name].wrap_in_crf() for name in ("plsa", "rvm")}


def get_feature_family(features: str) -> str:
    """Return ``"embedding"`` for a hub encoder, and otherwise ``features`` without the options after its colon."""
    return "embedding" if is_hub_encoder(features) else features.partition(":")[0]


def get_method(name: str) -> Method:
    """Return the method called ``name``, which is a key of ``METHODS`` with at most one ``CRF_SUFFIX``."""
    if name in METHODS:
        return METHODS[name]
    if (base_name := name.removesuffix(CRF_SUFFIX)) in METHODS and not base_name.endswith(CRF_SUFFIX):
        return METHODS[base_name].wrap_in_crf()
    raise TagsmithError(f"there is no method '{name}': choose from {', '.join(METHODS)}, or add {CRF_SUFFIX} to one")
