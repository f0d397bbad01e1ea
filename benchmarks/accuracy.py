"""The end-to-end mAP of `tag` and of one-word searches, trained on a data set's training split.

python -m benchmarks.accuracy DATA...
"""

import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common.dataset import TaggedDataset, write_tag_table
from benchmarks.common.tables import print_table
from tagsmith import Library


def measure_dataset(dataset):
    with TemporaryDirectory() as temporary_directory:
        library = Library(dataset.directory, tags=write_tag_table(Path(temporary_directory, "tags.csv"), dataset.train))
        suggestions = library.suggest(all=True, top=len(dataset.words))
        tag_scores = {suggestion.file: dict(suggestion.tags) for suggestion in suggestions}
        search_scores = defaultdict(dict)
        for word in dataset.words:
            for match in library.search(word, min_score=0):
                search_scores[match.file][word] = match.score
    score_matrices = map(dataset.build_test_score_matrix, (tag_scores, search_scores))
    return dataset.name, *(f"{dataset.compute_test_metrics(scores)['map']:.4f}" for scores in score_matrices)


def main(*directories):
    rows = (measure_dataset(TaggedDataset.from_directory(directory)) for directory in directories)
    print_table(["data", "mAP of `tag`", "mAP of `search`"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
