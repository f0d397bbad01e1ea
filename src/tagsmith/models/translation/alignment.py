"""The E step of IBM Model 1."""

import numpy as np
from scipy import sparse

from tagsmith.models.base.inputs import Matrix
from tagsmith.models.labels import Sparse


class Alignment:
    """All possible links between each photo's source terms and its target terms.

    A translation ``table`` holds ``p(target | source)``, and has shape (source terms, target terms). The links are
    stored once, as a sparse matrix over the table's flattened entries, so an E step is two matrix-vector products.

    Args:
        sources: Counts of shape (photos, source terms).
        targets: Counts of shape (photos, target terms).
    """

    def __init__(self, sources: Sparse, targets: Sparse) -> None:
        self.shape = sources.shape[1], targets.shape[1]
        entries = sparse.coo_array(targets)
        is_alignable = (sources.sum(axis=1)[entries.row] > 0) & (entries.data > 0)
        links = sources[entries.row[is_alignable]]
        link_targets = np.repeat(entries.col[is_alignable], np.diff(links.indptr))
        table_indices = links.indices.astype(np.intp) * self.shape[1] + link_targets
        self._links = sparse.csr_array(
            (links.data.astype(float), table_indices, links.indptr), (links.shape[0], np.prod(self.shape))
        )
        self._target_counts = entries.data[is_alignable].astype(float)

    def create_uniform_table(self) -> Matrix:
        return np.full(self.shape, 1 / self.shape[1])

    def compute_expected_counts(self, table: Matrix) -> Matrix:
        """Return the expected number of times that each source term generated each target term."""
        counts: Matrix = (self._links.T @ (self._target_counts / (self._links @ table.ravel()))).reshape(self.shape)
        counts *= table
        return counts

    def compute_log_likelihood(self, table: Matrix) -> float:
        return float(self._target_counts @ np.log(self._links @ table.ravel()))
