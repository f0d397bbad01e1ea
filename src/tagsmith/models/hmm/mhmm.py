"""A two-dimensional hidden Markov model of a grid of blocks, at two resolutions.

The state of a coarse block depends on the states above it and to its left. Each coarse block has four fine blocks, the
siblings. The state of a fine block depends on the siblings above it and to its left, and on its parent's state. Each
state emits the block's features from a Gaussian.

The fine states are summed out exactly. The coarse states have a mean-field posterior, so likelihoods are lower bounds.
Arrays have states on their first axes and photos on their last, which keeps NumPy's inner loops long.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import entr

from tagsmith.models.base.inputs import Indices, Matrix, normalize_weights
from tagsmith.models.solvers.gaussians import (
    compute_moments,
    compute_posterior,
    compute_scaled_likelihoods,
    fit_gaussians,
    flatten_leading_axes,
    get_standard_moments,
)

_BLOCK_PSEUDOCOUNT = 10.0
_TRANSITION_PSEUDOCOUNT = 1.0
_SCORING_SWEEPS = 2
_COLOUR_COUNT = 3
_MIN_EMISSION_RATIO = 1e-7  # keeps a product of four emission likelihoods from being a subnormal number


class Pyramid(NamedTuple):
    """The Gaussian moments of the blocks of a batch of photos."""

    coarse: Matrix  # (rows, columns, photos, moments)
    fine: Matrix  # (4, rows, columns, photos, moments): top left, top right, bottom left, bottom right

    @classmethod
    def from_grids(cls, grids: Matrix) -> Self:
        """Build both resolutions from fine blocks of shape (photos, side, side, features), where the side is even."""
        photo_count, side, _, width = grids.shape
        siblings = grids.reshape(photo_count, side // 2, 2, side // 2, 2, width).transpose(2, 4, 1, 3, 0, 5)
        siblings = siblings.reshape(4, side // 2, side // 2, photo_count, width)
        return cls(compute_moments(siblings.mean(axis=0)), compute_moments(siblings))


class HmmParameters(NamedTuple):
    """The model's parameters, or their sufficient statistics. An extra last neighbour state denotes the boundary."""

    coarse_gaussians: Matrix
    fine_gaussians: Matrix
    coarse_transitions: Matrix  # (above, left, state)
    fine_transitions: Matrix  # (parent, above, left, state)


