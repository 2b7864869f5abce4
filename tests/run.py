"""Runs the named tests side by side, and closes with the line `N passed, N failed`.

A test is named by its source: a Cram file, or a C file whose program is under --build.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
RANK_COUNTS = range(1, 9)
HUNG_AFTER_SECONDS = 900
CRAM = shutil.which("cram3") or "cram"
CASE_LINE = re.compile(r"^(passed|failed|skipped) (\w+)(?: \(.*\))?$", re.MULTILINE)


@dataclass
class Result:
    """The outcome of each case, and what to show if any failed."""

    cases: dict[str, str]
    output: str = ""

    def record(self, case: str, outcome: str) -> None:
        """A case that runs several times counts once: as failed if ever, else passed if ever."""
        order = ["skipped", "passed", "failed"]
        self.cases[case] = max(outcome, self.cases.get(case, outcome), key=order.index)


def execute(command: list[str]) -> tuple[int, str]:
    """The status and output of a command, under the tests' MPI settings."""
    limit = ["timeout", "--foreground", "--verbose", str(HUNG_AFTER_SECONDS)]
    shell = ["sh", "-c", '. "$0" && exec "$@"', str(TESTS / "mpi.sh")]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        status = subprocess.call(
            [*limit, *shell, *command], stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        log.seek(0)
        return status, log.read()


def run_cram(source: Path) -> Result:
    status, output = execute([CRAM, "--shell=/bin/bash", str(source)])
    outcome = "failed" if status else "skipped" if ", 1 skipped," in output else "passed"
    return Result({source.stem: outcome}, output)


def run_program(source: Path, build: Path) -> Result:
    program = str(build / source.with_suffix(""))
    if source.name.startswith("test_mpi_"):
        commands = [["mpirun", "-np", str(count), program] for count in RANK_COUNTS]
    else:
        commands = [[program]]
    result = Result({})
    for command in commands:
        status, output = execute(command)
        lines = CASE_LINE.findall(output)
        for outcome, case in lines:
            result.record(case, outcome)
        failed_case = any(outcome == "failed" for outcome, _ in lines)
        if status or failed_case or not lines:
            if not failed_case:
                result.record("the program itself", "failed")
            result.output = f"{' '.join(command)}: status {status}\n{output}"
            break
    return result


def run_test(source: Path, build: Path) -> Counter[str]:
    start = time.monotonic()
    result = run_cram(source) if source.suffix == ".t" else run_program(source, build)
    tally = Counter(result.cases.values())
    verdict = "FAILED" if tally["failed"] else "ok" if tally["passed"] else "skipped"
    details = result.output if tally["failed"] else ""
    print(f"{details}{verdict:8}{source} ({time.monotonic() - start:.1f} s)\n", end="", flush=True)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="+", type=Path)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--bin", type=Path, default=Path("bin"))
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--skip", nargs="*", default=[], help="tests to count as skipped")
    options = parser.parse_args()
    os.environ["WIDEMARGIN_BIN"] = str(options.bin.resolve())
    os.environ["WIDEMARGIN_BUILD"] = str(options.build.resolve())

    with ThreadPoolExecutor(options.jobs) as pool:
        tallies = pool.map(lambda test: run_test(test, options.build), options.tests)
        total = sum(tallies, Counter(skipped=len(options.skip)))
    for test in options.skip:
        print(f"{'skipped':8}{test}")
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
