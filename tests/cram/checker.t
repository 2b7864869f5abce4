The optimality checker itself, on LIBSVM's models. Debian's LIBSVM reads flags in single precision,
so the values here are exact in binary.

  $ . "$TESTDIR/setup.sh"
  $ two=$DATA/ionosphere.train many=$DATA/vowel.train real=$DATA/glass.train
  $ accepts() { svm-train -q "${@:2}" "$1" model && check_model "$1" model "${@:2}"; }

It accepts every formulation and kernel, many classes and class weights.

  $ for kernel in '-t 0' '-t 1 -d 2 -r 1 -g 0.125' '-t 2' '-t 3 -g 0.03125'; do
  >     accepts "$many" $kernel -c 4 -w3 2 -w7 0.5
  >     accepts "$two" $kernel -s 1 -n 0.375
  >     accepts "$two" $kernel -s 2 -n 0.25
  >     accepts "$real" $kernel -s 3 -c 8 -p 0.25
  >     accepts "$real" $kernel -s 4 -c 8 -n 0.25
  > done
  $ awk 'NR <= 40 { x[NR] = substr($2, 3); y[NR] = $1 % 3 }
  >      END { for (i = 1; i <= 40; i++) {
  >                printf "%d 0:%d", y[i], i
  >                for (j = 1; j <= 40; j++) printf " %d:%.17g", j, exp(-(x[i] - x[j]) ^ 2)
  >                print "" } }' "$many" >gram
  $ accepts gram -t 4

Its objective is LIBSVM's.

  $ svm-train -c 4 -e 0.00001 "$two" model | awk '/^obj/ { printf "%.3f\n", $3 }' >expected
  $ printf '%.3f\n' "$(model_objective "$two" model -c 4)" | cmp - expected

Equal rows, with equal or other labels, may share their coefficients in any way.

  $ (cat "$two" "$two"; head -n 30 "$two" | sed 's/^-1/+1/') >repeated
  $ accepts repeated -c 2
  $ (cat "$real"; awk '{ $1 += NR % 5 - 2; print }' "$real") >shifted
  $ accepts shifted -s 3 -c 2
  $ accepts shifted -s 4 -c 2

A row of weight 2 is that row twice, and one of weight 0 is absent.

  $ awk '{ print NR % 3 }' "$two" >weights
  $ awk '{ for (k = 0; k < NR % 3; k++) print }' "$two" >expanded
  $ for type in 0 1 2 3 4; do
  >     svm-train -q -s $type expanded model && check_model "$two" model -s $type --weights weights
  > done
  $ check_model "$two" model -s 4
  model: * (glob)
  [1]

Classes of 8, 8 and 32 rows are balanced by weights of 2, 2 and 1/2, and the values 0, 4, 4, 0 have a
variance of 4.

  $ for class in '1 8' '2 8' '3 32'; do grep -m ${class#* } "^${class% *} " "$many"; done >uneven
  $ svm-train -q -w1 2 -w2 2 -w3 0.5 uneven model && check_model uneven model --class-weight balanced
  $ printf '1 2:4\n-1 1:4\n' >square
  $ svm-train -q -g 0.125 square model && check_model square model -g scale

PSVM's kernels are checked against LIBSVM on a precomputed matrix, rewritten as a PSVM directory.

  $ printf '%s\n' '1 1:1 2:2' '-1 1:2 2:1' '1 1:-1 2:3' '-1 1:3 2:-2' '-1 1:1 2:2.5' '1 1:2 2:-1' >six
  $ psvm_model() {
  >     tr : ' ' <six | awk "
  >         function abs(v) { return v < 0 ? -v : v }
  >         function dot(i, j) { return a[i] * a[j] + b[i] * b[j] }
  >         function p(i, j) { return (0.5 * dot(i, j) + 2) ^ 3 }
  >         { y[NR] = \$1; a[NR] = \$3; b[NR] = \$5 }
  >         END { for (i = 1; i <= 6; i++) {
  >                   printf \"%d 0:%d\", y[i], i
  >                   for (j = 1; j <= 6; j++) printf \" %d:%.17g\", j, $2
  >                   print \"\" } }" >gram
  >     svm-train -q -t 4 -c 8 gram model && mkdir -p psvm
  >     awk -v kernel="$1" 'NR == FNR { row[NR] = $2 " " $3; next }
  >         $1 == "total_sv" { total = $2; print total >"psvm/model.0" }
  >         $1 == "rho" { printf "%s\n%.17g\n%d 1\n", kernel, -$2, total >"psvm/model.header" }
  >         $2 ~ /^0:/ { print $1, row[substr($2, 3)] >"psvm/model.0" }' six model
  > }
  $ psvm_model 0 'dot(i, j) / sqrt(dot(i, i) * dot(j, j))'
  $ check_model six psvm -hyper_parm 8 -kernel_type 0
  $ psvm_model '1 0.5 2 3' 'p(i, j) / sqrt(p(i, i) * p(j, j))'
  $ check_model six psvm -hyper_parm 8 -kernel_type 1 -poly_coef 0.5 -poly_const 2
  $ psvm_model '3 0.25' 'exp(-0.25 * (abs(a[i] - a[j]) + abs(b[i] - b[j])))'
  $ check_model six psvm -hyper_parm 8 -kernel_type 3 -gamma 0.25
  $ sed -i '1s/^3/2/' psvm/model.header
  $ check_model six psvm -hyper_parm 8 -gamma 0.25
  psvm: the violation * is over 0.001 (glob)
  [1]

In every formulation it rejects a model that stopped early, and one whose bias is off by 0.01.

  $ for type in 0 1 2 3 4; do
  >     svm-train -q -s $type -e 0.1 "$two" early
  >     check_model "$two" early -s $type
  >     svm-train -q -s $type "$two" model
  >     awk '$1 == "rho" { $2 += 0.01 } { print }' model >biased
  >     check_model "$two" biased -s $type
  > done 2>&1 | sed 's/violation [^ ]* is/violation is/' | sort | uniq -c
        5 biased: the violation is over 0.001
        5 early: the violation is over 0.001

It rejects a model for another problem.

  $ svm-train -q -c 4 -g 0.25 "$two" model
  $ for flags in '-c 8' '-c 2' '-c 4 -w-1 2' '-c 4 -g 0.5' '-c 4 -t 1' '-c 4 --rows 100'; do
  >     check_model "$two" model -g 0.25 $flags
  > done
  model: the violation * is over 0.001 (glob)
  model: a coefficient is past its bound
  model: the violation * is over 0.001 (glob)
  model: its gamma is 0.25, not 0.5
  model: it is a c_svc model with the rbf kernel
  model: a support vector is not a training row
  [1]

It rejects a damaged model.

  $ for edit in '$s/^[^ ]*/-0.125/' '$s/^-//' '$s/^[^ ]*/nan/' '$d' 's/^rho .*/rho nan/'; do
  >     sed "$edit" model >damaged && check_model "$two" damaged -c 4 -g 0.25
  > done
  damaged: the two signs' sums differ: * (glob)
  damaged: a coefficient has the wrong sign
  damaged: a line is malformed, or holds a number that is not finite
  damaged: the header miscounts the support vectors
  damaged: the violation nan is over 0.001
  [1]

One wrong pair among 55 is enough.

  $ svm-train -q "$many" model
  $ awk '$1 == "rho" { $40 += 0.01 } { print }' model >biased && check_model "$many" biased
  biased: the violation * is over 0.001 (glob)
  [1]