def fit_hmm(pyramid: Pyramid, state_count: int, iterations: int) -> tuple[HmmParameters, list[float]]:
    """Return the parameters from variational EM, and the lower bound on the log posterior at each iteration."""
    moments = np.tile(_BLOCK_PSEUDOCOUNT * get_standard_moments(pyramid.coarse.shape[-1] // 2), (state_count, 1))
    transitions = np.full((state_count + 1, state_count + 1, state_count), _TRANSITION_PSEUDOCOUNT, np.float32)
    prior = HmmParameters(moments, moments, transitions, np.tile(transitions, (state_count, 1, 1, 1)))
    statistics = HmmParameters(
        _initialise_moments(pyramid.coarse, state_count),
        _initialise_moments(pyramid.fine, state_count),
        np.zeros_like(prior.coarse_transitions),
        np.zeros_like(prior.fine_transitions),
    )
    marginals, lower_bounds = None, []
    for _ in range(iterations):
        hmm = _run_m_step(statistics, prior)
        posterior = _MeanFieldPosterior(hmm, pyramid, marginals, sweep_count=1)
        natural_parameters = *hmm[:2], *map(np.log, hmm[2:])
        log_prior = sum(
            (counts * parameters).sum(dtype=float) for counts, parameters in zip(prior, natural_parameters, strict=True)
        )
        lower_bounds.append(float(posterior.compute_lower_bounds().sum(dtype=float) + log_prior))
        statistics, marginals = posterior.compute_statistics(), posterior.marginals
    return _run_m_step(statistics, prior), lower_bounds


def compute_lower_bounds(hmm: HmmParameters, pyramid: Pyramid) -> Matrix:
    """Return a lower bound on the log-likelihood of each photo."""
    return _MeanFieldPosterior(hmm, pyramid, None, _SCORING_SWEEPS).compute_lower_bounds()


class _MeanFieldPosterior:
    """The posterior of the coarse states.

    Attributes:
        marginals: Of shape (states + 1, rows + 2, columns + 2, photos). The padding above and left of the grid is
            in the boundary state, and the other padding is 0.
    """

    def __init__(self, hmm: HmmParameters, pyramid: Pyramid, marginals: Matrix | None, sweep_count: int) -> None:
        self._pyramid, self._state_count = pyramid, len(hmm.coarse_gaussians)
        self._log_transitions = np.log(hmm.coarse_transitions)
        self._siblings = _SiblingPosterior(hmm, pyramid.fine)
        log_emissions = hmm.coarse_gaussians @ flatten_leading_axes(pyramid.coarse).T + self._siblings.log_likelihoods
        self._log_emissions = log_emissions.reshape(-1, *pyramid.coarse.shape[:-1])
        self.marginals = self._initialise_marginals() if marginals is None else marginals
        # No transition involves two blocks of the same colour, so all blocks of one colour are updated together.
        side = len(pyramid.coarse)
        rows, columns = np.add(np.divmod(np.arange(side * side), side), 1)
        for colour in [*range(_COLOUR_COUNT)] * sweep_count:
            has_colour = (rows - columns) % _COLOUR_COUNT == colour
            self._update_marginals(rows[has_colour], columns[has_colour])

    def compute_lower_bounds(self) -> Matrix:
        marginals = self.marginals[:-1, 1:-1, 1:-1]
        log_transitions = np.tensordot(flatten_leading_axes(self._log_transitions).T, self._compute_contexts(), 1)
        bounds: Matrix = (marginals * (self._log_emissions + log_transitions) + entr(marginals)).sum(axis=(0, 1, 2))
        return bounds

    def compute_statistics(self) -> HmmParameters:
        marginals = self.marginals[:-1, 1:-1, 1:-1].reshape(self._state_count, -1)
        transition_counts = self._compute_contexts().reshape(-1, marginals.shape[1]) @ marginals.T
        fine_marginals, fine_transition_counts = self._siblings.compute_statistics(marginals)
        return HmmParameters(
            marginals @ flatten_leading_axes(self._pyramid.coarse),
            fine_marginals @ flatten_leading_axes(self._pyramid.fine),
            transition_counts.reshape(self._log_transitions.shape),
            fine_transition_counts,
        )

    def _initialise_marginals(self) -> Matrix:
        marginals = np.pad(compute_posterior(self._log_emissions, 0)[0], ((0, 1), (1, 1), (1, 1), (0, 0)))
        marginals[-1, 0] = marginals[-1, :, 0] = 1
        return marginals

    def _compute_contexts(self) -> Matrix:
        """Return the joint distribution of the states above and to the left of each block."""
        return _compute_joint(self.marginals[:, :-2, 1:-1], self.marginals[:, 1:-1, :-2])

    def _update_marginals(self, rows: Indices, columns: Indices) -> None:
        """Update blocks from their three transitions: into the block, the one below, and the one on the right."""

        def get_neighbour(row_offset: int, column_offset: int) -> Matrix:
            return self.marginals[:, rows + row_offset, columns + column_offset]

        log_joint = self._log_emissions[:, rows - 1, columns - 1]
        for log_transitions, joint in (
            (self._log_transitions.transpose(2, 0, 1), _compute_joint(get_neighbour(-1, 0), get_neighbour(0, -1))),
            (self._log_transitions[:-1], _compute_joint(get_neighbour(1, -1), get_neighbour(1, 0)[:-1])),
            (self._log_transitions.swapaxes(0, 1)[:-1], _compute_joint(get_neighbour(-1, 1), get_neighbour(0, 1)[:-1])),
        ):
            log_joint += np.tensordot(log_transitions.reshape(self._state_count, -1), joint, 1)
        self.marginals[:-1, rows, columns] = compute_posterior(log_joint, 0)[0]


class _SiblingPosterior:
    """Exact forward-backward inference for four siblings, ``a b`` above ``c d``, given each state p of their parent.

    The forward message sums out a, and the backward message sums out d. Both have the axes (p, b, c, coarse blocks).
    """

    def __init__(self, hmm: HmmParameters, moments: Matrix) -> None:
        transitions, state_count = hmm.fine_transitions, len(hmm.fine_gaussians)
        log_emissions = (hmm.fine_gaussians @ flatten_leading_axes(moments).T).reshape(state_count, 4, -1)
        emissions, log_scales = compute_scaled_likelihoods(log_emissions, 0)
        self._emissions_a, emissions_b, emissions_c, self._emissions_d = emissions.clip(_MIN_EMISSION_RATIO).swapaxes(
            0, 1
        )
        self._emissions_bc = emissions_b[:, None] * emissions_c
        self._transitions_abc = np.einsum(
            "pa,pab,pac->pbca", transitions[:, -1, -1], transitions[:, -1, :-1], transitions[:, :-1, -1]
        )
        self._transitions_d = transitions[:, :-1, :-1]
        self._forward = np.tensordot(self._transitions_abc, self._emissions_a, 1)
        self._backward = np.tensordot(self._transitions_d, self._emissions_d, 1)
        self._likelihoods = np.einsum("pbcn,pbcn,bcn->pn", self._forward, self._backward, self._emissions_bc)
        self.log_likelihoods = np.log(self._likelihoods) + log_scales.sum(axis=0)

    def compute_statistics(self, parent_marginals: Matrix) -> tuple[Matrix, Matrix]:
        """Return the marginals, of shape (states, fine blocks), and the expected transition counts."""
        weights = (parent_marginals / self._likelihoods)[:, None, None] * self._emissions_bc
        message_to_a, message_to_d = weights * self._backward, weights * self._forward
        counts_abc = self._transitions_abc * (message_to_a @ self._emissions_a.T)
        counts_d = self._transitions_d * (message_to_d @ self._emissions_d.T)
        state_count = len(parent_marginals)
        counts = np.zeros((state_count, state_count + 1, state_count + 1, state_count), np.float32)
        counts[:, -1, -1], counts[:, :-1, :-1] = counts_abc.sum(axis=(1, 2)), counts_d
        counts[:, -1, :-1], counts[:, :-1, -1] = (counts_abc.sum(axis=axis).swapaxes(1, 2) for axis in (2, 1))
        joint_bc = (message_to_a * self._forward).sum(axis=0)
        a = self._emissions_a * (flatten_leading_axes(self._transitions_abc).T @ flatten_leading_axes(message_to_a))
        d = self._emissions_d * (flatten_leading_axes(self._transitions_d).T @ flatten_leading_axes(message_to_d))
        return np.hstack([a, joint_bc.sum(axis=1), joint_bc.sum(axis=0), d]), counts


def _run_m_step(statistics: HmmParameters, prior: HmmParameters) -> HmmParameters:
    totals = [counts + pseudocounts for counts, pseudocounts in zip(statistics, prior, strict=True)]
    return HmmParameters(*map(fit_gaussians, totals[:2]), *map(normalize_weights, totals[2:]))


def _initialise_moments(moments: Matrix, state_count: int) -> Matrix:
    """Return each state's summed moments, from an equal split of the blocks along their first principal component."""
    blocks = flatten_leading_axes(moments)
    features = blocks[:, : blocks.shape[1] // 2]
    centred = features - features.mean(axis=0)
    order = np.argsort(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1], kind="stable")
    return np.array([blocks[rows].sum(axis=0) for rows in np.array_split(order, state_count)])


def _compute_joint(first: Matrix, second: Matrix) -> Matrix:
    """Return the outer product of two marginals over their first axes, flattened into one axis."""
    return (first[:, None] * second).reshape(-1, *first.shape[1:])
