#!/bin/sh
# Installs from a clone, from the tarball and from the Debian package. With the sources deleted,
# each must train and predict under mpirun, and build and run the examples. Run by make
# test-install, from the top of the tree.
set -eu
unset MAKEFLAGS MFLAGS MAKELEVEL BUILD BIN
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# shellcheck source=tests/mpi.sh
. tests/mpi.sh

fail() {
    echo "tests/install.sh: $*" >&2
    exit 1
}

build() {
    make --silent --jobs "$(nproc)" "$@" >"$scratch/log" 2>&1 || fail "$(cat "$scratch/log")"
}

main_job_runs_from() {
    ranks 2 "$1/bin/svm_train" -q -c 100 -g 0.002 "$root/data/letter.train" "$scratch/model"
    ranks 2 "$1/bin/svm_predict" "$root/data/letter.test" "$scratch/model" /dev/null >"$scratch/log"
    grep -q '^Accuracy = 91\.' "$scratch/log" || fail "$1: the accuracy is not 91%"
    for tool in "$1"/bin/*; do
        name=${tool##*/}
        ls "$1/share/man/man1/$name".1* "$1/share/bash-completion/completions/$name" >/dev/null
    done
    rm "$scratch/model"
}

# examples_run_from PREFIX [DESTDIR]. pkg-config escapes its output for eval.
examples_run_from() (
    export PKG_CONFIG_PATH="${2-}$1/lib/pkgconfig"
    [ $# -eq 1 ] || export PKG_CONFIG_SYSROOT_DIR="$2" LD_LIBRARY_PATH="$2$1/lib"
    eval "cc \"\$root/examples/serial.c\" -o serial $(pkg-config --cflags --libs widemargin)"
    eval "mpicc \"\$root/examples/mpi.c\" -o mpi $(pkg-config --cflags --libs widemargin-mpi)"
    ./serial >/dev/null
    ranks 2 ./mpi >/dev/null
    ls "${2-}$1"/share/man/man3/widemargin.3* >/dev/null
)

cd "$scratch"
git clone --quiet "file://$root" clone
build -C clone install-library PREFIX="$scratch/library" MPICC=no-such-mpicc
[ -e library/lib/libwidemargin.so ] || fail "make install-library installs no library"
echo "ok      installed the library with no MPI"

build -C clone install PREFIX="$scratch/from clone"
build -C clone dist deb
if [ -e clone/lib/widemargin/cuda.so ]; then
    cmp clone/lib/widemargin/cuda.so "from clone/lib/widemargin/cuda.so"
fi
mv clone/build/widemargin*.tar.gz clone/build/widemargin*.deb .
rm -rf clone
main_job_runs_from "$scratch/from clone"
examples_run_from "$scratch/from clone"
echo "ok      installed from a clone"

dpkg-deb --extract widemargin*.deb package
main_job_runs_from package/usr
examples_run_from /usr "$scratch/package"
depends=$(dpkg-deb --field widemargin*.deb Depends)
for package in libopenblas0-openmp libopenmpi openmpi-bin; do
    echo "$depends" | grep -q "$package" || fail "the package does not depend on $package"
done
if echo "$depends" | grep -qiE 'cuda|cublas|nvidia'; then
    fail "the package depends on CUDA"
fi
echo "ok      unpacked from the Debian package"

mkdir source
tar --extract --file widemargin*.tar.gz --directory source --strip-components 1
build -C source install DESTDIR="$scratch/staged" PREFIX=/opt/svm CFLAGS='-O1 -frecord-gcc-switches' \
    LDFLAGS=-Wl,-z,now
cp -R staged removed
build -C source uninstall DESTDIR="$scratch/removed" PREFIX=/opt/svm
rm -rf source
main_job_runs_from staged/opt/svm
examples_run_from /opt/svm "$scratch/staged"
readelf -p .GCC.command.line staged/opt/svm/bin/svm_train | grep -q -- -O1 || fail "CFLAGS is unused"
readelf -d staged/opt/svm/bin/svm_train | grep -q NOW || fail "LDFLAGS is unused"
[ -z "$(find removed ! -type d)" ] || fail "make uninstall left $(find removed ! -type d)"
echo "ok      installed from the tarball, and uninstalled"
