  $ . "$TESTDIR/setup.sh"

same FILE FILE: whether two tables agree, to the six digits that probabilities have.

  $ same() {
  >   paste "$1" "$2" | awk '{ for (k = 1; k <= NF / 2; k++) if (NF % 2 || ($k - $(k + NF / 2))^2 > 4e-12) bad++ }
  >     END { if (bad || !NR) print bad + 0, "differences" }'
  > }

Models cross to LIBSVM and back, with the same predictions and result lines.

  $ compare() {
  >   set=$1 b=$2; shift 2
  >   for trainer in svm_train svm-train; do
  >     $trainer -q -b $b "$@" "$DATA/$set.train" model
  >     svm-predict -b $b "$DATA/$set.test" model theirs > expected
  >     svm_predict -b $b "$DATA/$set.test" model ours | sed -n "1,$(wc -l < expected)p" | diff - expected
  >     same ours theirs
  >   done
  > }
  $ for kernel in 0 1 2 3; do compare ionosphere 0 -t $kernel; done
  $ compare ionosphere 1 -s 1; compare ionosphere 0 -s 2
  $ compare glass 0 -s 3; compare glass 1 -s 4
  $ compare vowel 0; compare vowel 1
  $ head -1 ours
  labels 1 2 3 4 5 6 7 8 9 10 11

LIBSVM's Python binding loads our model, and finds the same decision values.

  $ svm_train -q "$DATA/vowel.train" model
  $ svm_predict -q --decision-values "$DATA/vowel.test" model ours
  $ "$PYTHON" -c '
  > import sys
  > import svmutil
  > labels, rows = svmutil.svm_read_problem(sys.argv[1])
  > predicted, _, values = svmutil.svm_predict(labels, rows, svmutil.svm_load_model("model"), "-q")
  > for label, row in zip(predicted, values):
  >     print(label, *row)' "$DATA/vowel.test" > theirs
  $ same ours theirs

Rows stay in order on any number of ranks, with fewer rows than ranks too.

  $ ranks 3 svm_predict -q --decision-values "$DATA/vowel.test" model three; same ours three
  $ head -2 "$DATA/vowel.test" > two
  $ ranks 3 svm_predict -q --decision-values two model three; same <(head -2 ours) three

With 100 classes a batch is cut into slices. Here each class is one point, and so is each row.

  $ seq 100 | awk '{ print $1, "1:" $1 }' > points
  $ svm-train -q -t 0 points model
  $ seq 4001 | awk '{ k = $1 * 37 % 97 + 1; print k, "1:" k }' > rows
  $ svm_predict -q rows model - | cmp - <(cut -d' ' -f1 rows)
  $ ranks 3 svm_predict rows model ours | sed -n 1,5p; cmp ours <(cut -d' ' -f1 rows)
  Accuracy = 100% (4001/4001) (classification)
  
  By true label; --confusion FILE writes the whole confusion matrix
   label        rows  precision     recall
       1          41    100.00%    100.00%

A model by hand: f(x) = x - 1, positive for label 4. Label 9 is not one of its classes.

  $ cat > model <<END
  > svm_type c_svc
  > kernel_type linear
  > nr_class 2
  > total_sv 2
  > rho 1
  > label 4 2
  > nr_sv 1 1
  > SV
  > 0.5 1:2
  > -0.5
  > END
  $ printf '4 1:3\n4 1:2\n4 1:1\n2 1:-0.5\n9 1:5\n' > rows
  $ svm_predict --decision-values --confusion matrix.csv --timing run.json rows model out | sed -n 1,8p
  Accuracy = 60% (3/5) (classification)
  Decision values are positive for label 4, and negative for 2
  
  Confusion matrix: true labels down, predicted labels across
   label  2 4       rows  precision     recall
       2  1 0          1     50.00%    100.00%
       4  1 2          3     66.67%     66.67%
   other  0 1          1
  $ cat out matrix.csv
  4 2
  4 1
  2 0
  2 -1.5
  4 4
  label,2,4
  2,1,0
  4,1,2
  other,0,1
  $ "$PYTHON" -c 'import json; print(*[p["name"] for p in json.load(open("run.json"))["phases"]][:4])'
  load_model read predict write

