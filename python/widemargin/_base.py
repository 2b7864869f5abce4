"""What all the estimators share: checking the input, training, and the fitted attributes."""

import json
import math
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar, TypeVar

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._context import open_context
from ._model import LEAST_WORK_FOR_THREADS, Kernel, Model
from ._parameters import CONSTRAINTS, GAMMA_RULES, INT_MAX, KERNELS, SIZE_MAX, Settings
from ._progress import ProgressBar
from ._ranks import Ranks
from ._rows import (
    NUMERIC_KINDS,
    REAL_TYPES,
    Array,
    Matrix,
    Rows,
    contiguous,
    rows_of,
    sparse_result,
)
from ._table import Table, table_of

Estimator = TypeVar("Estimator", bound="BaseSVM")
Problem = tuple[object, object, Settings]  # with the context and the data

FILE_FORMATS = {"auto": _core.LIBSVM_FILE, "libsvm": _core.LIBSVM_FILE, "psvm": _core.PSVM_FOLDER}
CACHED_ATTRIBUTES = ("support_vectors_", "_coef")
# These may differ between the ranks of `comm`. Rank 0's `random_state` counts.
PER_RANK_PARAMETERS = {
    "cache_size",
    "comm",
    "device",
    "max_memory",
    "n_jobs",
    "random_state",
    "verbose",
}
MEGABYTE = 1 << 20
WORK_PER_KERNEL_ENTRY = 32  # besides its features: the exponential, and the solver's use of it


@dataclass
class Targets:
    labels: Array | None
    weights: Array | None
    class_weights: list[tuple[int, float]] = field(default_factory=list)


