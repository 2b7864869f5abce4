Edge shapes on 1 to 5 ranks.

  $ . "$TESTDIR/setup.sh"
  $ printf '1 1:1 2:1\n-1 1:-1\n' > fewer_rows_than_ranks
  $ for i in 1 2 3 4 5 6; do printf '1 1:%s 2:1\n-1 1:-%s 3:1\n' 0.$i 0.$i; done > one_class_a_rank
  $ for i in 1 2 3 4 5 6 7; do printf '%s 1:0.%s\n' $((i % 3)) $i; done > one_feature
  $ printf '%s 1:0.5 2:2\n' 1 -1 1 1 -1 > equal_rows
  $ printf '%s\n' 1 -1 1 > no_features

Each shape meets each rank count, and each formulation, once. With the factor too.

  $ shapes=(fewer_rows_than_ranks one_class_a_rank one_feature equal_rows no_features)
  $ for n in 1 2 3 4 5; do
  >     for k in 0 1 2 3 4; do
  >         data=${shapes[k]} s=$(((n + k) % 5))
  >         [ $s = 1 ] && [ $k -ge 3 ] && s=0
  >         ranks $n svm_train -q -s $s --rank $((n % 2 * 2)) $data model && check_model $data model -s $s ||
  >             echo "$data -s $s on $n ranks"
  >     done
  > done

Folds that lose a class, or all their rows, give the same answer on any number of ranks.

  $ for data in "${shapes[@]}"; do
  >     svm_train -q -b 1 -v 3 $data > alone
  >     ranks 5 svm_train -q -b 1 -v 3 $data | diff alone -
  >     ranks 4 svm_train -q -b 1 --approximate --grid-c 1,2 -g 1 $data model > /dev/null
  >     svm-predict -q -b 1 $data model out; ! grep -il 'nan\|inf' model out
  > done
  $ echo '2.5 1:1' > one_row
  $ ranks 3 svm_train -q -s 3 -b 1 one_row model && svm-predict -q one_row model out && cat out
  2.5

What has no answer gets one message.

  $ ranks 3 svm_train -q -s 1 equal_rows model
  svm_train: equal_rows: at nu = 0.5 there is no margin between classes 1 and -1; no larger nu has one either, so choose another kernel, or C-SVC
  [1]
  $ printf '4 1:1\n4 1:2\n' > one_class; ranks 3 svm_train -q one_class model
  svm_train: one_class: every row has the label 4, and classification needs two classes; to find outliers in one class use -s 2
  [1]
  $ seq 10001 > labels; ranks 2 svm_train -q labels model
  svm_train: labels: more than 10000 classes; for regression use -s 3
  [1]

A tube that holds every row, if only just, leaves no support vectors. So it does with --approximate.

  $ awk 'BEGIN { for (i = 0; i <= 40; i++) print 0.1 + i * 0.07, "1:" sin(i) }' > ramp
  $ for tube in 1.4 1000; do
  >     ranks 2 svm_train -q -s 3 -p $tube --approximate ramp model
  >     awk '/^total_sv|^rho/ { printf "%s %.6g\n", $1, $2 }' model
  > done
  total_sv 0
  rho -1.5
  total_sv 0
  rho -1.5
