The libraries, as make has installed them. What they do is tested in tests/api/.

  $ . "$TESTDIR/setup.sh"
  $ prefix=$WIDEMARGIN_BUILD/prefix
  $ export PKG_CONFIG_PATH=$prefix/lib/pkgconfig OMPI_CC=$WIDEMARGIN_CC MPICH_CC=$WIDEMARGIN_CC
  $ core=$prefix/lib/libwidemargin.so mpi=$prefix/lib/libwidemargin-mpi.so
  $ symbols() { nm -D "$@" | awk '{ sub(/@.*/, "", $NF); print $NF }' | sort -u; }

Each has a soname, and exports what its header declares. One more function lets the second library
hand its table of MPI calls to the first.

  $ readelf -d "$core" "$mpi" | sed -n 's/.*soname: //p'
  [libwidemargin.so.1]
  [libwidemargin-mpi.so.1]
  $ declared() { cc -fpreprocessed -E -w "$1" | grep -o '\bwm_[a-z_0-9]*(' | tr -d '(' | sort -u; }
  $ comm -3 <(symbols --defined-only "$core") <(declared "$prefix/include/widemargin.h")
  wm_context_create_on_transport
  $ symbols --defined-only "$mpi"
  wm_context_create_mpi

libwidemargin links no MPI. Neither library can end the process, print, take a signal, or change
the environment, the locale, the working folder or the random numbers. The tools do some of these,
which shows that the search finds them.

  $ readelf -d "$core" | grep NEEDED | grep -iE 'mpi|omp'
  [1]
  $ symbols --undefined-only "$core" | grep -i 'mpi_'
  [1]
  $ forbidden() {
  >     symbols --undefined-only "$@" | sed -E 's/^__(.*)_chk$/\1/' | grep -xE \
  >         -e '(_|quick_|at|pthread_)?[eE]xit|abort|__assert_fail|MPI_(Abort|Finalize)' \
  >         -e 'v?printf|puts|putchar|perror|v?(err|warn)x?|error|syslog' \
  >         -e '(__sysv_)?signal|sigaction|raise|alarm|setitimer' \
  >         -e '(set|put|unset|clear)env|setlocale|f?chdir|umask|setrlimit(64)?|s?rand(om)?|strtok'
  > }
  $ forbidden "$core" "$mpi"
  [1]
  $ forbidden "$WIDEMARGIN_BIN/svm_train" | grep -q .

Only the writer of files knows the standard streams, for a caller who names one as the path.

  $ nm -Au "$WIDEMARGIN_BUILD/libwidemargin.a" | awk -F : '/ std(out|err)$/ { print $2 }' | uniq
  output.o

The headers are strict C99, and C++.

  $ strict="-pedantic-errors -Wall -Wextra -Werror $(pkg-config --cflags widemargin-mpi)"
  $ echo '#include <widemargin.h>' | cc -std=c99 $strict -fsyntax-only -x c -
  $ echo '#include <widemargin_mpi.h>' | mpicc -std=c99 $strict -fsyntax-only -x c -
  $ printf '#include <widemargin.h>\nint main() { return !wm_version(); }\n' > version.cc
  $ g++ -std=c++11 $strict -c version.cc && nm -u version.o | grep -o "wm_.*"
  wm_version

The examples build by pkg-config, and run with no variable set.

  $ $WIDEMARGIN_CC $WIDEMARGIN_CFLAGS "$ROOT/examples/serial.c" -o serial \
  >     $(pkg-config --cflags --libs widemargin) && ./serial
  (0.1, -0.2) is inside
  (0.9, 0.8) is outside
  $ mpicc $WIDEMARGIN_CFLAGS "$ROOT/examples/mpi.c" -o mpi \
  >     $(pkg-config --cflags --libs widemargin-mpi) && ranks 3 ./mpi
  \d+ of 1500 rows are support vectors (re)
  $ printf '1 1:0.1 2:-0.2\n-1 1:0.9 2:0.8\n' > points
  $ svm-predict points circle.model /dev/null
  Accuracy = 100% (2/2) (classification)

The manual page names every function.

  $ for name in $(declared "$prefix/include/widemargin.h") wm_context_create_mpi; do
  >     grep -qw "$name" "$prefix/share/man/man3/widemargin.3" || echo "$name"
  > done
