"""Runs the examples in the named Markdown pages, as tests/README.md describes."""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

BLOCK = re.compile(r"^```(sh|console)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
END_MARK = "end of the example's step, with status"


@dataclass
class Step:
    command: str
    shown: list[str] = field(default_factory=list)


def steps_of(page: str) -> list[Step]:
    steps: list[Step] = []
    for kind, block in BLOCK.findall(page):
        continued = False
        for line in block.splitlines():
            if continued:
                steps[-1].command += "\n" + line
            elif kind == "console" and not line.startswith("$ "):
                steps[-1].shown += [line] if line.strip() else []
            elif line.strip():
                steps.append(Step(line.removeprefix("$ ")))
            continued = bool(steps) and not steps[-1].shown and is_unfinished(steps[-1].command)
    return steps


def is_unfinished(command: str) -> bool:
    """Whether the shell would ask for another line, as inside a loop or a here-document."""
    parsed = subprocess.run(["bash", "-n", "-c", command], capture_output=True, check=False)
    return command.endswith("\\") or bool(parsed.stderr)


def first_missing(shown: list[str], output: str) -> str | None:
    lines = iter(output.splitlines())
    for wanted in shown:
        pattern = ".*".join(map(re.escape, " ".join(wanted.split()).split("...")))
        if pattern != ".*" and not any(re.fullmatch(pattern, " ".join(x.split())) for x in lines):
            return wanted
    return None


def run_steps(steps: list[Step]) -> list[tuple[str, str]]:
    """The output and status of each step that ended."""
    script = "".join(f'{step.command}\necho "{END_MARK} $?"\n' for step in steps)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data").symlink_to(os.environ["DATA"])
        Path(folder, "bin").symlink_to(os.environ["WIDEMARGIN_BIN"])
        output = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        ).stdout
    return re.findall(rf"(.*?){END_MARK} (\d+)\n", output, re.DOTALL)


def fault_in(page: Path) -> str | None:
    steps = steps_of(page.read_text())
    results = run_steps(steps)
    for step, (output, status) in zip(steps, results):
        if status != "0" and not step.shown:
            return f"`{step.command}` ended with status {status}:\n{output}"
        if missing := first_missing(step.shown, output):
            return f"`{step.command}` did not print `{missing}`:\n{output}"
    if len(results) < len(steps):
        return f"`{steps[len(results)].command}` ended the shell"
    return None


def main() -> int:
    faults = [(page, fault_in(page)) for page in map(Path, sys.argv[1:])]
    for page, fault in faults:
        if fault:
            print(f"{page.name}: {fault.rstrip()}")
    return any(fault for _, fault in faults)


if __name__ == "__main__":
    sys.exit(main())
