"""`comm`, under mpirun."""

import importlib.util
import re
import sys
from pathlib import Path

import pytest

from samples import ROOT, run

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="needs mpi4py")


def run_on_ranks(count, script):
    return run("mpirun", "-np", count, sys.executable, "-m", "mpi4py", script, cwd=ROOT)


def test_ranks():
    assert run_on_ranks(3, Path(__file__).with_name("on_ranks.py")) == "every rank finished\n"


def test_the_manuals_example(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    (example,) = (block for block in blocks if "mpi4py" in block)
    (tmp_path / "train.py").write_text(example)
    assert float(run_on_ranks(2, tmp_path / "train.py")) > 0.9
