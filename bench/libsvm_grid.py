"""Usage: libsvm_grid.py WORKERS DATA

Runs LIBSVM's svm-grid, whose number of workers is a constant in its source.
"""

import runpy
import shutil
import sys


def main() -> None:
    search = runpy.run_path(shutil.which("svm-grid") or "svm-grid")["find_parameters"]
    search.__globals__["nr_local_worker"] = int(sys.argv[1])
    search(sys.argv[2], f"-v 5 -gnuplot null -out null -svmtrain {shutil.which('svm-train')}")


if __name__ == "__main__":
    main()
