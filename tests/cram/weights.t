Weights, the choice of gamma, approximate models and the time limit.

  $ . "$TESTDIR/setup.sh"
  $ cp "$DATA/ionosphere.train" data
  $ same_objective() { awk '{ x[NR] = $1 } END { print (x[1] / x[2] - 1) ^ 2 < 1e-12 ? "same" : x[1] " " x[2] }'; }

In every formulation a weight of 2 is the row twice, and 0 is no row.

  $ awk '{ print NR % 3 }' data > weights
  $ awk '{ for (k = 0; k < NR % 3; k++) print }' data > repeated
  $ for s in 0 1 2 3 4; do
  >     flags="-q -e 1e-7 -s $s -n 0.3"
  >     ranks 2 svm_train $flags --weights weights data weighted.model
  >     check_model data weighted.model $flags --weights weights
  >     svm_train $flags repeated repeated.model
  >     { model_objective data weighted.model $flags --weights weights
  >       model_objective repeated repeated.model $flags; } | same_objective
  > done
  same
  same
  same
  same
  same

A dropped row has no say in the classes, their order or the default gamma.

  $ printf '7 9:1\n2 1:1\n3 1:2 2:1\n2 1:0\n' > rows
  $ printf '0\n1\n1\n1\n' > weights
  $ svm_train -q --weights weights rows model; grep -E '^(gamma|label)' model
  gamma 0.5
  label 2 3
  $ printf '0\n1\n0\n1\n' > weights; svm_train -q --weights weights rows model
  svm_train: rows: every row with a weight has the label 2, and classification needs two classes; to find outliers in one class use -s 2
  [1]
  $ printf '0\n0\n0\n0\n' > weights; svm_train -q --weights weights rows model
  svm_train: rows: every row has a weight of zero
  [1]

Balanced classes: three rows against one get 2/3 and 2 times C.

  $ printf '1 1:1\n1 1:2\n1 1:3\n-1 1:2.5\n' > rows
  $ svm_train -q -c 0.03 --class-weight balanced rows model
  $ awk 'seen { printf "%.6g\n", $1 } /^SV/ { seen = 1 }' model
  0.02
  0.02
  0.02
  -0.06
  $ svm_train -q -s 3 --class-weight balanced rows model
  svm_train: --class-weight scales the C of c_svc, and does not apply to epsilon_svr
  [1]

Unscaled features earn a hint, and -g scale suits them. The values 2, 0, 0, 6 have a variance of 6.

  $ svm_train -q "$DATA/vehicle.train" model
  svm_train: warning: the kernel is nearly the identity on this data* (glob)
  $ ranks 3 svm_train -q -g scale "$DATA/vehicle.train" model
  $ check_model "$DATA/vehicle.train" model -g scale
  $ printf '1 1:2\n-1 2:6\n' > rows; svm_train -q -g scale rows model
  $ awk '/^gamma/ { print 1 / $2 }' model
  12

An approximate model is an ordinary one, with a vector for each column of the factor.

  $ ranks 2 svm_train -q --approximate -g 0.002 -c 10 "$DATA/letter.train" model
  $ grep total_sv model
  total_sv 127
  $ svm-predict "$DATA/letter.test" model out | awk '{ print ($3 + 0 > 80) }'
  1

At full rank it is the exact solution, in every formulation.

  $ head -n 88 "$DATA/vowel.train" > rows
  $ for s in 0 1 2 3 4; do
  >     svm_train -q -s $s -g 0.5 -e 1e-6 --approximate --rank 88 rows model
  >     svm_train -q -s $s -g 0.5 -e 1e-6 rows exact
  >     for m in model exact; do svm_predict -q --decision-values "$DATA/vowel.test" $m $m.out; done
  >     paste model.out exact.out | awk '{ for (k = 2; k <= NF / 2; k++) far += ($k - $(k + NF / 2)) ^ 2 > 1e-4 } END { print far }'
  > done
  0
  0
  0
  0
  0
  $ svm_train -q --approximate -t 3 data model
  svm_train: --approximate needs a positive semidefinite kernel, which the sigmoid kernel may not be
  [1]
  $ svm_train -q --approximate -t 1 -r -1 data model
  svm_train: --approximate needs a positive semidefinite kernel, which the polynomial kernel with a negative coef0 may not be
  [1]

A time limit gives a feasible model, and says that it is not optimal.

  $ ranks 2 svm_train -q --max-time 1e-6 -c 10 -g 0.02 "$DATA/letter.train" model
  svm_train: warning: --max-time stopped the run short of the tolerance of 0.001, so the result is not optimal
  $ check_model "$DATA/letter.train" model -c 10 -g 0.02 --max-violation inf

With row weights, it is the classes' weights that are balanced, just as copies of the rows would be.

  $ awk '{ print ($1 > 0 ? NR % 2 : 5) }' "$DATA/ionosphere.train" > uneven
  $ both='--weights uneven --class-weight balanced'
  $ ranks 3 svm_train -q $both "$DATA/ionosphere.train" model
  $ check_model "$DATA/ionosphere.train" model $both
