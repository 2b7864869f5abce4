"""Usage: python3 tests/checker DATA MODEL [svm_train's flags] [--max-violation LIMIT]

Checks in float64 that a model file, or a PSVM directory, solves the problem that the flags pose.
Prints the dual objective, summed over class pairs, and the worst violation of the optimality
conditions. Fails past the limit, which is -e unless given.
"""

import os
import sys
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # tiles have the threads

import numpy as np

from files import Model, RejectedError, Table, content_lines, read_data, read_model
from flags import Settings, parse_flags
from optimality import Problem

PARAMETER_ROUNDING = 1e-7  # PSVM writes eight decimals


def resolve_gamma(gamma: float | str, data: Table, used: np.ndarray) -> float:
    least, greatest = data.index_range
    if gamma == "default":
        return 1 / max(greatest, 1)
    if gamma == "scale":
        features = greatest + 1 - least
        values, count = data.value[used[data.row]], used.sum() * features
        mean = values.sum() / count
        squares = ((values - mean) ** 2).sum() + (count - len(values)) * mean**2
        return count / (features * squares) if squares else 1
    return float(gamma)


def require_same_problem(model: Model, settings: Settings) -> None:
    if (model.formulation, model.kernel) != (settings.formulation, settings.kernel):
        raise RejectedError(f"it is a {model.formulation} model with the {model.kernel} kernel")
    for name, actual in model.parameters.items():
        wanted = getattr(settings, name)
        if not abs(actual - wanted) <= PARAMETER_ROUNDING * abs(wanted):
            raise RejectedError(f"its {name} is {actual:.10g}, not {wanted:.10g}")


def check(data_path: Path, model_path: Path, settings: Settings) -> None:
    data, model = read_data(data_path, settings.rows), read_model(model_path)
    weights = np.ones(len(data))
    if settings.weights_file:
        weights = np.array(content_lines(Path(settings.weights_file))[: len(data)], dtype=float)
    settings.gamma = resolve_gamma(settings.gamma, data, weights > 0)
    require_same_problem(model, settings)
    verdicts = Problem(data, weights, model, settings).verdicts()
    worst = np.max([verdict.violation for verdict in verdicts])
    print(f"objective {sum(verdict.objective for verdict in verdicts):.12g}")
    print(f"violation {worst:.3g}")
    if not worst <= settings.max_violation:
        raise RejectedError(f"the violation {worst:.3g} is over {settings.max_violation:g}")


def main(arguments: list[str]) -> str | None:
    if len(arguments) < 2:
        return __doc__
    data, model, *flags = arguments
    try:
        check(Path(data), Path(model), parse_flags(flags))
    except (RejectedError, OSError) as reason:
        return f"{model}: {reason}"
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
