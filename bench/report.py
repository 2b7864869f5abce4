"""Markdown tables, printed a row at a time because a row can take minutes."""

import re
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from cases import Case
from contestants import Bench
from processes import RunError, Time


@dataclass(frozen=True, order=True)
class Ratio:
    value: float
    exact: bool = True  # if not, the peer was stopped and the true ratio is higher

    def __str__(self) -> str:
        return f"{'' if self.exact else 'over '}{self.value:.3g}x"


def speedup(ours: Time, peer: Time | None) -> Ratio | None:
    return Ratio(peer.seconds / ours.seconds, peer.finished) if peer else None


def geometric_mean(ratios: list[Ratio]) -> Ratio:
    mean = statistics.geometric_mean(ratio.value for ratio in ratios)
    return Ratio(mean, all(ratio.exact for ratio in ratios))


def verdict(target: str, met: bool) -> str:
    return f"{target}, met" if met else f"{target}, **missed**"


def at_least(ratio: Ratio | None, target: float) -> str:
    if ratio is None or (ratio.value < target and not ratio.exact):
        return f"{target:g}x, undecided"
    return verdict(f"{target:g}x", ratio.value >= target)


def row(*cells: object) -> None:
    print("|", " | ".join("-" if cell is None else str(cell) for cell in cells), "|", flush=True)


def table(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|", flush=True)


def score_text(case: Case, score: float | None) -> str:
    return f"MSE {score:.5g}" if case.is_regression else f"{score:.2f}%"


def chosen(bench: Bench, candidates: list[Case]) -> list[Case]:
    return [case for case in candidates if any(re.search(p, case.name) for p in bench.patterns)]


@contextmanager
def attempt(bench: Bench, case: Case) -> Iterator[None]:
    """A failure is reported and counted, and the other cases go on."""
    try:
        yield
    except (RunError, OSError) as error:
        bench.failures += 1
        row(case.name, "**failed**")
        print(error, file=sys.stderr, flush=True)
