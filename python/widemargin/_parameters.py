"""The values that the estimators' parameters may take, and the library's settings for them."""

from numbers import Integral, Real
from typing import NamedTuple

from sklearn.utils._param_validation import HasMethods, Hidden, Interval, StrOptions

from . import _core
from ._context import DEVICES
from ._model import Kernel

KERNELS = {
    "linear": _core.LINEAR,
    "poly": _core.POLYNOMIAL,
    "rbf": _core.RBF,
    "sigmoid": _core.SIGMOID,
    "precomputed": _core.PRECOMPUTED,
    "cosine": _core.COSINE,
    "normalized_poly": _core.NORMALIZED_POLYNOMIAL,
    "laplacian": _core.LAPLACIAN,
}
GAMMA_RULES = {"scale": _core.GAMMA_SCALE, "auto": _core.GAMMA_DEFAULT}

INT_MAX = 2**31 - 1
SIZE_MAX = 2**63 - 1

# Checked by scikit-learn itself, so that a bad value raises what it raises there.
CONSTRAINTS: dict[str, list[object]] = {
    "kernel": [StrOptions(set(KERNELS)), callable],
    "degree": [Interval(Integral, 0, INT_MAX, closed="both")],
    "gamma": [StrOptions(set(GAMMA_RULES)), Interval(Real, 0, None, closed="left")],
    "coef0": [Interval(Real, None, None, closed="neither")],
    "tol": [Interval(Real, 0, None, closed="neither")],
    "C": [Interval(Real, 0, None, closed="right")],
    "nu": [Interval(Real, 0, 1, closed="right")],
    "epsilon": [Interval(Real, 0, None, closed="left")],
    "shrinking": ["boolean"],
    # "deprecated" is scikit-learn 1.9's default, and so comes with parameters copied from there.
    "probability": ["boolean", Hidden(StrOptions({"deprecated"}))],
    "cache_size": [Interval(Real, 0, None, closed="neither")],
    "class_weight": [StrOptions({"balanced"}), dict, None],
    "verbose": ["verbose"],
    "max_iter": [Interval(Integral, -1, None, closed="left")],
    "decision_function_shape": [StrOptions({"ovr", "ovo"})],
    "break_ties": ["boolean"],
    "random_state": ["random_state"],
    "n_jobs": [
        Interval(Integral, 1, None, closed="left"),
        Interval(Integral, None, -1, closed="right"),
        None,
    ],
    "device": [StrOptions(set(DEVICES))],
    "approximate": ["boolean", Interval(Integral, 1, INT_MAX, closed="both")],
    "warm_start": ["boolean"],
    "max_memory": [Interval(Real, 0, None, closed="neither"), None],
    "comm": [None, HasMethods("py2f")],
    "cv": ["cv_object"],
    "Cs": ["array-like", None],
    "gammas": ["array-like", None],
    "epsilons": ["array-like", None],
}


class Settings(NamedTuple):
    """The part of widemargin.h's wm_settings that the estimators set, in the extension's order."""

    formulation: int
    kernel: Kernel
    gamma_rule: int
    cost: float
    nu: float
    epsilon: float
    tolerance: float
    class_weights: list[tuple[int, float]]
    probability: bool
    shrinking: bool
    approximate: bool
    factor_rank: int
    memory: int
    least_memory: int
    seed: int
    max_steps: int
    warm_start: object
