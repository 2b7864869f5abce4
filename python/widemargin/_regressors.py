"""Epsilon-SVR and nu-SVR."""

from dataclasses import dataclass
from typing import ClassVar

from sklearn.base import RegressorMixin

from . import _core
from ._base import BaseSVM
from ._rows import Array, Matrix


class BaseSVR(RegressorMixin, BaseSVM):  # type: ignore[misc]
    def predict(self, X: Matrix) -> Array:
        """Each row's value."""
        return self._predictions(X)


@dataclass(kw_only=True, repr=False, eq=False)
class SVR(BaseSVR):
    """Epsilon-support vector regression: `sklearn.svm.SVR`, with the additions of `SVC`."""

    C: float = 1.0
    gamma: float | str = "scale"
    epsilon: float = 0.1

    _formulation: ClassVar[int] = _core.EPSILON_SVR


@dataclass(kw_only=True, repr=False, eq=False)
class NuSVR(BaseSVR):
    """Nu-support vector regression: `sklearn.svm.NuSVR`, with the additions of `SVC`."""

    C: float = 1.0
    gamma: float | str = "scale"
    nu: float = 0.5

    _formulation: ClassVar[int] = _core.NU_SVR
