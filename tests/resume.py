"""Usage: resume.py RUNS

Kills svm_train with SIGKILL at seeded moments, every other time in the middle of a save, resumes
it on another number of ranks, and checks the model. Prints what each kill cost.
"""

import contextlib
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parent
DATA = TESTS.parent / "data"
INTERVAL = 0.02
POLL = 0.0005
MOST_RANKS = 4

# The rows, the flags that define the model, and other flags. Between them they spend time in every
# stage, in class pairs and probability folds, and in a grid, whose best point is plain to see.
JOBS = [
    ("letter", "--rows 6000 -c 10 -g 0.02", "--rank 0"),
    ("letter", "--rows 6000 -c 10 -g 0.001", "--rank 128"),
    ("vowel", "-c 10 -g 0.5", "-b 1"),
    ("letter", "--rows 2000 -c 8 -g 0.04", "--grid-c 0.01,0.1,8 --grid-gamma 1e-4,0.04"),
    ("letter", "--rows 3000 -s 4 -c 2 -g 0.01", "-b 1 --rank 64"),
    ("letter", "--rows 6000 -s 1 -n 0.3 -g 0.02", ""),
]


def command(job, ranks, folder):
    name, model_flags, other_flags = job
    flags = model_flags.split()
    if "--grid-c" in other_flags:
        flags = flags[: flags.index("-c")]
    flags += [*other_flags.split(), "--checkpoint-interval", INTERVAL]
    files = ["--checkpoint", folder / "saved", DATA / f"{name}.train", folder / "model"]
    return [str(word) for word in ["mpirun", "-np", ranks, "svm_train", *flags, *files]]


def start(words):
    return subprocess.Popen(
        words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def ranks_of(launcher):
    with contextlib.suppress(OSError):
        lists = Path(f"/proc/{launcher.pid}/task").glob("*/children")
        return [int(pid) for children in lists for pid in children.read_text().split()]
    return []


def is_saving(launcher, folder):
    with contextlib.suppress(OSError):
        files = (link for pid in ranks_of(launcher) for link in Path(f"/proc/{pid}/fd").iterdir())
        return any(link.readlink().parent == folder / "saved" for link in files)
    return False


def record_count(checkpoint):
    with contextlib.suppress(FileNotFoundError), checkpoint.open("rb") as file:
        return int.from_bytes(file.read(40)[32:], "little")
    return 0


def wait_for(condition, launcher):
    while launcher.poll() is None and not condition():
        time.sleep(POLL)


def run_and_kill(words, folder, delay, in_save):
    """Returns the checkpoint's age at the kill, or None if the run ended first."""
    checkpoint = folder / "saved" / "widemargin.checkpoint"
    launcher = start(words)
    # Anything past the first record, the run's identity, is work that has been saved.
    wait_for(lambda: record_count(checkpoint) > 1, launcher)
    due = time.monotonic() + delay
    wait_for(lambda: time.monotonic() >= due, launcher)
    if in_save:
        wait_for(lambda: is_saving(launcher, folder), launcher)
    for pid in ranks_of(launcher):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    killed = time.time()
    output = launcher.communicate()[0]
    if "svm_train: " in output:
        sys.exit(output)
    return killed - checkpoint.stat().st_mtime if checkpoint.exists() else None


def resume_and_check(job, ranks, folder):
    launcher = start(command(job, ranks, folder))
    output = launcher.communicate()[0]
    if launcher.returncode != 0 or "Resuming" not in output:
        sys.exit(f"it did not resume:\n{output}")
    if any((folder / "saved").iterdir()):
        sys.exit("it left files in the checkpoint directory")
    checker = [sys.executable, TESTS / "checker", DATA / f"{job[0]}.train", folder / "model"]
    subprocess.run([*checker, *job[1].split()], check=True, stdout=subprocess.DEVNULL)


def trial(number):
    draw = random.Random(number)
    job = JOBS[number % len(JOBS)]
    before, after = draw.sample(range(1, MOST_RANKS + 1), 2)
    delay, in_save = draw.uniform(0, 0.5), (number + number // len(JOBS)) % 2 == 1
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        # On a quick machine the run may end first: kill it sooner, and save more often.
        words = command(job, before, folder)
        while (age := run_and_kill(words, folder, delay, in_save)) is None:
            if delay < POLL:
                sys.exit("the run ends without saving any work")
            delay /= 3
            words[words.index("--checkpoint-interval") + 1] = str(min(INTERVAL, delay))
        resume_and_check(job, after, folder)
    moment = "in a save" if in_save else "at work"
    print(f"{number}: killed {moment} on {before} ranks, {age:.3f} s lost, certified on {after}")


if __name__ == "__main__":
    for run in range(int(sys.argv[1])):
        trial(run)
