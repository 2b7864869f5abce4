"""Small, seeded data, and ways to run other programs."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification

ROOT = Path(__file__).resolve().parents[2]
HUNG_AFTER_SECONDS = 600


def classes(count=3, rows=150, columns=6, seed=0):
    """Overlapping classes of unequal sizes, with some zeros among the values."""
    shares = np.linspace(1, 1.5, count)
    X, y = make_classification(
        rows,
        columns,
        n_informative=4,
        n_redundant=0,
        n_classes=count,
        n_clusters_per_class=1,
        weights=list(shares / shares.sum()),
        random_state=seed,
    )
    X[np.abs(X) < 0.3] = 0
    return X, y


def problem_for(name, count=3):
    X, y = classes(count)
    return X, np.sin(X[:, 0]) + y / 2 if "SVR" in name else y


def run(*command, **options):
    done = subprocess.run(
        list(map(str, command)),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=HUNG_AFTER_SECONDS,
        **options,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_python(program):
    return run(sys.executable, "-c", program)
