Cross-validation and grid search.

  $ . "$TESTDIR/setup.sh"
  $ head -n 80 "$DATA/ionosphere.train" > two
  $ head -n 66 "$DATA/vowel.train" > many

Leaving out one row at a time takes no luck, so the result lines must be LIBSVM's. There are never
more folds than rows.

  $ like_libsvm() {
  >     paste <(ranks 3 svm_train -q -e 1e-7 -v 999 "$@") <(svm-train -q -e 1e-7 -v 999 "$@" 2>&1 | grep ^Cross) |
  >         awk -F '\t| = ' '{ print $1, ($2 - $4) ^ 2 <= 1e-9 * $4 * $4 ? "agrees" : $2 " is not " $4 }'
  > }
  $ like_libsvm two
  Cross Validation Accuracy agrees
  $ like_libsvm -s 1 -n 0.3 two
  Cross Validation Accuracy agrees
  $ like_libsvm -s 2 two
  Cross Validation Accuracy agrees
  $ like_libsvm -c 0.8 -g 0.5 many
  Cross Validation Accuracy agrees
  $ like_libsvm -s 3 "$DATA/glass.train"
  Cross Validation Mean squared error agrees
  Cross Validation Squared correlation coefficient agrees

The folds depend on the seed, and not on the ranks or threads.

  $ validate() { "$@" -q -e 1e-6 -v 4 -c 2 -g 0.1 "$DATA/vowel.train"; }
  $ for b in 0 1; do
  >     { validate svm_train -b $b --threads 1; validate svm_train -b $b --threads 3
  >       validate ranks 3 svm_train -b $b; } | uniq | wc -l
  > done
  1
  1
  $ for seed in 0 1 2; do validate svm_train --seed $seed; done | sort -u | wc -l
  3

Every metric and its spread, against LIBSVM on the same folds.

  $ search() {
  >     ranks 2 svm_train -q -e 1e-7 --csv table "${@:3}" $2 "$1" model > /dev/null &&
  >         "$PYTHON" "$TESTDIR/grid_reference.py" "$1" table $2
  > }
  $ for data in "$DATA/ionosphere.train" "$DATA/vehicle.train"; do
  >     for metric in accuracy balanced-accuracy auc; do
  >         search "$data" '' --grid-c 1,4,16 --grid-gamma 0.0001,0.001 --metric $metric
  >     done
  > done
  6 points by accuracy
  6 points by balanced_accuracy
  6 points by auc
  6 points by accuracy
  6 points by balanced_accuracy
  6 points by auc
  $ search "$DATA/glass.train" '-s 3' --grid-c 1,8 --grid-gamma 0.1 --grid-tube 0.1,1
  4 points by mse
  $ search "$DATA/glass.train" '-s 4 -t 0' --grid-c 1,8 --grid-nu 0.2,0.6
  4 points by mse

The default grid is LIBSVM's, and the model is trained at its best point.

  $ svm_train -q --grid --csv table "$DATA/ionosphere.train" model > printed
  $ grep ^Best printed > best; grep -c '%.*%' printed; grep ^These printed
  5
  These are the best 5 of 110 points; --csv FILE writes them all
  $ sed -n '2p;$p' table | cut -d, -f1,2
  0.03125,3.0517578125e-05
  32768,8
  $ wc -l < table
  111
  $ check_model "$DATA/ionosphere.train" model $(sed 's/.*with//' best)
  $ tail -n +2 table | sort -t, -k3,3gr -k1,1g -k2,2g | head -n 1 | cut -d, -f5
  1

However the threads happen to be scheduled, the same command gives the same bytes.

  $ for run in 1 2 3; do
  >     svm_train -q --threads 4 -b 1 --grid-c 1,8 --grid-gamma 0.5 --csv table "$DATA/vowel.train" model > /dev/null
  >     cat table model | cksum
  > done | uniq | wc -l
  1

A point with an infeasible nu is left out, and said to be.

  $ svm_train -q -s 1 -g 0.1 --grid-nu 0.3,0.99 "$DATA/ionosphere.train" model | grep -o '.* points.*infeasible'
  1 of 2 points have no score: *ionosphere.train: nu = 0.99 is infeasible (glob)

