"""A reader for Mulan datasets: ARFF files of visual word counts and labels, and an XML file that lists the labels."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import override

import arff
import numpy as np
from lxml import etree
from scipy import sparse

from tagsmith.errors import TagsmithError, format_error
from tagsmith.evaluation.dataset import Dataset
from tagsmith.keywords.sheets import MAX_TABLE_BYTES, read_text
from tagsmith.models.base.inputs import Indices, Photos
from tagsmith.models.labels import Sparse


@dataclass(frozen=True)
class MulanDataset(Dataset):
    """A dataset without images, whose only features are ``counts``, of shape (photos, visual words)."""

    counts: Sparse

    @override
    def load_features(self, feature_name: str, rows: Indices) -> Photos:
        return self.counts[rows]


def find_files(directory: Path, suffix: str) -> list[Path]:
    """Return the sorted, non-hidden entries of ``directory`` whose suffix, in lower case, equals ``suffix``."""
    return sorted(path for path in directory.iterdir() if path.suffix.lower() == suffix and path.name[0] != ".")


def read_mulan(directory: Path) -> MulanDataset:
    """Return the dataset in ``directory``: a training and a test ARFF file, or one ARFF file to cross-validate."""
    paths = _select_arff_files(directory)
    headers, tables = zip(*map(_read_arff, paths), strict=True)
    attributes = headers[0]
    if attributes != headers[-1]:
        raise TagsmithError(f"{paths[0]} and {paths[-1]} do not have the same attributes")
    is_label = np.isin(attributes, _read_label_names(directory, attributes))
    values = sparse.vstack(tables, "csr")
    counts, labels = values[:, ~is_label], values[:, is_label]
    if is_label.all() or (counts.data < 0).any() or not np.isin(labels.data, [0, 1]).all():
        raise TagsmithError(
            f"the ARFF files in {directory} must contain non-negative counts of visual words, and 0 or 1 for each label"
        )

    files = [
        f"{path.name}:{row + 1}" for path, table in zip(paths, tables, strict=True) for row in range(table.shape[0])
    ]
    rows = np.arange(len(files))
    return MulanDataset(
        name=directory.name,
        files=files,
        words=np.array(attributes)[is_label].tolist(),
        labels=labels.astype(np.int8),
        groups=rows,
        is_test=rows >= tables[0].shape[0] if len(paths) == 2 else None,
        counts=counts,
    )


def _select_arff_files(directory: Path) -> list[Path]:
    """Return the only ARFF file, or the training and the test file. Of a sparse and a dense form, prefer the sparse."""
    paths = find_files(directory, ".arff")
    if len(paths) == 1:
        return paths
    selected = []
    for split_name in ("train", "test"):
        matches = [path for path in paths if re.search(f"(^|[^a-z]){split_name}", path.stem.lower())]
        matches = [path for path in matches if "sparse" in path.stem.lower()] or matches
        if len(matches) != 1:
            raise TagsmithError(
                f"{directory} must contain one ARFF file with '{split_name}' in its name, but has {len(matches)}"
            )
        selected += matches
    return selected


def _read_arff(path: Path) -> tuple[list[str], Sparse]:
    """Return the attribute names, and a matrix of shape (rows, attributes)."""
    lines = [line.strip().replace("\t", " ") for line in read_text(path, MAX_TABLE_BYTES).splitlines()]
    try:
        content = arff.load(lines, return_type=arff.DENSE_GEN)
        rows = [sparse.csr_array(np.array([row], np.float32)) for row in content["data"]]
    except (arff.ArffException, ValueError, LookupError) as error:
        raise TagsmithError(f"cannot read {path}: {format_error(error)}") from error
    if not rows:
        raise TagsmithError(f"{path} has no rows")
    if not all(np.isfinite(row.data).all() for row in rows):
        raise TagsmithError(f"{path} has missing values")
    return [name for name, _ in content["attributes"]], sparse.vstack(rows, "csr")


def _read_label_names(directory: Path, attributes: list[str]) -> list[str]:
    if len(paths := find_files(directory, ".xml")) != 1:
        raise TagsmithError(f"{directory} must contain one XML file that lists the labels, but has {len(paths)}")
    (path,) = paths
    try:
        root = etree.fromstring(path.read_bytes(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise TagsmithError(f"cannot read {path}: {format_error(error)}") from error
    names = [label.get("name", "") for label in root.iter("{*}label")]
    if not names:
        raise TagsmithError(f"{path} lists no labels")
    if missing := set(names) - set(attributes):
        raise TagsmithError(f"{path} lists the label '{min(missing)}', which is not an attribute of the ARFF files")
    return names
