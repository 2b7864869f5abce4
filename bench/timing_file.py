"""What the benchmarks take from svm_train's --timing file."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Timing:
    wall_seconds: float
    peak_megabytes: float  # of the largest rank
    repeated_seconds: float  # on the rank that has most
    kernel_entries: float
    kernel_seconds: float  # in the innermost phases that compute kernel entries
    kernel_flops: float  # likewise


def kernel_phases(parent: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for phase in parent.get("phases", []):
        if phase["kernel_entries"]:
            yield from list(kernel_phases(phase)) or [phase]


def read_timing(path: Path) -> Timing:
    report = json.loads(path.read_text())
    innermost = list(kernel_phases(report))
    return Timing(
        report["wall_seconds"],
        max(report["peak_memory_bytes"]) / 1e6,
        report["repeated_seconds"],
        report["kernel_entries"],
        sum(max(phase["computation"]) for phase in innermost),
        sum(phase["flops"] for phase in innermost),
    )
