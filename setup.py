"""Builds the Python package's compiled parts with the Makefile, which alone knows their sources."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CORE = Extension("widemargin._core", sources=[], py_limited_api=True)


class BuildWithMake(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        # Relative paths, because make cannot take the spaces that an absolute one may have.
        package = Path(os.path.relpath(self.get_ext_fullpath(CORE.name))).parent
        build = Path(os.path.relpath(self.build_temp))
        # An earlier build may have found an MPI or a CUDA that this one does not.
        shutil.rmtree(package / "lib", ignore_errors=True)
        for module in package.glob("*.so"):
            module.unlink()
        settings = {
            "BUILD": build,
            "BIN": build / "bin",
            "PYTHON": sys.executable,
            "PYTHON_PACKAGE": package,
        }
        jobs = len(os.sched_getaffinity(0))
        command = ["make", f"--jobs={jobs}", "--silent", "python-extensions"]
        subprocess.run(command + [f"{name}={path}" for name, path in settings.items()], check=True)


setup(
    version=re.findall(r"^VERSION := (\S+)", Path("Makefile").read_text(), re.MULTILINE)[0],
    ext_modules=[CORE],
    cmdclass={"build_ext": BuildWithMake},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
