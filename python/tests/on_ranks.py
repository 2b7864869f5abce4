"""Run under mpirun on three ranks, by test_ranks.py."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from samples import classes
from widemargin import SVC, SVCCV, SVR, OneClassSVM

world = MPI.COMM_WORLD
X, y = classes(rows=200)
X, y = X[np.argsort(y)], np.sort(y)
names = np.array(["c", "bb", "aaa"])[y]
weights = np.arange(len(y)) % 4 / 2
# The first rank has only one class, and the second has no rows.
own = [slice(30), slice(0), slice(30, None)][world.rank]

for estimator, targets in [
    (SVC(class_weight="balanced"), names),
    (SVR(), y),
    (OneClassSVM(), y),
    (SVCCV(Cs=[0.01, 10], gammas=[0.1]), y),
]:
    wanted = clone(estimator.set_params(tol=1e-8)).fit(X, targets, weights)
    model = clone(estimator.set_params(comm=world.Dup())).fit(X[own], targets[own], weights[own])
    assert (model.timings_ and model.timings_["ranks"]) == (3 if world.rank == 0 else None)
    model = pickle.loads(pickle.dumps(model))
    assert model.comm is None and model.shape_fit_ == X.shape
    assert_array_equal(model.support_, wanted.support_)
    assert_allclose(model.dual_coef_, wanted.dual_coef_, atol=1e-4)
    assert_allclose(model.intercept_, wanted.intercept_, atol=1e-5)

mixed = scipy.sparse.csr_array(X[own]) if world.rank else X[own]
model = SVC(comm=world, warm_start=True).fit(mixed, names[own]).fit(mixed, names[own])
assert_array_equal(model.predict(X), SVC().fit(X, names).predict(X))

half = world.Split(world.rank == 0)
assert SVC(comm=half).fit(X, y).shape_fit_[0] == half.size * len(X)

# A fault on the last rank alone reaches them all.
faulty = world.rank == 2
for parameters, rows, labels, message in [
    ({}, X + (np.nan if faulty else 0), y, "NaN"),
    ({}, X, y[faulty:], "inconsistent numbers"),
    ({}, X[:, faulty:], y, "same columns"),
    ({}, X, names if faulty else y, "same kind"),
    ({"C": 1 - faulty}, X, y, "'C' parameter"),
    ({"C": 1 + faulty}, X, y, "`C` is 1 on rank 0, but 2 on rank 2"),
    ({"gamma": "auto" if faulty else "scale"}, X, y, "`gamma` is 'scale' on rank 0"),
    ({}, pd.DataFrame(X, columns=list("bacdef" if faulty else "abcdef")), y, "feature_names_in_"),
    ({"class_weight": {7: 1} if faulty else None}, X, y, "class_weight"),
    ({"n_jobs": 0 if faulty else 1}, X, y, "n_jobs"),
]:
    with pytest.raises(ValueError, match=message):
        SVC(comm=world, **parameters).fit(rows, labels)
with pytest.raises(TypeError, match="intracommunicator"):
    SVC(comm=MPI.COMM_NULL).fit(X, y)
with pytest.raises(TypeError, match="pickled"):
    pickle.dumps(SVC(comm=world))

if sum(world.allgather(1)) == 3 and world.rank == 0:
    print("every rank finished")
