  $ . "$TESTDIR/setup.sh"
  $ cp "$DATA/ionosphere.train" data

A run prints the problem, LIBSVM's result lines, a summary and the timing table.

  $ svm_train -c 4 -e 1e-6 --device cpu data model > log
  $ grep -v '^ *[0-9.]* s  ' log | sed -n '1,/^Result/p'
  Data: 264 rows, 34 features, 2 classes
  Problem: c_svc, rbf kernel, gamma 0.0294118, C 4
  optimization finished, #iter = \d+ (re)
  nu = 0.2359* (glob)
  obj = -180.4176*, rho = 3.645* (glob)
  nSV = 78, nBSV = 46
  Total nSV = 78
  Stages: * of the finish (glob)
  Result: objective -180.42, 78 support vectors, violation *e-* (glob)
  $ grep -c -e ' on cpu ' -e '^read ' -e '^write ' -e '^total ' log
  4

Those lines have LIBSVM's values, for each formulation.

  $ lines() { sed -n '/^\(nu\|C\|epsilon\|obj\|nSV\) = /p' | tr -d , | awk '{ printf "%s %.4g %s %.2g\n", $1, $3, $4, $6 }'; }
  $ for type in 0 1 2 3 4; do
  >   diff <(svm_train -s $type -e 1e-7 data model | lines) <(svm-train -s $type -e 1e-7 data model | lines)
  > done

The same command writes the same bytes, alone and on three ranks.

  $ head -3000 "$DATA/letter.train" > letters
  $ for name in first second; do svm_train -q -c 8 -b 1 letters $name; done; cmp first second
  $ for name in first second; do ranks 3 svm_train -q -c 8 letters $name; done; cmp first second

A model sent to standard output is not mixed with the messages.

  $ svm_train -q data model
  $ svm_train data /dev/stdout 2> log | cmp - model
  $ grep -c '^Result' log
  1

An approximate model says what it is, and has a vector for each column of the factor.

  $ svm_train --approximate --rank 20 data model | grep -e approximate -e ^Result
  The model is approximate: the factor captured [0-9]{2}[.0-9]*% of the kernel's trace (re)
  Result: objective *, 20 support vectors, relative duality gap *e-* on the factor (glob)
  $ grep total_sv model
  total_sv 20

Warnings survive -q.

  $ svm_train -q "$DATA/vehicle.train" model
  svm_train: warning: the kernel is nearly the identity on this data, so the model will only recall its training rows; scale the features with --scale, or use a smaller gamma, such as -g scale
  $ svm_train -q --max-time 1e-6 -c 100 "$DATA/letter.train" model
  svm_train: warning: --max-time stopped the run short of the tolerance of 0.001, so the result is not optimal

Cross-validation prints LIBSVM's lines, and writes no model. With a fold for each row there is
nothing random in it, so the score is LIBSVM's too.

  $ head -60 data > Cross
  $ svm_train -v 60 Cross | grep Cross; svm-train -q -v 60 Cross
  Cross Validation Accuracy = 88.3333%
  Cross Validation Accuracy = 88.3333%
  $ svm_train -q -s 3 -v 3 "$DATA/glass.train"
  Cross Validation Mean squared error = [0-9.]+ (re)
  Cross Validation Squared correlation coefficient = [0-9.]+ (re)
  $ test -e Cross.model
  [1]

Another seed draws other folds.

  $ for seed in 1 1 2; do svm_train -q -s 3 -v 3 --seed $seed "$DATA/glass.train" | grep Mean; done |
  >     uniq -c | awk '{ print $1 }'
  2
  1

svm-grid drives it.

  $ for trainer in svm_train svm-train; do
  >   svm-grid -log2c -5,3,8 -log2g -3,-3,1 -v 60 -svmtrain "$(command -v $trainer)" \
  >       -gnuplot null -out null Cross | tail -1
  > done
  8.0 0.125 96.6667
  8.0 0.125 96.6667

Our own search prints its table and the edges, and trains the best point.

  $ cp Cross 'a<b&c'
  $ svm_train -q -v 60 --grid-c 2^-5:8:x16 -g 0.125 --csv grid.csv --plot grid.svg 'a<b&c' best
  Grid search by 60-fold cross-validation; the spread is the folds' standard deviation
              C        gamma             accuracy       spread
              8        0.125             96.6667%        18.1%  best
            0.5        0.125             90.0000%        30.3%
        0.03125        0.125             66.6667%        47.5%
  Best accuracy: 96.6667%, with -c 8 -g 0.125
  The best C is on the upper edge of the grid; widen it with --grid-c
  $ cut -d, -f1,2,5 grid.csv
  C,gamma,best
  0.03125,0.125,0
  0.5,0.125,0
  8,0.125,1
  $ check_model Cross best -c 8 -g 0.125
  $ "$PYTHON" -c '
  > import xml.etree.ElementTree as tree
  > print(*[text.text for text in tree.parse("grid.svg").findall(".//{*}text")][:5], sep="\n")'
  a<b&c
  60-fold accuracy; outlined, the best: C = 8, gamma = 0.125
  66.67%
  90.00%
  96.67%

Ranges add or multiply, upwards or downwards.

  $ svm_train -q -s 1 -t 0 --grid-nu 0.3:0.1:+-0.1,0.2,2^-1 --csv grid.csv data best > /dev/null
  $ cut -d, -f1 grid.csv | xargs
  nu 0.1 0.2 0.3 0.5
  $ for range in 1:8 8:1:x2 1:8:x1 0,1 1,,2 1:1000:+1; do svm_train --grid-c $range data; done
  svm_train: --grid-c: a range is FIRST:LAST:xFACTOR or FIRST:LAST:+STEP, as in 2^-5:2^15:x4
  svm_train: --grid-c: the step x2 does not lead from 8 to 1
  svm_train: --grid-c: the step x1 does not lead from 1 to 8
  svm_train: --grid-c: expected a number above 0, not '0'
  svm_train: --grid-c: expected a number, not ''
  svm_train: --grid-c: more than 100 values
  [1]

SIGUSR1 does not end a run, and SIGTERM ends it with the old model intact and no temporary file. The
run has opened its outputs by the time it opens its data.

  $ mkdir out; mkfifo pipe
  $ svm_train -q pipe out/model &
  $ { kill -USR1 $!; cat data; } > pipe; wait $! && cp out/model model
  $ svm_train -q -c 2 pipe out/model &
  $ { kill -TERM $!; wait $!; } > pipe 2> /dev/null
  [143]
  $ ls -A out; cmp model out/model
  model

An output on standard output, under any name, has it to itself.

  $ svm_train -q data model
  $ for name in - /dev/stdout /dev/fd/1; do svm_train data $name 2>/dev/null | cmp - model; done
  $ svm_train data /dev/null > /dev/null

Nor do messages reach a file through a closed stream's number.

  $ svm_train data unmixed <&- >&-; cmp model unmixed
  svm_train: cannot write to standard output: Bad file descriptor
