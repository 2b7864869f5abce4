An input that is modified while it is read is an error, and replaces no output.

  $ . "$TESTDIR/setup.sh"
  $ svm_train -q -g 0.002 --rows 200 "$DATA/letter.train" model
  $ for copy in {1..30}; do cat "$DATA/letter.train"; done >original; mkfifo predictions

svm_predict blocks on its output after its first batch, so the change comes between two reads.

  $ change_during() {
  >     cp original rows
  >     { read -r; eval "$1"; cat; } <predictions >/dev/null &
  >     "${@:2}" svm_predict -q rows model predictions; wait
  > }
  $ test "$(wc -c <original)" -gt 20000000
  $ change_during 'truncate -s "$(head -n 300000 original | wc -c)" rows'
  svm_predict: rows: the file was modified while it was being read
  $ change_during 'printf 2 | dd of=rows conv=notrunc status=none' ranks 2
  svm_predict: rows: the file was modified while it was being read

A file that is renamed over it leaves the open one whole.

  $ change_during 'head -n 1 original >other; mv other rows'

So does a matrix report a change.

  $ "$PYTHON" -c 'import numpy as np; np.save("matrix.npy", np.ones((900000, 16), "f4"))'
  $ { read -r; printf x | dd of=matrix.npy bs=1 seek=50000000 conv=notrunc status=none; cat; } <predictions >/dev/null &
  $ svm_predict -q matrix.npy model predictions; wait
  svm_predict: matrix.npy: the file was modified while it was being read