# Each estimator is a dataclass, whose __init__ only stores its keywords, as scikit-learn asks.
# Where a message below has scikit-learn's words, that is because programs match them.
@dataclass(kw_only=True, repr=False, eq=False)
class BaseSVM(BaseEstimator):  # type: ignore[misc]
    kernel: str | Callable[[Matrix, Matrix], Matrix] = "rbf"
    degree: int = 3
    coef0: float = 0.0
    tol: float = 1e-3
    shrinking: bool = True
    cache_size: float = 200
    verbose: bool | int = False
    max_iter: int = -1
    n_jobs: int | None = None
    device: str = "auto"
    approximate: bool | int = False
    warm_start: bool = False
    max_memory: float | None = None
    comm: object = None

    _formulation: ClassVar[int]
    _least_rows: ClassVar[int] = 1
    _parameter_constraints: ClassVar[dict[str, list[object]]] = CONSTRAINTS

    def fit(
        self: Estimator, X: Matrix, y: ArrayLike | None, sample_weight: ArrayLike | None = None
    ) -> Estimator:
        """Trains on the rows of X, or with `comm` on those of every rank.

        `sample_weight` multiplies each row's C, and a row whose weight is not positive is left out.
        If the fit fails or is interrupted, the estimator stays as it was.
        """
        before = self.__dict__.copy()
        try:
            self._fit(X, y, sample_weight)
        except BaseException:
            self.__dict__.clear()
            self.__dict__.update(before)
            raise
        return self

    def save(self, path: str | os.PathLike[str], format: str = "auto") -> None:
        """Writes the model for svm_predict and `load`.

        "auto" keeps `feature_names_in_`, if the estimator has them, in a file that LIBSVM does not
        read. Otherwise it is "libsvm", which writes LIBSVM's file. "psvm" writes PSVM's directory.
        """
        check_is_fitted(self)
        if format not in FILE_FORMATS:
            raise ValueError(f"`format` is {format!r}, and must be one of {list(FILE_FORMATS)}")
        model = self._model
        if not model.is_loaded:
            keeps_names = format == "auto" and model.kernel.type != _core.PRECOMPUTED
            column_names = getattr(self, "feature_names_in_", ()) if keeps_names else ()
            model = model.with_names(self._get_class_names(), tuple(map(str, column_names)))
        _core.model_save(model.handle, os.fsencode(path), FILE_FORMATS[format])

    # ---- Training ----

    def _fit(self, X: Matrix, y: ArrayLike | None, sample_weight: ArrayLike | None) -> None:
        ranks = Ranks(self.comm) if hasattr(self.comm, "py2f") else Ranks()
        with ranks.failing_together():
            self._validate_params()
            rows, y = self._training_rows(X, y)
            weights = _weights_of(sample_weight, rows.rows)
        if self.comm is not None:
            self._require_same_problem(ranks)
        if not any(ranks.gather(rows.rows > 0 if weights is None else weights.any())):
            raise ValueError("Invalid input - all samples have zero or negative weights.")
        total = sum(ranks.gather(rows.rows))
        targets = self._targets(y, weights, ranks)
        settings = self._settings(targets, ranks)
        bar = (
            ProgressBar(type(self).__name__, self.tol) if self.verbose and ranks.is_first else None
        )
        try:
            model = self._train(rows, targets, settings, ranks, bar)
        except BaseException:
            if bar:
                bar.abandon()
            raise
        if bar:
            bar.finish(_summary_of(model))
        self.shape_fit_: tuple[int, ...] = (total, rows.columns)
        if callable(self.kernel):
            self.shape_fit_ = getattr(X, "shape", (total,))
        self._describe(model, rows.columns, rows.is_sparse)
        if self.fit_status_:
            warnings.warn(
                f"Solver terminated early (max_iter={self.max_iter}).  Consider pre-processing "
                "your data with StandardScaler or MinMaxScaler.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _require_same_problem(self, ranks: Ranks) -> None:
        """Collective. A rank without rows need not have the columns' names."""
        parameters = {
            f"`{name}`": value.tolist() if hasattr(value, "tolist") else value
            for name, value in self.get_params().items()
            if name not in PER_RANK_PARAMETERS
        }
        ranks.require_same({"the estimator": type(self).__name__} | parameters)
        names = getattr(self, "feature_names_in_", None)
        all_names = ranks.gather(None if names is None else names.tolist())
        first_names = next(filter(None, all_names), None)
        ranks.require_same(
            {"`feature_names_in_`": first_names if names is None else names.tolist()}
        )

    def _training_rows(self, X: Matrix, y: ArrayLike | None) -> tuple[Rows, Array | None]:
        if y is None and self._formulation != _core.ONE_CLASS:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        for name in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        if callable(self.kernel):
            if self.comm is not None:
                raise ValueError("a callable `kernel` needs all the rows, and so no `comm`")
            self._kernel_rows = X
            rows = self._call_kernel(X)
        else:
            self._kernel_rows = None
            is_precomputed = self.kernel == "precomputed"
            if is_precomputed and scipy.sparse.issparse(X):
                raise TypeError("Sparse precomputed kernels are not supported.")
            if _is_plain(X) and X.shape[0] >= self._least_rows and not is_precomputed:
                self.n_features_in_ = X.shape[1]
            else:
                X = self._checked(X, reset=True)
            rows = rows_of(X, is_precomputed)
        if y is None:
            return rows, None
        is_column = type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in NUMERIC_KINDS
        column = self._checked_targets(np.asarray(y) if is_column else column_or_1d(y, warn=True))
        if len(column) != rows.rows:
            check_consistent_length(range(rows.rows), column)
        return rows, column

    def _checked_targets(self, y: Array) -> Array:
        return contiguous(y)

    def _targets(self, y: Array | None, weights: Array | None, ranks: Ranks) -> Targets:
        """Collective."""
        return Targets(y, weights)

    def _settings(self, targets: Targets, ranks: Ranks) -> Settings:
        """Collective. The library ignores the settings that a formulation does not have."""
        kernel = _core.PRECOMPUTED if callable(self.kernel) else KERNELS[self.kernel]
        gamma = getattr(self, "gamma", "auto")
        has_rule = isinstance(gamma, str)
        has_columns = self.approximate and not isinstance(self.approximate, bool | np.bool_)
        settings = Settings(
            formulation=self._formulation,
            kernel=Kernel(kernel, self.degree, 0.0 if has_rule else float(gamma), self.coef0),
            gamma_rule=GAMMA_RULES[gamma] if has_rule else _core.GAMMA_GIVEN,
            cost=getattr(self, "C", 1.0),
            nu=getattr(self, "nu", 0.5),
            epsilon=getattr(self, "epsilon", 0.0),
            tolerance=self.tol,
            class_weights=targets.class_weights,
            probability=self._wants_probabilities(),
            shrinking=self.shrinking,
            approximate=bool(self.approximate),
            factor_rank=self.approximate if has_columns else _core.AUTOMATIC,
            memory=0 if self.max_memory is None else _bytes_in(self.max_memory),
            least_memory=_bytes_in(self.cache_size),
            seed=ranks.gather(_seed_of(getattr(self, "random_state", None)))[0],
            max_steps=0 if self.max_iter < 0 else min(max(self.max_iter, 1), SIZE_MAX),
            warm_start=None,
        )
        last: Model | None = getattr(self, "_model", None) if self.warm_start else None
        if last and last.kernel.type != kernel:
            last = None
        return settings._replace(warm_start=last.handle) if last else settings

    def _wants_probabilities(self) -> bool:
        return False

    def _train(
        self,
        rows: Rows,
        targets: Targets,
        settings: Settings,
        ranks: Ranks,
        bar: ProgressBar | None,
    ) -> Model:
        """Collective."""
        omits_rows = any(ranks.gather(targets.weights is not None and not targets.weights.all()))
        with open_context(self._threads_to_fit(rows), self.device, ranks, bar) as context:
            if (
                omits_rows
                and settings.kernel.has_gamma
                and settings.gamma_rule == _core.GAMMA_SCALE
            ):
                settings = _with_gamma_of_all_rows(context, rows, settings)
            data = _core.data_create(context, rows, targets.labels, targets.weights)
            with ranks.failing_together():
                model = self._solve((context, data, settings))
            report = _core.timings(context)
        self.timings_: dict[str, Any] | None = json.loads(report) if report else None
        return model

    def _threads_to_fit(self, rows: Rows) -> int | None:
        work = rows.rows * (rows.values.size + WORK_PER_KERNEL_ENTRY * rows.rows)
        is_small = work < LEAST_WORK_FOR_THREADS and self.comm is None
        return 1 if is_small and self.n_jobs is None else self.n_jobs

    def _solve(self, problem: Problem) -> Model:
        """Collective."""
        return Model(_core.train(problem))

    # ---- Fitted attributes ----

    def _describe(self, model: Model, columns: int, is_sparse: bool, first_index: int = 1) -> None:
        """Sets the fitted attributes. `first_index` is the model's index for the first column."""
        for name in CACHED_ATTRIBUTES:
            self.__dict__.pop(name, None)
        self._model = model
        self._columns, self._sparse, self._first_index = columns, is_sparse, first_index
        self._gamma = model.kernel.gamma
        self.fit_status_ = int(bool(model.warnings & _core.STOPPED_EARLY))
        self._describe_solution(model)
        if is_sparse:
            self.dual_coef_: Matrix = sparse_result(self.dual_coef_)

    def _describe_solution(self, model: Model) -> None:
        self.dual_coef_ = model.coefficients.T.copy()
        self.intercept_ = -model.rho
        self.n_support_ = np.array([model.count], np.int32)
        if not model.is_loaded:
            self.support_ = model.vector_rows
            self.n_iter_: int | Array = model.iterations[0]

    def _in_vector_order(self, vectors: Matrix) -> Matrix:
        return vectors

    def _in_pair_order(self, weights: Matrix) -> Matrix:
        return weights

    def _as_input_was(self, matrix: Matrix) -> Matrix:
        return sparse_result(matrix) if self._sparse else matrix.toarray()

    @cached_property
    def support_vectors_(self) -> Matrix:
        """Copied from the model when it is first asked for."""
        check_is_fitted(self)
        if self._model.kernel.type == _core.PRECOMPUTED:
            return np.empty((0, 0))
        vectors = self._model.vector_matrix(self._columns, self._first_index)
        return self._as_input_was(self._in_vector_order(vectors))

    @property
    def coef_(self) -> Matrix:
        """The linear kernel's weights, with a row for each pair of classes. Read-only."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        check_is_fitted(self)
        if not self._has_coef():
            raise AttributeError("coef_ is not available: the last fit had another kernel")
        if "_coef" not in vars(self):
            weights = self._model.linear_weights(self._columns, self._first_index)
            self._coef: Matrix = self._as_input_was(self._in_pair_order(weights))
            (self._coef.data if self._sparse else self._coef).flags.writeable = False
        return self._coef

    def _has_coef(self) -> bool:
        return self.kernel == "linear" and self._model.kernel.type == _core.LINEAR

    def _get_class_names(self) -> tuple[str, ...]:
        """Empty unless a model file needs names to hold the classes."""
        return ()

    # ---- Prediction ----

    def _checked(self, X: Matrix, reset: bool = False) -> Matrix:
        """The library itself refuses values that are not finite, as it reads them."""
        return validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=REAL_TYPES,
            ensure_all_finite=self.kernel == "precomputed",  # before its shape is checked
            ensure_min_samples=0 if self.comm is not None else self._least_rows if reset else 1,
        )

    def _plain_matrix(self, X: Matrix) -> Matrix | None:
        """X's numbers, if they need none of scikit-learn's checks."""
        names = getattr(self, "feature_names_in_", None)
        if names is not None:
            is_same_frame = hasattr(X, "iloc") and list(getattr(X, "columns", ())) == list(names)
            X = X.to_numpy() if is_same_frame and len(X) == 1 else None
        elif type(X) is list and len(X) == 1:
            X = np.asarray(X)
        return X if _is_plain(X) and X.shape[1] == self._columns else None

    def _call_kernel(self, X: Matrix) -> Rows:
        assert callable(self.kernel)
        values = self.kernel(X, self._kernel_rows)
        if scipy.sparse.issparse(values):
            values = values.toarray()
        if isinstance(values, np.matrix):
            values = np.asarray(values)
        values = check_array(values, dtype=REAL_TYPES, input_name="kernel")
        shape = _length(X), _length(self._kernel_rows)
        if values.shape != shape:
            raise ValueError(f"`kernel` returned an array of shape {values.shape}, not {shape}")
        return rows_of(values, precomputed=True)

    def _query_rows(self, X: Matrix) -> Rows | Table:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        if callable(self.kernel) and self._kernel_rows is not None:
            return self._call_kernel(X)
        if self._model.column_names:
            return table_of(X, self._model.column_names, self._model.is_text_column, self._imputes)
        matrix = self._plain_matrix(X)
        if matrix is None:
            matrix = self._checked(X)
        if self._model.is_loaded:
            return self._rows_for_loaded_model(matrix)
        if not self._sparse and not isinstance(matrix, np.ndarray):
            name = type(self).__name__
            raise ValueError(f"cannot use sparse input in {name!r} trained on dense data")
        return rows_of(matrix)

    def _rows_for_loaded_model(self, matrix: Matrix) -> Rows:
        """A file gives only the last feature in use, and a sparse matrix may end before that.

        Dense support vectors show the width, except for features too rare to occur in any of them.
        """
        if isinstance(matrix, np.ndarray):
            is_dense = self._model.entries == self._model.count * self._columns > 0
            has_extra_values = is_dense and (
                matrix[:, self._columns :].any(axis=1).sum() > 1 + len(matrix) // 10
            )
            if matrix.shape[1] < self._columns or has_extra_values:
                raise ValueError(f"X has {matrix.shape[1]} features, and the model {self._columns}")
        if self._first_index == 1:
            return rows_of(matrix)
        return rows_of(scipy.sparse.csr_array(matrix))._replace(one_based=True)

    def _predictions(self, X: Matrix) -> Array:
        rows = self._query_rows(X)
        predictions = np.empty(rows.rows)
        self._model.predict(rows, self.n_jobs, self.device, predictions)
        return without_overflow(predictions)

    def _decision_values(self, X: Matrix) -> Array:
        rows = self._query_rows(X)
        values = np.empty((rows.rows, len(self._model.rho)))
        self._model.predict(rows, self.n_jobs, self.device, decision_values=values)
        return without_overflow(values)

    # ---- scikit-learn's protocols ----

    def __dir__(self) -> list[str]:
        """As in BaseEstimator, only the attributes that exist, but without computing any."""
        is_listed = self.__sklearn_is_fitted__() and "_is_displayed" not in vars(self)
        computed = {"support_vectors_": is_listed, "coef_": is_listed and self._has_coef()}
        return [
            name
            for name in object.__dir__(self)
            if (computed[name] if name in computed else hasattr(self, name))
        ]

    def _get_fitted_attr_html(self, doc_link: str = "") -> object:
        """A notebook's display reads every listed attribute, so it gets a view that lists only
        those that need no computing."""
        view = object.__new__(type(self))
        view.__dict__.update(vars(self), _is_displayed=True)
        return BaseEstimator._get_fitted_attr_html(view, doc_link)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

    def __sklearn_clone__(self: Estimator) -> Estimator:
        """A communicator cannot be copied, so the clone shares it."""
        if self.comm is None:
            return super().__sklearn_clone__()  # type: ignore[no-any-return]
        local = object.__new__(type(self))
        local.__dict__.update(vars(self), comm=None)
        clone = local.__sklearn_clone__()
        clone.comm = self.comm
        return clone

    def __getstate__(self) -> dict[str, Any]:
        if self.comm is not None and not self.__sklearn_is_fitted__():
            raise TypeError("an estimator with `comm` can be pickled only once it is fitted")
        state = super().__getstate__()
        return {name: state[name] for name in state if name not in CACHED_ATTRIBUTES} | {
            "comm": None
        }


def without_overflow(results: Array) -> Array:
    finite = np.isfinite(results)
    if not finite.all():
        row = np.argwhere(~finite)[0][0]
        raise ValueError(f"row {row}: the kernel overflows; scale the rows as in training")
    return results


def _is_plain(X: Matrix) -> bool:
    """Whether scikit-learn's checks would pass X. They take longer than a small job itself."""
    return (
        type(X) in (np.ndarray, scipy.sparse.csr_matrix, scipy.sparse.csr_array)
        and X.dtype.kind in NUMERIC_KINDS
        and X.ndim == 2
        and 0 not in X.shape
    )


def _bytes_in(megabytes: float) -> int:
    return math.ceil(min(float(megabytes) * MEGABYTE, SIZE_MAX // 2))


def _length(rows: Matrix) -> int:
    return int(rows.shape[0]) if hasattr(rows, "shape") else len(rows)


def _weights_of(sample_weight: ArrayLike | None, count: int) -> Array | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != (count,):
        raise ValueError(f"`sample_weight` has the shape {weights.shape}, and X has {count} rows")
    return np.maximum(weights, 0)


def _seed_of(random_state: Any) -> int:  # noqa: ANN401
    if random_state is None or isinstance(random_state, Integral):
        return int(random_state or 0)
    return int(random_state.randint(INT_MAX))


def _with_gamma_of_all_rows(context: object, rows: Rows, settings: Settings) -> Settings:
    """Collective. scikit-learn's "scale" counts rows of weight 0, and the library's does not."""
    unlabelled = settings._replace(
        formulation=_core.ONE_CLASS, class_weights=[], probability=False, warm_start=None
    )
    gamma = _core.gamma((context, _core.data_create(context, rows, None, None), unlabelled))
    return settings._replace(
        kernel=settings.kernel._replace(gamma=gamma), gamma_rule=_core.GAMMA_GIVEN
    )


def _summary_of(model: Model) -> str:
    summary = f"{model.count} support vectors"
    if model.warnings & _core.BADLY_SCALED:
        summary += "; the kernel is nearly the identity, so scale the features or lower gamma"
    return summary
