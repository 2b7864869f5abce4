Problems on which trainers are known to go wrong.

  $ . "$TESTDIR/setup.sh"
  $ coefficients() { awk '/^rho/ { printf "rho %.5g\n", $2 } seen { printf "%.5g\n", $1 } /^SV/ { seen = 1 }' model; }
  $ printf -- '-1 1:-3\n-1 1:-1.5\n1 1:1.5\n1 1:3\n' > line

Kernel values near 1e19 make the coefficients tiny, and no cut-off may drop them.

  $ printf '1 1:3 2:88888\n-1 1:4 2:88888\n' > pair
  $ svm_train -q -t 1 -d 2 -g 0.5 pair model && svm_predict pair model out | grep ^Accuracy
  Accuracy = 100% (2/2) (classification)

A kernel that overflows gives no model.

  $ rm -f model; svm_train -q -t 1 -d 120 -g 200 line model; test -e model
  svm_train: the polynomial kernel overflows on this data* (glob)
  [1]

Nor does a class with no weight, or a bound that float64 cannot hold.

  $ svm_train -q -w1 0 line model
  svm_train: -w1: the weight of class 1 must be a number above 0, not '0'
  [1]
  $ svm_train -q -w1 1e-200 -w1 1e-200 line model
  svm_train: class 1 has a weight of 0, so nothing can be learnt about it
  [1]
  $ svm_train -q -c 1e300 -w1 1e300 line model
  svm_train: C = 1e+300, times weights from 1 to 1e+300, is out of float64's range
  [1]

With a tiny C every row is a support vector at its bound.

  $ svm_train -q -c 1e-7 line model; coefficients | tail -n +2
  1e-07
  1e-07
  -1e-07
  -1e-07

Probabilities from two rows are not reversed.

  $ printf '1 1:2 2:1\n-1 1:-2 2:-1\n' > pair
  $ svm_train -q -b 1 pair model && svm_predict -q -b 1 pair model out
  $ awk 'NR > 1 { printf "%s %.2f\n", $1, $2 }' out
  1 0.67
  -1 0.33

A weight goes to its own class, in any order of the rows. Here the bound of 40 holds the row at 6,
the other two lie on the margin, so w = 2/5, and the sum of the coefficients is zero.

  $ printf -- '-1\n1 1:5\n-1 1:6\n' > rows
  $ for order in cat tac; do
  >     $order rows > ordered
  >     svm_train -q -t 0 -e 1e-7 -c 80 -w-1 0.5 ordered model; coefficients | LC_ALL=C sort | paste -s -d ' '
  > done
  -40 -8.08 48.08 rho 1
  -40 -8.08 48.08 rho 1

The whole problem is smaller than the tolerance, yet the middle of a cluster is no outlier.

  $ printf '1 1:4 2:%s\n' 7.0 7.05 7.1 > cluster
  $ svm_train -q -s 2 -n 0.01 cluster model && svm_predict -q cluster model out; sed -n 2p out
  1

Moving the data by 1e8 changes nothing, even after saving and loading.

  $ blobs() {
  >     awk -v shift=$1 'BEGIN { for (i = 0; i < 50; i++) { y = i % 2 ? 1 : -1
  >         printf "%d 1:%.4f 2:%.4f\n", y, shift + 2 * y + sin(i), shift + cos(3 * i) } }'
  > }
  $ for shift in 0 1e8; do
  >     blobs $shift > rows
  >     svm_train -e 1e-6 rows model | awk '/^obj/ { printf "%.4f ", $3 }'
  >     svm_predict rows model out | grep ^Accuracy
  > done | uniq -c
        2 -2.9712 Accuracy = 100% (50/50) (classification)

A nu that the class sizes do not allow, and one that they just do.

  $ printf '1 1:1\n1 1:2\n1 1:3\n-1 1:5\n' > rows
  $ svm_train -q -s 1 -n 0.6 rows model
  svm_train: rows: nu = 0.6 is infeasible: the sizes of classes -1 and 1 allow at most 0.5
  [1]
  $ svm_train -q -s 1 -n 0.5 rows model && check_model rows model -s 1 -n 0.5
  $ for s in 1 2 4; do svm_train -q -s $s -n 1 line model && check_model line model -s $s -n 1; done

Badly conditioned problems end, and are solved: unscaled data under a polynomial, a huge C, repeated
rows, and equal rows with opposite labels.

  $ solved() { timeout 120 svm_train -q "${@:2}" "$1" model && check_model "$1" model "${@:2}"; }
  $ solved "$DATA/vehicle.train" -t 1 -d 2
  $ solved "$DATA/ionosphere.train" -t 0 -c 1e6
  $ solved "$DATA/glass.train" -s 3 -c 1e6
  $ cat "$DATA/ionosphere.train"{,,} > thrice
  $ solved thrice -c 100
  $ awk '{ print; if (NR % 2) { $1 = -$1; print } }' "$DATA/ionosphere.train" > contrary
  $ solved contrary -c 1e4

A sigmoid that is saturated hides the rounding of its argument, so a huge gamma can be solved.

  $ awk 'BEGIN { for (i = 1; i <= 400; i++) { line = i % 3
  >     for (c = 1; c <= 30; c++) if (sin(i * c * c) > 0.5) line = line " " c ":" (c == 15 ? 1000 : 1)
  >     print line " 31:" 1000 * (i % 8 > 0) } }' > saturated
  $ for gamma in 1557 1e6; do
  >     svm_train -q -t 3 -g $gamma -c 1000 saturated model && check_model saturated model -t 3 -g $gamma -c 1000
  > done

With a large C the printed objective still has five digits.

  $ awk 'BEGIN { for (i = 1; i <= 6000; i++) print (sin(i) + sin(i * i) + sin(3 * i * i) > 0), "1:" sin(i), "2:" sin(i * i), "3:" cos(7 * i) }' > overlapping
  $ printed=$(svm_train -c 1e5 -g 0.01 overlapping model | sed -n 's/^obj = \([^,]*\),.*/\1/p')
  $ echo "$printed $(model_objective overlapping model -c 1e5 -g 0.01)" | awk '{ print (($1 / $2 - 1) ^ 2 < 1e-10 ? "five digits" : $0) }'
  five digits

The nu that an error suggests works for every pair of classes and every fold, or none does.

  $ for flags in '' '-v 3'; do
  >     nu=$(svm_train -q -s 1 -t 0 -n 0.01 $flags "$DATA/vehicle.train" model 2>&1 | sed -n 's/.*raise -n to about \(.*\) or more/\1/p')
  >     svm_train -q -s 1 -t 0 -n "$nu" $flags "$DATA/vehicle.train" model > /dev/null
  > done
  $ awk 'BEGIN { for (i = 1; i <= 210; i++) if (i % 3 || i < 20) print i % 3, "1:" sin(i * i) + (i % 3 == 0) }' > uneven
  $ svm_train -q -s 1 -t 0 -n 0.01 uneven model
  svm_train: uneven: at nu = 0.01 there is no margin between classes 1 and 2; no larger nu works for every pair of classes, so choose another kernel, or C-SVC
  [1]
