"""The one-class SVM."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OutlierMixin

from . import _core
from ._base import BaseSVM
from ._model import Model
from ._rows import Array, Matrix


@dataclass(kw_only=True, repr=False, eq=False)
class OneClassSVM(OutlierMixin, BaseSVM):  # type: ignore[misc]
    """Outlier detection: `sklearn.svm.OneClassSVM`, with the additions of `SVC`."""

    nu: float = 0.5
    gamma: float | str = "scale"

    _formulation: ClassVar[int] = _core.ONE_CLASS

    def fit(
        self, X: Matrix, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> "OneClassSVM":
        """Finds the boundary of the rows of X. y is ignored."""
        return super().fit(X, None, sample_weight)

    def predict(self, X: Matrix) -> Array:
        """1 for each row inside the boundary, and -1 for each outlier."""
        return self._predictions(X).astype(np.intp)

    def decision_function(self, X: Matrix) -> Array:
        """A value for each row that is positive inside the boundary."""
        return self._decision_values(X).ravel()

    def score_samples(self, X: Matrix) -> Array:
        """decision_function() without its intercept."""
        return np.asarray(self.decision_function(X) + self.offset_)

    def _describe_solution(self, model: Model) -> None:
        super()._describe_solution(model)
        self.offset_ = -self.intercept_
