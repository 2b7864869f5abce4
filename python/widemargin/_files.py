"""Estimators from the tools' model files."""

import os
from pathlib import Path
from typing import Literal

import numpy as np

from . import _core
from ._classifiers import SVC, NuSVC
from ._context import open_context
from ._model import Model
from ._one_class import OneClassSVM
from ._parameters import KERNELS
from ._regressors import SVR, NuSVR

AnySVM = SVC | NuSVC | SVR | NuSVR | OneClassSVM

ESTIMATORS: dict[int, type[AnySVM]] = {
    estimator._formulation: estimator for estimator in (SVC, NuSVC, SVR, NuSVR, OneClassSVM)
}
KERNEL_NAMES = {number: name for name, number in KERNELS.items()}


def load(
    path: str | os.PathLike[str],
    *,
    n_features: int | None = None,
    zero_based: bool | Literal["auto"] = "auto",
    impute: bool = False,
) -> AnySVM:
    """A fitted estimator, from a model of svm_train's, LIBSVM's or PSVM's.

    Two keywords mean what they do in `sklearn.datasets.load_svmlight_file`. "auto" takes the first
    column to be feature 0 if a support vector has that feature, and otherwise to be feature 1.
    A model that was trained on a table or a matrix knows its columns, and needs neither.
    `impute` fills in a table's missing values from the training rows, even if training did not.
    """
    Path(path).stat()  # for Python's own FileNotFoundError
    with open_context() as context:
        model = Model(_core.model_load(context, os.fsencode(path)), is_loaded=True)
    if model.classes < 2:
        raise ValueError(f"{path}: the model has only one class")
    if model.required_columns:
        n_features, zero_based = model.required_columns, False
    first_index, columns = _columns_of(model, zero_based)
    if model.column_names:
        n_features, columns = None, max(columns, len(model.column_names))
    if n_features is not None and n_features < columns:
        raise ValueError(f"`n_features` is {n_features}, and {path} uses {columns} features")
    kernel = model.kernel
    estimator = ESTIMATORS[model.formulation](kernel=KERNEL_NAMES[kernel.type])
    if kernel.has_gamma:
        estimator.set_params(gamma=kernel.gamma, coef0=kernel.coef0)
    if kernel.type in (_core.POLYNOMIAL, _core.NORMALIZED_POLYNOMIAL):
        estimator.set_params(degree=kernel.degree)
    if model.probability_b.size:
        estimator.set_params(probability=True)
    if n_features is not None:
        estimator.n_features_in_ = columns = n_features
    if model.column_names:
        estimator.feature_names_in_ = np.array(model.column_names, dtype=object)
        estimator.n_features_in_ = len(model.column_names)
        estimator._imputes = impute
    estimator._kernel_rows = None
    estimator._describe(model, columns, _is_mostly_zeros(model, columns), first_index)
    return estimator


def _columns_of(model: Model, zero_based: bool | str) -> tuple[int, int]:
    """The first column's index in the file, and the number of columns that the model uses."""
    vectors = model.vectors()
    assert vectors.indices is not None
    if model.kernel.type == _core.PRECOMPUTED:
        return 1, int(vectors.values.max(initial=0))
    has_feature_zero = not vectors.indices.all()
    if has_feature_zero and not zero_based:
        raise ValueError("`zero_based` is False, and the model has a feature 0")
    first_index = 0 if (has_feature_zero if zero_based == "auto" else zero_based) else 1
    return first_index, model.columns + 1 - first_index


def _is_mostly_zeros(model: Model, columns: int) -> bool:
    # Past this, dense support vectors could need far more memory than their file.
    cells_per_entry = 10
    is_precomputed = model.kernel.type == _core.PRECOMPUTED
    return not is_precomputed and model.count * columns > cells_per_entry * model.entries
