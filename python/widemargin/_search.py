"""The library's grid search, whose fits share kernel entries and start from one another."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import check_cv
from sklearn.utils._param_validation import StrOptions

from . import _core
from ._base import BaseSVM, Problem
from ._classifiers import BaseSVC
from ._model import Model
from ._parameters import CONSTRAINTS, GAMMA_RULES, INT_MAX
from ._regressors import BaseSVR
from ._rows import Array, Matrix, Rows, contiguous

CLASSIFICATION_METRICS = {
    "accuracy": _core.METRIC_ACCURACY,
    "balanced_accuracy": _core.METRIC_BALANCED_ACCURACY,
    "roc_auc": _core.METRIC_AUC,
    "f1": _core.METRIC_F1,
    "average_precision": _core.METRIC_AVERAGE_PRECISION,
    "matthews_corrcoef": _core.METRIC_MATTHEWS,
}
REGRESSION_METRICS = {
    "neg_mean_squared_error": _core.METRIC_MSE,
    "neg_mean_absolute_error": _core.METRIC_MAE,
    "r2": _core.METRIC_R_SQUARED,
}
AXIS_NAMES = ("Cs", "gammas", "epsilons")
DEFAULT_FOLDS = 5
NEVER_HELD_OUT = -1


def _folds_of(splits: Iterable[tuple[Array, Array]], count: int) -> Array:
    folds = np.full(count, NEVER_HELD_OUT, np.int32)
    for fold, (training, held_out) in enumerate(splits):
        rows = np.arange(count)
        listed = np.sort(np.concatenate([rows[training], rows[held_out]]))
        if not np.array_equal(listed, rows) or (folds[held_out] != NEVER_HELD_OUT).any():
            raise ValueError(
                "`cv` must hold no row out twice, and each split must train on all the rows that "
                "it does not hold out; GridSearchCV takes other splits"
            )
        folds[held_out] = fold
    return folds


@dataclass(kw_only=True, repr=False, eq=False)
class BaseSearch(BaseSVM):
    Cs: ArrayLike | None = None
    gammas: ArrayLike | None = None
    cv: object = DEFAULT_FOLDS
    scoring: str

    _metrics: ClassVar[dict[str, int]]
    _least_rows: ClassVar[int] = 2

    def _training_rows(self, X: Matrix, y: ArrayLike | None) -> tuple[Rows, Array | None]:
        rows, targets = super()._training_rows(X, y)
        cv: Any = DEFAULT_FOLDS if self.cv is None else self.cv
        self._folds: int = 0
        self._row_folds: Array | None = None
        if isinstance(cv, Integral):
            self._folds = min(int(cv), INT_MAX)
        elif self.comm is not None:
            raise ValueError("with `comm`, `cv` must be a number of folds")
        else:
            self._row_folds = _folds_of(check_cv(cv).split(X, targets), rows.rows)
        return rows, targets

    def _check_axis(self, name: str) -> list[float | str] | None:
        given = getattr(self, name, None)
        if given is None:
            return None
        rules = list(GAMMA_RULES) if name == "gammas" else []
        values = np.asarray(given, dtype=object)
        if (
            values.ndim != 1
            or len(values) == 0
            or not all(isinstance(value, Real) or value in rules for value in values)
        ):
            choices = "".join(f' or "{rule}"' for rule in rules)
            raise ValueError(f"`{name}` must be a list of at least one number{choices}")
        return list(values)

    def _resolve_axis(self, name: str, problem: Problem) -> Array | None:
        """Collective. A rule for gamma is applied to all the training rows."""
        values = self._check_axis(name)
        if values is None:
            return None
        context, data, settings = problem
        return contiguous(
            [
                _core.gamma((context, data, settings._replace(gamma_rule=GAMMA_RULES[value])))
                if isinstance(value, str)
                else value
                for value in values
            ]
        )

    def _validate_params(self) -> None:
        super()._validate_params()
        for name in AXIS_NAMES:
            self._check_axis(name)

    def _get_positive_label(self) -> Array | None:
        return None

    def _threads_to_fit(self, rows: Rows) -> int | None:
        """Even on a few rows, a grid has fits enough to share out."""
        return self.n_jobs

    def _solve(self, problem: Problem) -> Model:
        metric = self._metrics[self.scoring]
        costs, gammas, epsilons = (self._resolve_axis(name, problem) for name in AXIS_NAMES)
        positive_label = self._get_positive_label()
        handle, grid = _core.search(
            problem, self._folds, self._row_folds, metric, positive_label, costs, gammas, epsilons
        )
        model = Model(handle)
        self._describe_grid(grid, model)
        return model

    def _describe_grid(self, grid: dict[str, Any], model: Model) -> None:
        points = np.frombuffer(grid["points"]).reshape(-1, _core.PARAMETERS + 2)
        scores, spreads = points[:, _core.PARAMETERS :].T
        if self.scoring.startswith("neg_"):
            scores = -scores
        axes = {"C": points[:, _core.COST]}
        if model.kernel.has_gamma:
            axes["gamma"] = points[:, _core.GAMMA]
        if model.formulation == _core.EPSILON_SVR:
            axes["epsilon"] = points[:, _core.EPSILON]
        losses = np.where(np.isnan(scores), np.inf, -scores)
        self.cv_results_: dict[str, Any] = {
            "params": [dict(zip(axes, map(float, point))) for point in zip(*axes.values())],
            **{f"param_{name}": values for name, values in axes.items()},
            "mean_test_score": scores,
            "std_test_score": spreads,
            "rank_test_score": np.sort(losses).searchsorted(losses).astype(np.int32) + 1,
        }
        self.n_splits_: int = grid["folds"]
        self.best_index_: int = grid["best"]
        self.best_params_: dict[str, float] = self.cv_results_["params"][self.best_index_]
        self.best_score_ = float(scores[self.best_index_])
        self.__dict__.pop("gamma_", None)
        self.__dict__.update({f"{name}_": value for name, value in self.best_params_.items()})
        if failures := np.isnan(scores).sum():
            cause = grid["skipped"].decode(errors="replace")
            message = f"{failures} of the grid's {len(scores)} points have no score: {cause}"
            warnings.warn(message, FitFailedWarning, stacklevel=6)


@dataclass(kw_only=True, repr=False, eq=False)
class SVCCV(BaseSearch, BaseSVC):
    """`SVC`, with C and gamma chosen by stratified cross-validation.

    Parameters
    ----------
    Cs, gammas : array-like, default=None
        The values to try. None takes the ranges of `svm_train --grid`. `gammas` may also hold
        "scale" and "auto".
    cv : int, splitter or list of splits, default=5
        A number of folds, which `random_state` draws, or splits that hold no row out twice.
    scoring : str, default="accuracy"
        The name of a scorer of scikit-learn's.
    pos_label : a class, default=None
        The class that "f1" and "average_precision" score. None takes the class 1 if that is one of
        two, and otherwise the mean over the classes.

    Attributes
    ----------
    C_, gamma_ : float
        The best point, at which the estimator is fitted on all the rows.
    best_params_, best_score_, best_index_, cv_results_, n_splits_
        As in GridSearchCV, but each score is taken over all the held-out rows together.
    """

    scoring: str = "accuracy"
    pos_label: object = None

    # The library scores the label 1 by default, so that must not stand for a class with a name.
    _first_label: ClassVar[int] = 2
    _formulation: ClassVar[int] = _core.C_SVC
    _metrics: ClassVar[dict[str, int]] = CLASSIFICATION_METRICS
    _parameter_constraints: ClassVar[dict[str, list[object]]] = CONSTRAINTS | {
        "scoring": [StrOptions(set(_metrics))],
        "pos_label": [Real, str, "boolean", None],
    }

    def _get_positive_label(self) -> Array | None:
        if self.pos_label is None:
            return None
        classes = self.classes_.tolist()
        if self.pos_label not in classes:
            raise ValueError(f"`pos_label` is {self.pos_label!r}, and the classes are {classes}")
        return contiguous([self._labels[classes.index(self.pos_label)]], np.int32)


@dataclass(kw_only=True, repr=False, eq=False)
class SVRCV(BaseSearch, BaseSVR):
    """`SVR`, with C, gamma and epsilon chosen by cross-validation.

    It is as `SVCCV`, with `epsilons` to try and the best of them in `epsilon_`.
    """

    epsilons: ArrayLike | None = None
    scoring: str = "neg_mean_squared_error"
    random_state: int | np.random.RandomState | None = None

    _formulation: ClassVar[int] = _core.EPSILON_SVR
    _metrics: ClassVar[dict[str, int]] = REGRESSION_METRICS
    _parameter_constraints: ClassVar[dict[str, list[object]]] = CONSTRAINTS | {
        "scoring": [StrOptions(set(_metrics))]
    }