Labels in a test file may be placeholders, whose rows are not scored, and it may be empty.

  $ printf '%s 1:3\n' 4 0.5 nan -Inf 1e30 '?' NA > unknown
  $ svm_predict unknown model guesses | sed -n 1p; xargs < guesses
  Accuracy = 33.3333% (1/3) (classification)
  4 4 4 4 4 4 4
  $ printf '? 1:3\n? 1:1\n' | svm_predict - model guesses | sed -n 1p
  Answered 2 rows, with no labels to score against
  $ ranks 3 svm_predict -q /dev/null model guesses; wc -c < guesses
  0
  $ echo '1:3 2:1' | svm_predict - model guesses
  svm_predict: standard input:1: the row starts with '1:3' and has no label
  [1]

R's e1071 fills the keys that do not apply with zeros.

  $ sed 's/c_svc/nu_svr/; s/^label.*/label 0 0\nprobA 0.5\nprobB 0/; s/^nr_sv.*/nr_sv 0 0/' model > from_r
  $ svm_predict -q rows from_r - | xargs
  2 1 0 -1.5 4
  $ sed 's/nu_svr/one_class/; s/^probA.*/probA 0/' from_r | svm_predict -q rows - - | xargs
  1 1 -1 -1 1

Ranks that each read a part of a large file give the same rows and scores, and number rows alike.

  $ seq 60000 | awk '{ print $1 % 3 * 2, "1:" $1 % 7 }' > many
  $ for each in model from_r; do
  >     svm_predict many $each alone | sed -n 1,2p > scores
  >     ranks 3 svm_predict many $each together | sed -n 1,2p | diff - scores; cmp alone together
  > done
  $ rm alone together; svm_predict -q --confusion alone many model /dev/null
  $ ranks 3 svm_predict -q --confusion together many model /dev/null; cmp alone together
  $ sed '35000s/:.*/:1e308/; 50000s/:.*/:1e308/' many > huge; sed 's/^0.5/1e9/' model > steep
  $ ranks 3 svm_predict huge steep /dev/null
  svm_predict: huge: the kernel overflows on row 35000; scale it as the training data was
  [1]

LIBSVM's model of a single class predicts that class.

  $ head -2 rows > fours; svm-train -q fours single
  $ svm_predict -q rows single - | xargs
  4 4 4 4 4

Failures are one message on any number of ranks, and leave the old output and the inputs alone.

  $ cat out rows model > before
  $ svm_predict rows model; svm_predict -b 1 rows model out
  svm_predict: too few arguments; usage: svm_predict [options] data model output (see --help)
  svm_predict: model: the model has no probabilities; train it with -b 1
  [1]
  $ svm_predict model rows out; svm_predict rows out model; svm_predict out model rows
  svm_predict: model: this is a model; are the arguments swapped? The order is data, model, output
  svm_predict: model: this is a model; are the arguments swapped? The order is data, model, output
  svm_predict: rows: the output would overwrite a file that is not a file of predictions; check the order of the arguments, or remove the file
  [1]
  $ printf '4 1:3\n4 1:oops\n' > bad; ranks 3 svm_predict bad model out
  svm_predict: bad:2: value 'oops' of index 1 is not a number
  [1]
  $ printf '4 1:3\n4 1:1e308\n' > huge; sed 's/^0.5/1e9/' model > steep
  $ ranks 3 svm_predict huge steep out
  svm_predict: huge: the kernel overflows on row 2; scale it as the training data was
  [1]
  $ ranks 3 svm_predict rows missing out
  svm_predict: missing: cannot read: No such file or directory
  [1]
  $ ranks 3 svm_predict rows model /dev/full
  svm_predict: /dev/full: cannot write: No space left on device
  [1]
  $ cat out rows model | cmp - before
