"""The fitting time of the classic models and of their peers, and the time and memory of three `evaluate` commands.

python -m benchmarks.classic_speed COREL5K_BLOBS COREL5K
"""

import sys
import warnings
from pathlib import Path
from timeit import repeat

import numpy as np
from nltk.translate import AlignedSent, IBMModel1
from sklearn.decomposition import NMF

from benchmarks.common.dataset import TaggedDataset
from benchmarks.common.tables import print_table
from benchmarks.common.timing import BYTES_PER_MB, measure_module
from tagsmith.evaluation.mulan import read_mulan
from tagsmith.models.representation.codebook import Codebook
from tagsmith.models.solvers.aspect_em import AspectSolver
from tagsmith.models.translation.ibm_model1 import TranslationModel

ROUND_COUNT = 3
ITERATION_COUNT = 30
TOPIC_COUNT = 200
CODEBOOK_SIZE = 1000


def compare_fit_times(name, fit_model, fit_peer):
    """Return a table row with the minimum seconds of each function over ``ROUND_COUNT`` calls, and their ratio."""
    seconds, peer_seconds = (min(repeat(fit, number=1, repeat=ROUND_COUNT)) for fit in (fit_model, fit_peer))
    return name, f"{seconds:.3f}", f"{peer_seconds:.2f}", f"{peer_seconds / seconds:.1f}"


def compare_translation_model(blob_counts, labels):
    photos = zip(labels.toarray(), blob_counts.toarray(), strict=True)
    sentence_pairs = [AlignedSent(*(np.flatnonzero(counts).tolist() for counts in photo)) for photo in photos]
    model = TranslationModel(iterations=ITERATION_COUNT)
    return compare_fit_times(
        "`tm`; NLTK's IBM Model 1",
        lambda: model.fit(blob_counts, labels),
        lambda: IBMModel1(sentence_pairs, ITERATION_COUNT),
    )


def compare_plsa(term_type, counts):
    peer = NMF(TOPIC_COUNT, init="random", solver="mu", beta_loss="kullback-leibler", max_iter=ITERATION_COUNT, tol=0)
    with warnings.catch_warnings(action="ignore"):  # NMF warns when it reaches max_iter
        return compare_fit_times(
            f"`plsa` on {term_type}; KL NMF",
            lambda: AspectSolver(counts).fit(TOPIC_COUNT, ITERATION_COUNT),
            lambda: peer.fit(counts),
        )


def generate_model_rows(blobs, blocks):
    blob_counts, labels = blobs.counts[~blobs.is_test], blobs.labels[~blobs.is_test]
    yield compare_translation_model(blob_counts, labels)
    yield compare_plsa("words", labels.astype(np.float32))
    yield compare_plsa("blocks", Codebook(CODEBOOK_SIZE).fit(blocks).count_visual_words(blocks))


def measure_evaluate_command(directory, *options):
    seconds, peak_bytes = measure_module("tagsmith", "evaluate", directory, *options)
    command_text = " ".join(["evaluate", Path(directory).name, *options])
    return f"`{command_text}`", f"{seconds:.1f}", f"{peak_bytes / BYTES_PER_MB:,.0f}"


def main(blob_directory, photo_directory):
    blobs, dataset = read_mulan(Path(blob_directory)), TaggedDataset.from_directory(photo_directory)
    blocks = dataset.extract_features(dataset.train, "blocks")
    print_table(["job; peer", "tagsmith, s", "peer, s", "times as fast"], generate_model_rows(blobs, blocks))

    dataset.extract_features(dataset.files, "regions")  # so that the timed command reads them from the catalog
    crm_arguments = [photo_directory, "--method", "crm", "--features"]
    commands = [blob_directory], [*crm_arguments, "regions"], [*crm_arguments, "blocks"]
    print_table(["command", "seconds", "peak MB"], (measure_evaluate_command(*arguments) for arguments in commands))


if __name__ == "__main__":
    main(*sys.argv[1:])
