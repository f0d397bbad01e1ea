"""One PLSA over both words and visual words. It uses only the positive labels."""

from scipy import sparse

from tagsmith.models.base.inputs import Matrix, normalize_weights
from tagsmith.models.base.parameters import CodebookSize, IterationCount, Proportion, TopicCount, WordWeight
from tagsmith.models.labels import LabelMatrix, Sparse
from tagsmith.models.representation.visual_words import VisualWordScorer
from tagsmith.models.solvers.aspect_em import AspectSolver


class MixedPLSA(VisualWordScorer):
    """A photo is one document d, whose terms are its words and its visual words (Kang 2007, 3.1.4).

    A new photo is folded in from its visual words only, and the word w scores ``P(w | d) ∝ Σ_z P(w | z) P(z | d)``.

    Args:
        word_share: The words' fraction of each document's weight. With raw counts, a hundred blocks would outweigh
            three words.
        visual_iterations: The number of EM iterations for folding in. Early stopping prevents overfitting.
    """

    def __init__(
        self,
        *,
        topics: TopicCount = 400,
        word_share: Proportion = 0.8,
        iterations: IterationCount = 25,
        visual_iterations: IterationCount = 2,
        codebook_size: CodebookSize = 1000,
        word_weight: WordWeight = 0.0,
    ) -> None:
        self.topics = topics
        self.word_share = word_share
        self.iterations = iterations
        self.visual_iterations = visual_iterations
        self.codebook_size = codebook_size
        self.word_weight = word_weight

    def fit_counts(self, counts: Sparse, labels: LabelMatrix) -> None:
        visual_terms = (1 - self.word_share) * normalize_weights(counts)
        word_terms = self.word_share * normalize_weights(labels.positives)
        solver = AspectSolver(sparse.hstack([visual_terms, word_terms]))
        mixtures, topics = solver.fit(self.topics, self.iterations)
        self.visual_topics_, self.word_topics_ = topics[: counts.shape[1]], topics[counts.shape[1] :]
        self.objective_ = solver.compute_log_likelihood(mixtures, topics)

    def score_counts(self, counts: Sparse) -> Matrix:
        mixtures = AspectSolver(counts).fit_mixtures(self.visual_topics_, self.visual_iterations)
        scores: Matrix = normalize_weights(mixtures @ self.word_topics_.T)
        return scores
