The ways in which work is shared among ranks and cut into batches all give optimal models.

  $ . "$TESTDIR/setup.sh"
  $ train() { ranks $1 svm_train -q --threads 1 --timing run.json "${@:3}" "$2" model; }
  $ solved() { train "$@" && check_model "$2" model "${@:3}"; }

The timing file shows which way a run took.

  $ phases() {
  >     "$PYTHON" -c 'import json; phases = {p["name"]: p for p in json.load(open("run.json"))["phases"]}; print('"$1"')'
  > }
  $ solving_ranks() { phases 'sum(seconds > 0 for seconds in phases["finish"]["computation"])'; }

A small problem leaves some of six ranks idle, and gives the same bytes each time.

  $ awk '{ print NR % 4 }' "$DATA/ionosphere.train" > weights
  $ solved 6 "$DATA/ionosphere.train" -s 1 -n 0.3 --weights weights; solving_ranks
  4
  $ mv model first; train 6 "$DATA/ionosphere.train" -s 1 -n 0.3 --weights weights; cmp first model

The four that work take the very path of a run on four ranks, so the others cost it no rounds.

  $ train 4 "$DATA/ionosphere.train" -g 0.5; mv model first
  $ train 6 "$DATA/ionosphere.train" -g 0.5; cmp first model

Three large class pairs go to teams of several ranks, which work side by side and send messages.

  $ awk 'BEGIN { for (i = 1; i <= 3600; i++) { printf "%d", i % 3
  >     for (j = 1; j <= 40; j++) printf " %d:%.2f", j, sin(i * j * j) + 2 * (j % 3 == i % 3); print "" } }' > three
  $ solved 6 three -w1 2; phases 'phases["side_by_side"]["bytes"] > 0'
  True

A pair of classes that overlap is harder than the others, and gets a team. The other pairs go to
ranks that work alone, and so send nothing.

  $ awk 'BEGIN { for (i = 1; i <= 10000; i++) { printf "%d", c = i % 4
  >     for (j = 1; j <= 100; j++) printf " %d:%.2f", j, sin(i * j * j) + (c < 2 ? c / 8 : c); print "" } }' > uneven
  $ solved 7 uneven
  $ phases '*(int(s > 0) for p in phases["side_by_side"]["phases"] if p["name"] == "finish" for s in p["communication"])'
  1 1 1 0 0 0 0

Large folds start from one another, unless there is a rank for each. The score is the same.

  $ awk 'BEGIN { for (i = 1; i <= 12000; i++) { x = sin(i * i); y = sin(3 * i * i + 1); z = sin(5 * i * i + 2)
  >     print (sin(6 * x) + y * z > sin(i) / 2), "1:" x, "2:" y, "3:" z } }' > local
  $ folds() { ranks $1 svm_train -q --threads 1 --timing run.json -v 3 -g 20 -e 1e-6 local >score$1; }
  $ in_teams() { phases '"side_by_side" in phases'; }
  $ folds 2; in_teams
  False
  $ folds 3; in_teams; cmp score2 score3
  True

In a grid on short rows, each team takes a fold at every gamma. The scores are those of one rank.

  $ grid() { ranks $1 svm_train -q --threads 1 --grid -v 3 --grid-c 1,4 --grid-gamma 1,4,16 \
  >     --rows 6000 -e 1e-6 --timing run.json --csv grid$1 local model >/dev/null; }
  $ grid 1; grid 3; in_teams; cmp grid1 grid3
  True

Under a local kernel, ranks send one another terms that are ready to be summed. They may have
different instruction sets.

  $ job='svm_train -q --threads 1 --timing run.json -g 20 -c 10 local model'
  $ ranks 1 env WIDEMARGIN_ISA=plain $job : -np 1 env WIDEMARGIN_ISA=avx2 $job : -np 1 $job
  $ check_model local model -g 20 -c 10; grep -c plain run.json
  1