--metric scores -v as it scores a grid of that one point.

  $ both() {
  >     paste <(svm_train -q -e 1e-7 -v 5 -c 2 -g 0.1 "$@" | sed 's/^Cross Validation //') \
  >         <(svm_train -q -e 1e-7 --grid -c 2 -g 0.1 "$@" model | sed -n 's/^Best .*: \(.*\), with.*/\1/p') |
  >         awk -F '\t| = ' '{ print $1, $2 == $3 ? "agrees" : $2 " is not " $3 }'
  > }
  $ for metric in balanced-accuracy auc f1 average-precision mcc; do both --metric $metric two; done
  balanced accuracy agrees
  AUC agrees
  F1 agrees
  average precision agrees
  Matthews correlation agrees
  $ for metric in mae r2; do both -s 3 -p 0.1 --metric $metric "$DATA/glass.train"; done
  MAE agrees
  R squared agrees

F1 judges the label 1 unless it is told otherwise. Here every row is given the commoner label, 1.

  $ seq 12 | awk '{ print $1 % 4 ? 1 : 0, "1:1" }' > flat
  $ svm_train -q -v 3 --metric f1 flat; svm_train -q -v 3 --metric f1 --positive 0 flat
  Cross Validation F1 = 0.857143
  Cross Validation F1 = 0.00000

A one-class grid is scored by how it orders normal rows and outliers, and not by how many rows it
accepts. Without outliers there is nothing to score.

  $ seq 60 | awk '$1 % 10 { print 1, "1:" sin($1) / 4, "2:" cos(3 * $1) / 4; next }
  >                       { print -1, "1:" 4 * sin($1), "2:" 4 * cos($1) }' > ring
  $ svm_train -q -s 2 --grid-nu 0.2,0.5 --grid-gamma 0.1,10000 ring model | grep ^Best
  Best AUC: 1.00000, with -g 0.1 -n 0.2
  $ grep -v '^-1' ring > normal; svm_train -q -s 2 --grid normal model
  svm_train: normal: every row has the label 1, so a one-class model that accepts every row would score best; label normal rows 1 and some outliers -1
  [1]

A grid that is cut short has gone from coarse to fine, and counts the points that it left. The time is
doubled until some point is scored, so no speed is assumed. A point's depth is the number of halvings of
the axes that reach it, and every point that is shallower than a scored one must be scored too.

  $ head -n 1500 "$DATA/letter.train" > slow
  $ for seconds in 0.25 0.5 1 2 4 8 16 32 64; do
  >     svm_train -q --grid-c 1:99:+1 --grid-gamma 0.001:0.099:+0.001 --max-time $seconds --csv table slow model \
  >         > printed 2> /dev/null && break
  > done
  $ awk -F, 'function depth(place,  low, end, middle, d) {
  >         for (end = 99; (middle = int((low + end) / 2)) != place; d++)
  >             if (place < middle) end = middle; else low = middle + 1
  >         return d + 0
  >     }
  >     NR > 1 { a = depth((NR - 2) % 99); b = depth(int((NR - 2) / 99)); d = a > b ? a : b
  >              if ($3 == "") { if (!left++ || d < shallowest) shallowest = d } else if (d > deepest) deepest = d }
  >     END { if (shallowest >= deepest) print left " of 9801 points have no score: time ran out" }' table > expected
  $ grep -cxFf expected printed
  1

What cannot be scored.

  $ svm_train -q --grid --metric mse two model
  svm_train: --metric mse is for regression, which c_svc is not
  [1]
  $ svm_train -q --grid -s 3 --metric auc two model
  svm_train: regression can only be scored by --metric mse, mae or r2
  [1]
  $ svm_train -q --grid-c 1 -g 1 -v 999 --metric auc two model
  svm_train: two: no fold holds rows of two classes, so there is no AUC
  [1]
  $ svm_train -q -t 0 --grid-gamma 1,2 two model
  svm_train: c_svc with the linear kernel has no gamma to search for
  [1]
  $ head -n 1 two > one; svm_train -q -s 2 -v 2 one
  svm_train: one: cross-validation needs at least two folds and two rows
  [1]
  $ svm_train -q -v 5 --max-time 1e-6 "$DATA/letter.train"
  svm_train: time ran out before any fold was finished
  [1]

A score from some of the folds says so. With one row to train on, the first needs no solver and no time.

  $ printf '1 1:1\n2 1:-1\n' > couple
  $ svm_train -q -v 2 --max-time 1e-6 --threads 1 couple
  Cross Validation Accuracy = 0%
  svm_train: warning: --max-time stopped the run, so the score is from only 1 fold
