"""Data files, LIBSVM's model file and PSVM's model directory."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

FORMULATIONS = ["c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr"]
KERNELS = ["linear", "polynomial", "rbf", "sigmoid", "precomputed"]
PSVM_KERNELS = ["cosine", "normalized_polynomial", "rbf", "laplacian"]


class RejectedError(Exception):
    """The model is not a solution of the problem; the message says why."""


@dataclass
class Table:
    """Lines of the form `head... index:value...`, as their nonzero entries in row order."""

    heads: np.ndarray
    row: np.ndarray
    index: np.ndarray
    value: np.ndarray
    index_range: tuple[int, int]  # the least and the greatest written, zeros included

    def __len__(self) -> int:
        return len(self.heads)


@dataclass
class Model:
    formulation: str
    kernel: str
    parameters: dict[str, float]  # those of gamma, degree and coef0 that the kernel has
    rho: np.ndarray
    labels: np.ndarray  # empty unless it classifies
    vector_class: np.ndarray  # positions in labels
    vectors: Table  # with the coefficients as heads


def parse_table(lines: list[str], heads: int) -> Table:
    counts = np.array([line.count(":") for line in lines], dtype=np.int64)
    numbers = np.fromstring(" ".join(lines).replace(":", " "), sep=" ")
    lengths = heads + 2 * counts
    if len(numbers) != lengths.sum() or not np.isfinite(numbers).all():
        raise RejectedError("a line is malformed, or holds a number that is not finite")
    head_places = (np.cumsum(lengths) - lengths)[:, None] + np.arange(heads)
    index, value = np.delete(numbers, head_places.ravel()).reshape(-1, 2).T
    row = np.repeat(np.arange(len(lines)), counts)
    order = np.argsort(row << 32 | index.astype(np.int64), kind="stable")
    order = order[value[order] != 0]
    index_range = int(index.min(initial=1)), int(index.max(initial=0))
    return Table(
        numbers[head_places], row[order], index[order].astype(np.int64), value[order], index_range
    )


def content_lines(path: Path) -> list[str]:
    lines = (line.partition("#")[0].strip() for line in path.read_text("utf-8-sig").splitlines())
    return [line for line in lines if line]


def read_data(path: Path, rows: int | None) -> Table:
    def without_query(line: str) -> str:
        return " ".join(word for word in line.split() if not word.startswith("qid:"))

    lines = content_lines(path)[:rows]
    return parse_table([without_query(line) if "qid:" in line else line for line in lines], 1)


def read_libsvm_model(path: Path) -> Model:
    lines = content_lines(path)
    end = lines.index("SV")
    header = {key: values for key, *values in map(str.split, lines[:end])}
    vectors = parse_table(lines[end + 1 :], int(header["nr_class"][0]) - 1)
    sizes = np.array(header.get("nr_sv", header["total_sv"]), dtype=int)
    if not len(vectors) == sizes.sum() == int(header["total_sv"][0]):
        raise RejectedError("the header miscounts the support vectors")
    return Model(
        header["svm_type"][0],
        header["kernel_type"][0],
        {key: float(header[key][0]) for key in ("gamma", "degree", "coef0") if key in header},
        np.array(header["rho"], dtype=float),
        np.array(header.get("label", []), dtype=float),
        np.repeat(np.arange(len(sizes)), sizes),
        vectors,
    )


def read_psvm_model(folder: Path) -> Model:
    kernel, bias, counts = (line.split() for line in content_lines(folder / "model.header")[:3])
    total, shards = map(int, counts[:2])
    lines = [line for k in range(shards) for line in content_lines(folder / f"model.{k}")[1:]]
    if len(lines) != total:
        raise RejectedError("the header miscounts the support vectors")
    vectors = parse_table(lines, 1)
    return Model(
        "c_svc",
        PSVM_KERNELS[int(kernel[0])],
        dict(zip(("gamma", "coef0", "degree"), map(float, kernel[1:]))),
        np.array([-float(bias[0])]),
        np.array([1.0, -1.0]),
        (vectors.heads[:, 0] < 0).astype(int),
        vectors,
    )


def read_model(path: Path) -> Model:
    return read_psvm_model(path) if path.is_dir() else read_libsvm_model(path)
