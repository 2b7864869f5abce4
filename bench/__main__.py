"""Measures WideMargin beside its peers, checks its models, and prints Markdown tables.

WideMargin, LIBSVM and LIBLINEAR are timed as whole processes; oneDAL on fit or predict alone, in
the faster of float32 and float64. The status is 1 if a run fails or a model is wrong, not if a
target is missed.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from pathlib import Path

from contestants import Bench
from data_sets import HERE, DataSets
from peers import PEERS
from processes import run
from suites import GENERATED_SUITES, SUITES

OVERRIDES = (
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
    "OMP_WAIT_POLICY",
    "OMPI_MCA_mpi_yield_when_idle",
)


def parse_options() -> argparse.Namespace:
    usual = [suite.__name__ for suite in SUITES]
    suites = usual + [suite.__name__ for suite in GENERATED_SUITES]
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="the folder of NAME.train and NAME.test files")
    add("--generated", type=Path, default=HERE.parent / "build/bench-data", help="for the others")
    add("--bin", type=Path, default=HERE.parent / "bin")
    add("--baseline", type=Path, metavar="BIN", help="another build's tools, as one more peer")
    add("--peer-python", type=Path, default=HERE.parent / "build/bench-peers/bin/python")
    add("--suites", nargs="+", choices=suites, default=usual)
    add("--cases", nargs="+", default=[""], metavar="REGEX", help="only cases with such a name")
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="with no name, none")
    add("--isa", choices=["plain", "avx2", "avx512"], help="WideMargin's instruction set")
    add("--threads", type=int, default=2)
    add("--repeats", type=int, default=1, help="take the median of so many runs")
    add("--peer-repeats", type=int, default=1, help="likewise, for peers but the baseline")
    add("--cpu-time", action="store_true", help="on a busy machine, with --threads 1")
    add("--limit", type=float, default=150, metavar="SECONDS", help="for one run of a peer")
    add("--max-rows", type=int, help="cut every file, to try the benchmarks out")
    add("--no-check", action="store_true", help="leave the models unchecked, while tuning")
    return parser.parse_args()


def set_environment(options: argparse.Namespace) -> None:
    """Every library picks its own best code, unless --isa holds ours and our BLAS back."""
    for name in OVERRIDES:
        os.environ.pop(name, None)
    os.environ["OMPI_ALLOW_RUN_AS_ROOT"] = os.environ["OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"] = "1"
    os.environ["OMPI_MCA_pml"] = "ob1"  # one host: do not probe for fast networks
    if options.isa:
        os.environ["WIDEMARGIN_ISA"] = options.isa
    if options.isa == "avx2":
        os.environ["OPENBLAS_CORETYPE"] = "Haswell"


def version_of(tools: Path) -> str:
    return run([tools / "svm_train", "--version"])[1].splitlines()[0]


def describe_machine(bench: Bench, isa: str | None) -> None:
    """Also measures the peak."""
    threads = f"OPENBLAS_NUM_THREADS={bench.threads}"
    facts = json.loads(run(["env", threads, bench.peer_python, HERE / "machine.py"])[1])
    bench.peak = facts["peak"]
    processors = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"# {version_of(bench.tools)}\n")
    print(f"- {processors[0] if processors else os.uname().machine}, {bench.threads} threads")
    print(f"- Instruction set: {isa or 'the best here'}; sgemm peak {bench.peak:.0f} GFLOP/s")
    print(f"- oneDAL {facts['onedal']}, and the system's LIBSVM and LIBLINEAR")
    print(f"- Runs per figure: {bench.repeats}, and {bench.peer_repeats} of other programs")
    if bench.baseline:
        print(f"- The baseline is {version_of(bench.baseline)}")
    if bench.cpu_clock:
        print("- Seconds are processor time")
    if bench.data.max_rows:
        print(f"- **Every file is cut to {bench.data.max_rows} rows, so the targets do not apply**")


def main() -> int:
    options = parse_options()
    set_environment(options)
    with tempfile.TemporaryDirectory(prefix="widemargin-bench-") as scratch:
        bench = Bench(
            data=DataSets(options.data, options.generated, Path(scratch), options.max_rows),
            tools=options.bin.resolve(),
            baseline=options.baseline and options.baseline.resolve(),
            scratch=Path(scratch),
            peer_python=options.peer_python,
            peers=options.peers,
            patterns=options.cases,
            threads=options.threads,
            repeats=options.repeats,
            limit=options.limit,
            peer_repeats=options.peer_repeats,
            cpu_clock=options.cpu_time,
            checking=not options.no_check,
        )
        describe_machine(bench, options.isa)
        for suite in SUITES + GENERATED_SUITES:
            if suite.__name__ in options.suites:
                suite(bench)
    return 1 if bench.failures else 0


if __name__ == "__main__":
    sys.exit(main())
