With no option to ask for it, a run gives a right model or an error that names the cause.

  $ . "$TESTDIR/setup.sh"
  $ solved() { svm_train -q "${@:2}" "$1" model && check_model "$1" model "${@:2}"; }
  $ refused() { rm -f model; "$@" model; test $? = 1 -a ! -e model; }

Where the classes' reduced hulls meet, nu-SVC has no margin. The means of the nearest 100 nu rows of
each class are 30.5 + 50 nu and 100.5 - 50 nu, so there is one only past nu = 0.7.

  $ awk 'BEGIN { for (x = 1; x <= 100; x++) print "4 1:" x / 100 "\n7 1:" (x + 30) / 100 }' > overlap
  $ refused svm_train -q -s 1 -t 0 -n 0.3 overlap
  svm_train: overlap: at nu = 0.3 there is no margin between classes 4 and 7; raise -n to about 0.71 or more
  $ refused ranks 3 svm_train -q -s 1 -t 0 -n 0.69 -b 1 -e 0.1 overlap
  svm_train: overlap: at nu = 0.69 there is no margin between classes 4 and 7; raise -n to about 0.71 or more
  $ for nu in 0.{60..70}; do refused svm_train -q -s 1 -t 0 -n $nu overlap; done 2>&1 | grep -c 'about 0.71'
  11
  $ solved overlap -s 1 -t 0 -n 0.71
  $ printf '%s 1:%s\n' 1 1 -1 1 1 2 -1 2 > contrary
  $ refused svm_train -q -s 1 contrary
  svm_train: contrary: at nu = 0.5 there is no margin between classes 1 and -1; no larger nu has one either, so choose another kernel, or C-SVC

Repeated rows lie on a one-class model's boundary. They are inliers, to LIBSVM's predictor too, so at
most nu of the rows are outliers.

  $ awk 'BEGIN { for (i = 0; i < 400; i++) print "1 1:" 1 + i % 3, "2:" 1 + i * i % 7 }' > levels
  $ for kernel in '-g 1' '-g 1e-5' '-t 1' '-g 1 --approximate'; do
  >     svm_train -q -s 2 -n 0.05 $kernel levels model
  >     svm_predict -q levels model ours; svm-predict -q levels model theirs; cmp ours theirs
  >     awk '$1 < 0 { outliers++ } END { print outliers <= 0.05 * NR ? "few" : outliers }' ours
  > done | uniq -c
        4 few

A kernel that is nearly constant is solved as closely as any other, so nearly nu of the rows are outliers.

  $ awk 'BEGIN { for (i = 1; i <= 1000; i++) print "1 1:" 1 + sin(i) / 50, "2:" 1 + sin(i * i) / 50 }' > flat
  $ svm_train -q -s 2 -g 0.001 flat model; svm_predict -q flat model out
  $ grep -c '^-1' out | awk '{ print ($1 >= 490 && $1 <= 500 ? "half" : $1) }'
  half

nu-SVR that fits every row has a tube of no width. The model, in which each row's two variables are
one, still meets the tolerance.

  $ for rows in 140 200; do
  >     awk -v n=$rows 'BEGIN { for (i = 1; i <= n; i++) print sin(7 * i * i), "1:" sin(i), "2:" sin(i * i), "3:" sin(i ^ 3) }' > noise
  >     for gamma in 8 16; do solved noise -s 4 -c 100 -n 0.6 -g $gamma; done
  > done

Class weights move the labels, but leave the probabilities calibrated: their mean is the rare class's
frequency, 5%. Row weights count as repeated rows do, and these make the classes equally frequent.

  $ awk 'BEGIN { for (i = 1; i <= 800; i++) { rare = i % 20 == 0
  >     print rare ? 1 : -1, "1:" 1.5 * rare + sin(i) + sin(i * i), "2:" cos(3 * i) } }' > rare
  $ awk '{ print ($1 > 0 ? 19 : 1) }' rare > weights
  $ found() { svm_predict -q "$@" <(grep '^1' rare) model out; grep -c '^1' out; }
  $ for weighting in '--class-weight balanced' '-w1 19' '--weights weights'; do
  >     svm_train -q -b 1 $weighting rare model; test "$(found)" -ge 28 || echo "too few found"
  >     svm_predict -q -b 1 rare model out
  >     [[ $weighting = --weights* ]] && row_weights=weights || row_weights=/dev/null
  >     paste <(tail -n +2 out) $row_weights |
  >         awk '{ w = $4 ? $4 : 1; sum += w * $2; total += w } END { printf "%.2f\n", sum / total }'
  > done
  0.05
  0.05
  0.50

