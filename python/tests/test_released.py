"""Pickles that an earlier release wrote still load. See tests/released/README.md."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone, is_regressor
from sklearn.datasets import load_svmlight_file

from samples import ROOT

DIRECTORY = ROOT / "tests/released/pickles"
X = load_svmlight_file(ROOT / "data/vowel.test")[0][:12].toarray()


def load_pickle(name):
    return pickle.loads((DIRECTORY / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", ["svc", "sparse_svr", "search", "loaded"])
def test_pickle_gives_its_original_values(name):
    model = load_pickle(name)
    values = model.predict(X) if is_regressor(model) else model.decision_function(X)
    assert_allclose(values, np.loadtxt(DIRECTORY / f"{name}.values"), atol=1e-9)
    assert model.support_vectors_.shape[1] == X.shape[1]


@pytest.mark.parametrize(
    ("name", "classes"), [("svc", ["vowel 1", "vowel 2", "vowel 3"]), ("search", [1, 2, 3])]
)
def test_pickle_predicts_its_classes_and_can_be_refitted(name, classes):
    model = load_pickle(name)
    scores = np.loadtxt(DIRECTORY / f"{name}.values")
    assert list(model.predict(X)) == [classes[k] for k in scores.argmax(axis=1)]
    labels = np.arange(len(X)) % 2
    assert list(clone(model).fit(X, labels).classes_) == [0, 1]
