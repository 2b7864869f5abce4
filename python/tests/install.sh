#!/bin/bash
# Usage: install.sh WHEEL
# Installs the package in each way that docs/python.md gives, and tries it outside the checkout.
set -euo pipefail

wheel=$(realpath "$1")
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH MAKEFLAGS
cd "$scratch"
[[ $wheel == *manylinux* ]]

mkdir "a copy"
tar -C "$root" -c Makefile mk scripts include src python docs pyproject.toml setup.py MANIFEST.in \
    LICENSE | tar -C "a copy" -x
git -C "a copy" init --quiet
git -C "a copy" add .
git -C "a copy" -c user.name=test -c user.email=test@example.com commit --quiet --message test

"${PYTHON:-python3}" -m venv environment
install() {
    environment/bin/pip install --quiet --disable-pip-version-check --no-compile "$@"
}

# try_package FOLDER PART...: the package in that folder works, and has just those optional parts.
try_package() {
    PYTHONPATH=$1 environment/bin/python - "$@" <<'END'
import pickle
import sys
from pathlib import Path

import widemargin
from sklearn.datasets import make_moons

folder, *parts = sys.argv[1:]
X, y = make_moons(3000, noise=0.1, random_state=0)
for approximate in (False, True):
    model = widemargin.SVC(approximate=approximate).fit(X, y)
    assert pickle.loads(pickle.dumps(model)).score(X, y) > 0.98
package = Path(widemargin.__file__).parent
assert package.is_relative_to(Path(folder).resolve()) and (package / "py.typed").exists()
files = {"blas": "lib/libscipy_openblas.so", "mpi": "_mpi.abi3.so", "cuda": "lib/widemargin/cuda.so"}
assert [part for part in files if (package / files[part]).exists()] == parts
uses_systems_blas = "/libopenblas" in Path("/proc/self/maps").read_text()
assert uses_systems_blas == ("blas" not in parts)
END
    echo "passed: $*"
}

# It is the build that is being tested, and not the code's speed.
export CFLAGS=-O0
MPICC='' NVCC='' install --no-deps --target from-git "git+file://$scratch/a%20copy" &
from_git=$!
install --no-deps --target from-folder "./a copy" &
from_folder=$!

install "$wheel"
try_package environment blas
wait $from_git
try_package from-git
wait $from_folder
found=(mpi)
if command -v nvcc >/dev/null || [ -e /usr/local/cuda/bin/nvcc ]; then
    found+=(cuda)
fi
try_package from-folder "${found[@]}"
