The CUDA backend on a real GPU. cram/cuda.t makes the same checks on the host's emulation.

  $ . "$TESTDIR/../cram/setup.sh"
  $ . "$TESTDIR/suite.sh"
  $ nvidia-smi -L 2>/dev/null | grep -q '^GPU' || exit 80
  $ stage "$WIDEMARGIN_BIN/../lib/widemargin/cuda.so"

CUDA maps memory where AddressSanitizer would otherwise keep a guard.

  $ export ASAN_OPTIONS="$ASAN_OPTIONS:protect_shadow_gap=0"

  $ quietly compare
  $ quietly ranks 3 collectives
  $ certify_on_one_rank
  $ certify_on_several_ranks

Sizes that the emulation is too slow for: many classes, and a kernel that is local.

  $ certify 1 "$DATA/letter.train" -c 10 -g 0.05
  $ awk '{ $1 = $1 % 2 } 1' "$DATA/letter.train" >halves
  $ for count in 1 2 3; do certify $count halves -c 10 -g 0.05; done

  $ if command -v compute-sanitizer >/dev/null; then
  >   for tool in memcheck racecheck initcheck synccheck; do
  >     quietly compute-sanitizer --tool $tool --error-exitcode 1 compare
  >   done
  > fi
