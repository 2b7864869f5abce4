  $ . "$TESTDIR/setup.sh"

The demo's job runs all three stages by default, and a fixed rank takes at most 40 iterations.

  $ svm_train -c 100 -g 0.0005 "$DATA/letter.train" model | grep '^Stages'
  Stages: *factor*interior*finish* (glob)
  $ head -n 5000 "$DATA/letter.train" > part
  $ svm_train -c 100 -g 0.0005 --rank 128 part model | grep -cE '^Stages.* ([1-9]|[1-3][0-9]|40) interior'
  1
  $ check_model part model -c 100 -g 0.0005

Every instruction set reaches the tolerance, on a smooth kernel and on a local one.

  $ for isa in plain avx2 avx512; do
  >   for gamma in 0.002 0.1; do
  >     WIDEMARGIN_ISA=$isa svm_train -q -c 10 -g $gamma part model && check_model part model -c 10 -g $gamma
  >   done
  > done

Blocks that are solved side by side give the same bytes however the threads are scheduled.

  $ for run in 1 2; do ranks 2 svm_train -q --threads 3 -c 10 -g 0.1 part model$run; done
  $ cmp model1 model2 && check_model part model1 -c 10 -g 0.1

Ranks with different instruction sets round differently, and still take each decision together.

  $ job="svm_train -q --threads 1 -e 1e-6 -c 10 -g 0.1 part mixed"
  $ ranks 1 $job : -np 1 env WIDEMARGIN_ISA=plain $job && check_model part mixed -e 1e-6 -c 10 -g 0.1

Rows far from the origin, and one far from all the others, lose nothing to float32.

  $ awk '{ for (i = 2; i <= NF; i++) { split($i, e, ":"); $i = e[1] ":" 1e6 + e[2] * (NR == 1 ? 1000 : 1) } } 1' CONVFMT=%.12g part |
  >   head -n 1500 > far
  $ svm_train -q -c 10 -g 0.05 far model && check_model far model -c 10 -g 0.05

Nor do sparse rows with a huge value, which stay sparse. Two of them lie 1 apart, which no product of
their values could show.

  $ awk 'BEGIN { for (i = 1; i <= 400; i++) print i % 3 ? 1 : -1, i % 7 + 1 ":1", i * 20 ":1" }' > sparse
  $ printf '1 9000:1234567891\n-1 9000:1234567892\n' | tee pair >> sparse
  $ svm_train -q -c 10 -g 1 sparse model && svm_predict -q --decision-values pair model values
  $ awk '{ printf "%.2f\n", $NF }' values | tail -n 2
  1.00
  -1.00
  $ grep ':123456789[12]' model | awk '{ sum += $1 < 0 ? -$1 : $1 } END { printf "%.2f\n", sum * (1 - exp(-1)) }'
  2.00

A tolerance that float64 cannot reach is an error, and leaves no model.

  $ head -n 400 part > few
  $ svm_train -q -t 0 -c 1000 -e 1e-15 few none
  svm_train: *the tolerance is 1e-15: the sums overflow float64's digits* (glob)
  [1]
  $ test ! -e none

Nor does an approximate solution that does not converge.

  $ svm_train -q --approximate -c 1e18 "$DATA/ionosphere.train" none
  svm_train: *--approximate did not converge: its relative duality gap stays at * (glob)
  [1]

Working memory stays within -m, by a smaller factor and smaller blocks. A factor that was asked for, and
cannot fit, says what it needs.

  $ svm_train -q -m 2 --timing run.json -c 100 -g 0.0005 "$DATA/letter.train" model
  $ "$PYTHON" -c 'import json; print(0 < json.load(open("run.json"))["peak_working_memory_bytes"][0] <= 2.2 * 2**20)'
  True
  $ svm_train -q -m 2 --rank 500 part model
  svm_train: a factor of rank 500 needs * MB on each process, and -m leaves it 2; raise -m, lower --rank, or use more processes (glob)
  [1]

Messages and bytes follow the manual's formulas, whatever the rank count.

  $ for n in 2 3 4; do
  >   ranks $n svm_train -q --threads 1 --no-timing-barrier --timing run.json -c 1 -g 0.005 --rank 96 part model &&
  >     "$PYTHON" "$TESTDIR/traffic.py" run.json 96 16
  > done
