"""The words of untagged photos on which the two views of co-training disagree."""

from heapq import nlargest
from itertools import batched

import numpy as np

from tagsmith.library.audit.findings import Finding
from tagsmith.library.catalog.records import Photo
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.decisions.eligibility import WordEligibility
from tagsmith.library.encoding.pipeline import load_features
from tagsmith.library.suggestion.providers import SCORING_BATCH_SIZE
from tagsmith.library.training.job import train_tagger
from tagsmith.library.training.selection import TrainingSelection


def find_disagreements(
    context: LibraryContext,
    snapshot: LibrarySnapshot,
    selection: TrainingSelection,
    untagged: list[Photo],
    top: int | None,
    min_score: float,
) -> list[Finding]:
    """Train ``selection``'s co-training model, and return the largest disagreements on eligible words."""
    untagged = snapshot.filter_in_directory(untagged)
    tagger = train_tagger(context, snapshot, selection, also_encode=untagged).tagger
    photos_by_path, eligibility = snapshot.index_by_path(untagged), WordEligibility(tagger.words, snapshot.muted_words)
    findings: list[Finding] = []
    for paths in batched(sorted(photos_by_path), SCORING_BATCH_SIZE, strict=False):
        photos = [photos_by_path[path] for path in paths]
        table = tagger.model.scorer_.disagreements(load_features(context, photos, selection.config.feature_spec))
        for path, photo, scores in zip(paths, photos, table, strict=True):
            columns = np.flatnonzero((scores >= min_score) & eligibility.get_mask(photo))
            name = snapshot.scope.format_path(path)
            findings += [Finding(name, tagger.words[column], "disputed", float(scores[column])) for column in columns]
        findings = nlargest(top or len(findings), findings, key=lambda finding: finding.score)
    return findings
