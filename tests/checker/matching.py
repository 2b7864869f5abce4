"""Which training rows the support vectors are. Equal rows cannot be told apart in a model, so each
distinct point gets a number, and a point's coefficients are shared out among its rows."""

import numpy as np

from files import Model, RejectedError, Table
from kernels import serials

# How models write feature values: in full, as LIBSVM does, or as PSVM does.
VALUE_FORMATS = [None, "%.8g", "%.8f"]


def row_keys(table: Table, value_format: str | None) -> list[bytes]:
    value = table.value
    if value_format:
        distinct, place = np.unique(value, return_inverse=True)
        value = np.array([float(value_format % x) for x in distinct])[place]
    kept = value != 0
    entries = np.column_stack([table.index[kept], value[kept]])
    bounds = np.searchsorted(table.row[kept], np.arange(len(table) + 1))
    return [entries[first:end].tobytes() for first, end in zip(bounds, bounds[1:])]


def number_points(data: Table, model: Model) -> tuple[np.ndarray, np.ndarray]:
    """The point of each row, and of each support vector."""
    if model.kernel == "precomputed":
        return serials(data), serials(model.vectors)
    vector_keys = row_keys(model.vectors, None)
    for value_format in VALUE_FORMATS:
        points: dict[bytes, int] = {}
        of_rows = [points.setdefault(key, len(points)) for key in row_keys(data, value_format)]
        if all(key in points for key in vector_keys):
            return np.array(of_rows), np.array([points[key] for key in vector_keys], dtype=int)
    raise RejectedError("a support vector is not a training row")


def share_out(
    totals: np.ndarray, point: np.ndarray, bound: np.ndarray, preference: np.ndarray
) -> np.ndarray:
    """Gives each point's total to its rows, filling the most preferred to its bound first.

    No other split has a lower objective or violation. What does not fit goes to the point's last
    row, where it breaks the bound.
    """
    remaining = totals.copy()
    shares = np.zeros(len(point))
    waiting = np.lexsort((-preference, point))
    first = np.searchsorted(point[waiting], point[waiting], "left")
    end = np.searchsorted(point[waiting], point[waiting], "right")
    turn = np.arange(len(point)) - first
    is_last = first + turn + 1 == end
    by_turn = np.argsort(turn, kind="stable")
    for places in np.split(by_turn, np.flatnonzero(np.diff(turn[by_turn])) + 1):
        rows = waiting[places]
        left = remaining[point[rows]]
        shares[rows] = np.where(is_last[places], left, np.minimum(left, bound[rows]))
        remaining[point[rows]] -= shares[rows]
    if remaining.any():
        raise RejectedError("a support vector is not a training row of its class")
    return shares
