"""C-SVC and nu-SVC."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import assert_all_finite, compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import _ovr_decision_function, check_classification_targets

from . import _core
from ._base import BaseSVM, Targets, without_overflow
from ._class_order import ClassOrder
from ._model import Model
from ._parameters import INT_MAX
from ._ranks import Ranks
from ._rows import NUMERIC_KINDS, Array, Matrix, contiguous


def _has_probabilities(classifier: "BaseSVC") -> bool:
    if not classifier._wants_probabilities():
        raise AttributeError("predict_proba is not available when probability=False")
    return True


def _are_file_labels(classes: Array) -> bool:
    """Whether LIBSVM's file can hold these sorted classes as they are."""
    return (
        classes.dtype.kind in NUMERIC_KINDS
        and -INT_MAX <= int(classes[0]) <= int(classes[-1]) <= INT_MAX
    )


def _classes_in_file(model: Model) -> Array:
    """Numbers, unless the file gives the classes names that are not their labels."""
    labels = model.labels.astype(np.intp)
    for name, label in zip(model.class_names, labels):
        if not re.fullmatch(r"[-+]?\d+(\.0*)?", name) or float(name) != label:
            return np.array(model.class_names)
    return labels


@dataclass(kw_only=True, repr=False, eq=False)
class BaseSVC(ClassifierMixin, BaseSVM):  # type: ignore[misc]
    probability: bool = False
    class_weight: dict[Any, float] | str | None = None
    decision_function_shape: str = "ovr"
    break_ties: bool = False
    random_state: int | np.random.RandomState | None = None

    _first_label: ClassVar[int] = 0  # for classes that are not whole numbers

    def predict(self, X: Matrix) -> Array:
        """Each row's class, by the votes of the pairs of classes."""
        if self.break_ties:
            if self.decision_function_shape == "ovo":
                raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
            if len(getattr(self, "classes_", ())) > 2:
                return np.asarray(self.classes_.take(self.decision_function(X).argmax(axis=1)))
        labels = self._predictions(X)
        return np.asarray(self._classes_by_label.take(self._labels.searchsorted(labels)))

    def decision_function(self, X: Matrix) -> Array:
        """With two classes, a value for each row that is positive for `classes_[1]`.

        With more, a column for each class, or with decision_function_shape="ovo" for each pair.
        """
        values = self._decision_values(X)
        if self._model.is_loaded:
            values = values[:, self._order.pairs]
        values *= self._order.value_signs
        if len(self.classes_) == 2:
            return values.ravel()
        if self.decision_function_shape == "ovo":
            return values
        return np.asarray(_ovr_decision_function(values < 0, -values, len(self.classes_)))

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Matrix) -> Array:
        """Each row's probability of each of `classes_`. Needs probability=True."""
        rows = self._query_rows(X)
        if not self._model.probability_b.size:
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False"
            )
        probabilities = np.empty((rows.rows, self._model.classes))
        self._model.predict(rows, self.n_jobs, self.device, probabilities=probabilities)
        if self._model.is_loaded:
            probabilities = probabilities[:, self._order.classes]
        return without_overflow(probabilities)

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Matrix) -> Array:
        """The logarithms of predict_proba()."""
        return np.asarray(np.log(self.predict_proba(X)))

    def _wants_probabilities(self) -> bool:
        return bool(self.probability) and not isinstance(self.probability, str)

    def _checked_targets(self, y: Array) -> Array:
        if y.dtype.kind not in "iub" and len(y) > 0:
            assert_all_finite(y, input_name="y")
            check_classification_targets(y)
        return y

    def _targets(self, y: Array | None, weights: Array | None, ranks: Ranks) -> Targets:
        """Collective. A class with no weight is left out, as its rows are."""
        assert y is not None
        with ranks.failing_together():
            own_classes, own_places = np.unique(y, return_inverse=True)
        own_sizes = np.bincount(own_places)
        own_weights = np.bincount(own_places, weights, len(own_classes))
        tallies = [t for t in ranks.gather((own_classes, own_sizes, own_weights)) if len(t[0])]
        if len({tally[0].dtype.kind in NUMERIC_KINDS for tally in tallies}) > 1:
            raise ValueError("every rank of `comm` must give the same kind of label in y")
        listed, sizes, totals = map(np.concatenate, zip(*tallies))
        classes, places = np.unique(listed, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("The number of classes has to be greater than one; got 1 class")
        with ranks.failing_together():
            factors = self._class_factors(classes, np.bincount(places, sizes))
        is_weighed = self._formulation == _core.C_SVC and self.class_weight is not None
        kept = np.bincount(places, totals) != 0
        if is_weighed:
            kept &= factors != 0
        if kept.sum() < 2:
            raise ValueError(
                "Invalid input - all samples with positive weights belong to the same class"
                + (", so the specified nu is infeasible." if hasattr(self, "nu") else ".")
            )
        self.classes_: Array = classes[kept]
        self.class_weight_ = factors[kept]
        indices = np.cumsum(kept) - 1
        labels = contiguous(classes if _are_file_labels(classes) else self._first_label + indices)
        self._labels = labels[kept]
        row_places = classes.searchsorted(own_classes)[own_places]
        if not kept.all():
            weights = kept[row_places] * (1.0 if weights is None else weights)
        class_weights = zip(map(int, labels[kept]), factors[kept].tolist()) if is_weighed else ()
        return Targets(labels[row_places], weights, list(class_weights))

    def _class_factors(self, classes: Array, sizes: Array) -> Array:
        if self.class_weight is None:
            return np.ones(len(classes))
        if self.class_weight == "balanced":
            return np.asarray(sizes.sum() / (len(classes) * sizes))
        return np.asarray(compute_class_weight(self.class_weight, classes=classes, y=classes))

    def _describe_solution(self, model: Model) -> None:
        classes = _classes_in_file(model) if model.is_loaded else self.classes_
        self._order = order = ClassOrder(model, classes)
        by_label = np.argsort(model.labels)
        self._labels, self._classes_by_label = contiguous(model.labels[by_label]), classes[by_label]
        self.classes_ = classes[order.classes]
        self.n_support_ = model.class_sizes[order.classes].astype(np.int32)
        self.dual_coef_ = order.dual_coefficients(model.coefficients)
        self.intercept_ = -model.rho[order.pairs] * order.value_signs
        self.probA_, self.probB_ = np.empty(0), np.empty(0)
        if model.probability_b.size:
            self.probA_ = model.probability_a[order.pairs]
            self.probB_ = model.probability_b[order.pairs] * order.pair_signs
        if not model.is_loaded:
            self.support_ = model.vector_rows
            self.n_iter_ = np.minimum(model.iterations, INT_MAX).astype(np.int32)

    def _in_vector_order(self, vectors: Matrix) -> Matrix:
        return vectors[self._order.vectors()] if self._model.is_loaded else vectors

    def _in_pair_order(self, weights: Matrix) -> Matrix:
        ordered = weights[self._order.pairs]
        ordered.data *= np.repeat(self._order.value_signs, np.diff(ordered.indptr))
        return ordered

    def _get_class_names(self) -> tuple[str, ...]:
        return () if _are_file_labels(self.classes_) else tuple(map(str, self.classes_))


@dataclass(kw_only=True, repr=False, eq=False)
class SVC(BaseSVC):
    """C-support vector classification, with the parameters and attributes of `sklearn.svm.SVC`.

    These parameters are added, here and in the other estimators.

    Parameters
    ----------
    n_jobs : int, default=None
        The number of threads. None and -1 take every core that the process may use.
    device : {"auto", "cpu", "cuda"}, default="auto"
        Where the kernel is computed.
    approximate : bool or int, default=False
        Solves on a low-rank factor of the kernel. An int is the factor's number of columns.
    warm_start : bool, default=False
        Starts from the last fit's solution.
    max_memory : float, default=None
        A limit on working memory, in megabytes, in place of the default.
    comm : mpi4py communicator, default=None
        Trains one model on the rows of all its ranks.

    Attributes
    ----------
    timings_ : dict
        Where the fit's time went, in the form of svm_train's timing file.
    """

    C: float = 1.0
    gamma: float | str = "scale"

    _formulation: ClassVar[int] = _core.C_SVC


@dataclass(kw_only=True, repr=False, eq=False)
class NuSVC(BaseSVC):
    """Nu-support vector classification: `sklearn.svm.NuSVC`, with the additions of `SVC`."""

    nu: float = 0.5
    gamma: float | str = "scale"

    _formulation: ClassVar[int] = _core.NU_SVC