A one-class search is scored by AUC, which accepting every row does not win, and needs both labels.

  $ awk '{ $1 = -$1 } 1' rare > mostly_normal
  $ svm_train -q -s 2 -v 2 --grid-nu 0.01,0.2 --grid-gamma 0.1 mostly_normal model | grep -o '^Best [A-Z]*'
  Best AUC
  $ refused svm_train -q -s 2 --grid levels
  svm_train: levels: every row has the label 1, so a one-class model that accepts every row would score best; label normal rows 1 and some outliers -1

--metric works with -v. A tiny C answers with the common class, which is right for 19 rows in 20.

  $ for metric in accuracy balanced-accuracy; do svm_train -q -v 4 -c 1e-6 --metric $metric rare; done
  Cross Validation Accuracy = 95%
  Cross Validation balanced accuracy = 50.0000%

A search with a time limit starts from the middle of the grid, and says what it left. Folds of one row
need no solver, so a run with no time scores just one, and a checkpoint carries it to the next run.

  $ printf '1 1:1\n2 1:-1\n' > couple
  $ search() {
  >     svm_train -q --threads 1 --max-time 1e-6 --checkpoint timed -v 2 --grid-c 1,2,4,8,16 --grid-gamma 1,2,4 couple model
  > }
  $ search
  svm_train: no point of the grid could be scored: time ran out
  [1]
  $ search 2> /dev/null | tail -n 2
  14 of 15 points have no score: time ran out
  Best accuracy: 0.00000%, with -c 4 -g 2

An infinite C is a hard margin. Between 1 and 1.01, w is 200, and each coefficient is w^2 / 2.

  $ printf '%s 1:%s\n' 1 3 1 1.01 -1 1 -1 -2 > gap
  $ svm_train -q -t 0 -c inf gap model; awk 'seen { printf "%.5g\n", $1 } /^SV/ { seen = 1 }' model
  20000
  -20000
  $ solved "$DATA/ionosphere.train" -c inf
  $ refused svm_train -q -t 0 -c inf overlap
  svm_train: an infinite C asks for a hard margin, and with this kernel the classes cannot be separated; give a finite -c
  $ refused svm_train -q -s 3 -t 0 -c inf "$DATA/glass.train"
  svm_train: an infinite C asks for a hard margin, and with this kernel no function fits every row within epsilon; give a finite -c

A flag that the problem does not use may have any value.

  $ svm_train -q -t 0 gap model; svm_train -q -t 0 -n 0 -p -1 -g -1 gap wrapped; cmp model wrapped

A precomputed kernel must be symmetric, even where the two entries are on different ranks. Rounding to
six digits is no fault.

  $ kernel() {
  >     awk -v fault=$1 'BEGIN { for (i = 1; i <= 60; i++) { printf "%d 0:%d", i % 2, i
  >         for (j = 1; j <= 60; j++) printf " %d:%.9g", j, (i == j) + 1 + 1e-6 * (i < j) + fault * (i == 3 && j == 58)
  >         print "" } }' > kernel
  > }
  $ kernel 0; solved kernel -t 4
  $ kernel 0.5; refused ranks 3 svm_train -q -t 4 kernel
  svm_train: kernel: the precomputed kernel is not symmetric: K(*) is 1*, but K(*) is 1*; average the matrix with its transpose (glob)

Polynomials of unscaled data are solved, or refused with the remedy.

  $ for degree in 3 8; do solved "$DATA/vehicle.train" -t 1 -d $degree; done
  $ solved "$DATA/glass.train" -s 4 -t 1 -d 5
  $ refused svm_train -q -s 3 -t 1 "$DATA/vehicle.train"
  svm_train: *scale the features* (glob)
  $ refused svm_train -q -t 1 -d 30 -g 100 gap
  svm_train: *overflow*scale the features* (glob)

A second job is refused a checkpoint folder that is in use, and the first goes on. The first is held
at its data, which comes through a pipe.

  $ mkfifo pipe
  $ svm_train -q --checkpoint saved pipe first & first=$!
  $ { refused svm_train -q --checkpoint saved gap; cat overlap; } > pipe
  svm_train: saved: another job is using this checkpoint directory; give each its own
  $ wait $first && check_model overlap first
  $ svm_train -q --checkpoint saved gap model

The same command gives the same bytes, wherever the allocator puts the arrays.

  $ for padding in 0 16 48; do
  >     MALLOC_MMAP_THRESHOLD_=$((1 << (12 + padding / 4))) MALLOC_PERTURB_=$padding \
  >         svm_train -q --approximate --rank 50 -c 10 "$DATA/ionosphere.train" model && cksum < model
  > done | uniq -c | awk '{ print $1 }'
  3