A model is assembled from batches of 32,768 jobs, and 260 classes make 33,670 pairs. Class i is the
point i on a line, so the pair (i, j) has rho = (i + j) / (i - j) and coefficients of 2 / (i - j)^2.

  $ awk 'BEGIN { for (i = 1; i <= 260; i++) print i, "1:" i }' > classes
  $ count_right() {
  >     awk 'function near(a, b) { return (a / b - 1) ^ 2 < 1e-12 }
  >         /^rho/ { for (i = 1; i < 260; i++) for (j = i + 1; j <= 260; j++) rhos += near($(++k + 1), (i + j) / (i - j)) }
  >         row { for (j = 1; j <= 260; j++) if (j != row) terms += near($(j - (j > row)), (j > row ? 2 : -2) / (j - row) ^ 2); row++ }
  >         /^SV/ { row = 1 } END { print rhos, terms }' model
  > }
  $ train 3 classes -t 0 -c 10; count_right
  svm_train: warning: the labels make 260 classes* (glob)
  33670 67340
  $ train 1 classes -t 0 -c 10 --checkpoint saved --max-time 1e-6
  svm_train: warning: the labels make 260 classes* (glob)
  svm_train: warning: --max-time stopped the run* (glob)
  $ train 2 classes -t 0 -c 10 --checkpoint saved; count_right; ls -A saved
  svm_train: warning: the labels make 260 classes* (glob)
  33670 67340

With probabilities there are more batches. Each pair has its sigmoid, which rises with the decision value.

  $ train 2 classes -t 0 -c 10 -b 1; count_right
  svm_train: warning: the labels make 260 classes* (glob)
  33670 67340
  $ awk '/^probA/ { for (k = 2; k <= NF; k++) rising += $k < 0; print rising }' model
  33670

Wide dense rows under the RBF kernel are rounded to 16 bits for the rounds. Each rank keeps all the
rounded rows if -m has room, and otherwise they are sent as they are needed.

  $ awk 'BEGIN { for (i = 1; i <= 900; i++) { printf "%d", i % 2
  >     for (j = 1; j <= 200; j++) printf " %d:%.3f", j, sin(i * i * j + j * j) + i % 2 / 8; print "" } }' > wide
  $ copied() { phases 'phases["prepare"]["bytes"] > 900 * 200 * 2'; }
  $ solved 3 wide -c 10; copied; mv model first
  True
  $ train 3 wide -c 10; cmp first model
  $ solved 3 wide -c 10 -m 1; copied
  False
  $ solved 3 wide -s 4 -c 10

Where many such rows are free, the float64 check computes each entry among them once, on one of the
two ranks that hold its rows. That is half as many as the square of the support vectors.

  $ awk 'BEGIN { srand(1); for (i = 1; i <= 8400; i++) { printf "%d", i % 2
  >     for (j = 1; j <= 160; j++) printf " %d:%.2f", j, rand(); print "" } }' > free
  $ for n in 3 4; do
  >     solved $n free -c 100 -g 0.1
  >     phases '[p["kernel_entries"] < 0.75 * 8400 ** 2 for p in phases["finish"]["phases"] if p["name"] == "float64_check"]'
  > done
  [True]
  [True]

The ranks hold a model between them while it is written, and a large one takes several turns.

  $ awk 'BEGIN { for (i = 1; i <= 1500; i++) { printf "%d", i % 3
  >     for (j = 1; j <= 400; j++) printf " %d:%.2f", j, sin(i * i * j + j * j); print "" } }' > large
  $ solved 4 large -c 0.01; grep total_sv model
  total_sv 1500
  $ cut -d ' ' -f 3- model | tail -n 1500 | cksum >order
  $ train 1 large -c 0.01; cut -d ' ' -f 3- model | tail -n 1500 | cksum | cmp - order

Sparse rows are multiplied through an inverted index. Some have no features at all.

  $ awk 'BEGIN { for (i = 1; i <= 900; i++) { printf "%d", i % 2
  >     for (j = 0; j < i % 9; j++) printf " %d:%.2f", 1 + 300 * j + i * i % (293 - i % 2 * 100), sin(i + j); print "" } }' > sparse
  $ solved 3 sparse -c 10 -g 0.1
  $ solved 1 sparse -s 2 -t 1 -g 1 -r 1

With a large C, blocks are solved by pivoting, on several ranks as on one.

  $ solved 3 "$DATA/ionosphere.train" -t 0 -c 1e6 --weights weights
  $ solved 1 "$DATA/glass.train" -s 4 -c 1e6
