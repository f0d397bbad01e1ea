"""The pretrained parameters of ``Fusion``. ``scripts/fit_prior.py`` fits them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from tagsmith.models.base.inputs import Matrix

PRIOR_FILE = Path(__file__).parent / "data" / "prior.json"


@dataclass(frozen=True)
class Prior:
    """Pretrained parameters. The field names are the keys of ``PRIOR_FILE``.

    Attributes:
        mean_image_embedding: The mean embedding of the pretraining photos.
        mean_text_embedding: The mean embedding of the built-in words.
        text_weights: The four weights of the text log-odds (see ``text_terms``).
        stacking_weights: θ₀, the prior mean of the stacking weights (see ``stacking``).
        fisher_information: F, the Fisher information matrix of the stacking weights, per positive label.
    """

    mean_image_embedding: Matrix
    mean_text_embedding: Matrix
    text_weights: Matrix
    stacking_weights: Matrix
    fisher_information: Matrix


@cache
def load_default_prior() -> Prior:
    return Prior(**{name: np.array(values) for name, values in json.loads(PRIOR_FILE.read_text()).items()})
