"""The settings of a run, and running one build of WideMargin on a case."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cases import Case
from data_sets import HERE, DataSets
from processes import PATIENCE, Run, Time, measure, require_finished, run
from timing_file import Timing, read_timing


@dataclass(frozen=True)
class Outcome:
    """What one contestant made of a case."""

    training: Time
    megabytes: float | None = None  # in training
    prediction: Time | None = None
    score: float | None = None  # the accuracy in percent, or the mean squared error


@dataclass(frozen=True)
class Trained:
    time: Time
    megabytes: float
    output: str
    timing: Timing
    model: Path


def read_score(output: str) -> float:
    return float(re.findall(r"(?:Accuracy|Mean squared error) = ([^%\s]+)", output)[0])


def best_point(output: str) -> str:
    """The flags that a grid search ends by naming."""
    return str(re.findall(r"-c \S+ -g [\d.e+-]*\d", output)[-1])


@dataclass
class Bench:
    data: DataSets
    tools: Path
    baseline: Path | None  # another build's tools
    scratch: Path
    peer_python: Path
    peers: list[str]
    patterns: list[str]
    threads: int
    repeats: int
    peer_repeats: int
    limit: float  # seconds for one run of a peer
    cpu_clock: bool
    checking: bool
    peak: float = 0  # GFLOP/s
    failures: int = 0
    peer_outcomes: dict[tuple[str, Case], Outcome | None] = field(default_factory=dict)

    @property
    def predictions(self) -> Path:
        return self.scratch / "ours.predictions"

    def measure(self, command: Sequence[object], limit: float = PATIENCE) -> Run:
        return require_finished(measure(command, limit, self.repeats, self.cpu_clock), command)

    def measure_peer(self, command: Sequence[object], limit: float | None = None) -> Run:
        return measure(command, limit or self.limit, self.peer_repeats, self.cpu_clock)

    def training_command(self, tools: Path, case: Case, model: Path, threads: int) -> list[object]:
        quiet = [] if case.is_grid else ["-q"]  # which would hide the best point
        options = [*quiet, "--threads", threads, "--device", "cpu", *case.flags.split()]
        files = [self.data.file(case), model] if case.has_model else [self.data.file(case)]
        return [tools / "svm_train", *options, *files]

    def prediction_command(
        self, tools: Path, case: Case, model: Path, output: Path, rows: int | None = None
    ) -> list[object]:
        options = ["--threads", self.threads, "--device", "cpu", *case.prediction_flags]
        return [tools / "svm_predict", *options, self.data.file(case, "test", rows), model, output]

    def train(self, case: Case, *extra: object, ranks: int = 0, limit: float = PATIENCE) -> Trained:
        """With ranks, under mpirun and with one thread each."""
        model, timing = self.scratch / "ours.model", self.scratch / "timing.json"
        model.unlink(missing_ok=True)
        launcher = ["mpirun", "--oversubscribe", "-np", ranks] if ranks else []
        tool, *rest = self.training_command(self.tools, case, model, 1 if ranks else self.threads)
        ours = self.measure([*launcher, tool, "--timing", timing, *extra, *rest], limit)
        return Trained(ours.time, ours.megabytes, ours.output, read_timing(timing), model)

    def check(self, case: Case, model: Path, data: Path | None = None) -> str:
        """The model's violation in float64. A wrong model is an error."""
        if not self.checking or not case.has_model or "--approximate" in case.flags:
            return "not checked"
        checker = HERE.parent / "tests" / "checker"
        files = data or self.data.file(case), model
        return run([sys.executable, "-B", checker, *files, *case.flags.split()])[1].split()[-1]

    def predict(self, case: Case, model: Path, rows: int | None = None) -> tuple[Run, float]:
        """The run, and the accuracy in percent or the mean squared error."""
        command = self.prediction_command(self.tools, case, model, self.predictions, rows)
        result = self.measure(command)
        return result, read_score(result.output)
