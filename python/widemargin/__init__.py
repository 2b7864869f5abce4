"""Kernel support vector machines with the interface of `sklearn.svm`."""

from . import _core
from ._classifiers import SVC, NuSVC
from ._files import load
from ._one_class import OneClassSVM
from ._regressors import SVR, NuSVR
from ._search import SVCCV, SVRCV

__all__ = ["SVC", "SVCCV", "SVR", "SVRCV", "NuSVC", "NuSVR", "OneClassSVM", "load"]
__version__ = _core.VERSION
