"""Rows for a model that svm_train fitted on a table. The library prepares their cells."""

from itertools import compress
from typing import NamedTuple

import numpy as np
import scipy.sparse

from ._rows import Array, Matrix


class Table(NamedTuple):
    """widemargin.h's wm_table, with the numeric columns first."""

    rows: int
    names: tuple[str, ...]
    numbers: Array  # a row for each numeric column
    texts: tuple[tuple[str | None, ...], ...]
    impute: bool


def table_of(
    X: Matrix, model_names: tuple[str, ...], is_text_column: tuple[bool, ...], impute: bool
) -> Table:
    """A data frame's columns go by their names, and an array's are in the model's order."""
    text_names = {name.casefold() for name in compress(model_names, is_text_column)}
    numbers, texts = [], []
    for name, column in _list_named_columns(X) or _list_array_columns(X, model_names):
        values = np.asarray(column)
        is_text = name.casefold() in text_names
        if values.dtype.kind in ("fiu" if is_text else "fiub"):
            numbers.append((name, values))
        else:
            missing = column.isna() if hasattr(column, "isna") else np.equal(values, None)  # type: ignore[call-overload]
            cells = zip(values.tolist(), missing)
            texts.append(
                (
                    name,
                    tuple(
                        None if absent else _format_field(cell, is_text) for cell, absent in cells
                    ),
                )
            )
    return Table(
        len(X),
        tuple(name for name, _ in numbers + texts),
        np.array([values for _, values in numbers], np.float64),
        tuple(cells for _, cells in texts),
        impute,
    )


def _format_field(field: object, is_text: bool) -> str:
    return str(int(field) if isinstance(field, bool | np.bool_) and not is_text else field)


def _list_named_columns(X: Matrix) -> list[tuple[str, Matrix]]:
    """Empty unless X is a data frame or a structured array, with a name that is a string."""
    if hasattr(X, "column_names"):  # in pyarrow, `columns` holds the values
        pairs = list(zip(X.column_names, X.columns))
    elif hasattr(X, "columns") and hasattr(X, "items"):  # pandas, which allows repeated names
        pairs = list(X.items())
    else:
        names = getattr(X, "columns", getattr(getattr(X, "dtype", None), "names", None))
        pairs = [(name, X[name]) for name in names or ()]
    has_names = any(isinstance(name, str) for name, _ in pairs)
    return [(str(name), column) for name, column in pairs] if has_names else []


def _list_array_columns(X: Matrix, model_names: tuple[str, ...]) -> list[tuple[str, Matrix]]:
    if scipy.sparse.issparse(X):
        raise TypeError("a model that was trained on a table needs a data frame or a dense array")
    array = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
    if array.shape[1:] != (len(model_names),):
        raise ValueError(
            f"X has the shape {array.shape}, and the model has {len(model_names)} columns"
        )
    return list(zip(model_names, np.asarray(array).T))
