import numpy as np

from tagsmith.evaluation.dataset import FOLD_COUNT
from tagsmith.evaluation.mulan import read_mulan
from tests.evaluation.conftest import TRAIN_COUNT


def test_folds_test_each_photo_once_and_do_not_split_groups(mulan_directory):
    (mulan_directory / "toy-test.arff").unlink()
    dataset = read_mulan(mulan_directory)
    dataset.groups[:] //= 4
    splits = dataset.create_splits(None, seed=0)
    assert len(splits) == FOLD_COUNT
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(TRAIN_COUNT))
    for split in splits:
        assert len(split.train) + len(split.test) == TRAIN_COUNT
        assert set(dataset.groups[split.train]).isdisjoint(dataset.groups[split.test])
