"""The ranks of a fit: those of an mpi4py communicator, or this process alone."""

import importlib
import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")


class Ranks:
    def __init__(self, comm: Any = None) -> None:  # noqa: ANN401
        self._comm = comm
        self.mpi_functions = None if comm is None else _mpi_functions(comm)
        self.handle: int = 0 if comm is None else self._comm.py2f()
        self.is_first: bool = comm is None or self._comm.Get_rank() == 0

    def gather(self, value: T) -> list[T]:
        """Collective. Every rank's value, in rank order."""
        return [value] if self._comm is None else list(self._comm.allgather(value))

    def require_same(self, values: Mapping[str, object]) -> None:
        """Collective. Ranks that posed different problems would wait for one another for ever."""
        first, *others = self.gather(values)
        for rank, other in enumerate(others, 1):
            for name in [*first, *other]:
                if first.get(name) != other.get(name):
                    raise ValueError(
                        f"{name} is {reprlib.repr(first.get(name))} on rank 0, but "
                        f"{reprlib.repr(other.get(name))} on rank {rank}; every rank of `comm` "
                        "must give the estimator the same parameters"
                    )

    @contextmanager
    def failing_together(self) -> Iterator[None]:
        """Collective. If the block raises on any rank it raises on all, so none is left waiting."""
        try:
            yield
        except BaseException as error:
            self.gather(f"{type(error).__name__}: {error}")
            raise
        for rank, message in enumerate(self.gather("")):
            if message:
                raise ValueError(f"rank {rank} failed with {message}")


def _mpi_functions(comm: object) -> object:
    try:
        from mpi4py import MPI
    except ImportError as error:
        raise TypeError(
            "`comm` must be a communicator of mpi4py, which is not installed"
        ) from error
    if not isinstance(comm, MPI.Intracomm) or comm == MPI.COMM_NULL:
        raise TypeError(f"`comm` must be an mpi4py intracommunicator, not {comm!r}")
    if not MPI.Is_initialized() or MPI.Is_finalized():
        raise RuntimeError("`comm` cannot be used before MPI is initialised or after it ends")
    remedy = "reinstall widemargin from source, with the mpicc of mpi4py's MPI in MPICC"
    try:
        module = importlib.import_module("._mpi", __package__)
    except ModuleNotFoundError as error:
        raise RuntimeError(f"`comm` needs MPI, which this build lacks; {remedy}") from error
    # Open MPI's handles are pointers and the others' are integers, so a mixture would crash.
    vendor = MPI.get_vendor()[0]
    if (vendor == "Open MPI") != module.IS_OPEN_MPI:
        raise RuntimeError(f"mpi4py uses {vendor}, and widemargin another MPI; {remedy}")
    return module.functions
