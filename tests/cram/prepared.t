Models that keep their preparation: their folds, their files and their answers.

  $ . "$TESTDIR/setup.sh"
  $ cp "$DATA/penguins.csv" train.csv; cp "$DATA/penguins-new.csv" new.csv

Every metric, against LIBSVM on rows that each fold prepares for itself. One fold has a wild value and
a category of its own, which would change the others' models if they leaked. Some rows are never held
out. A grid of one point must give the same score.

  $ awk -F, -v OFS=, 'NR % 9 == 0 { $4 = "NA" } NR % 13 == 0 { $7 = "NA" } NR == 5 { $5 = 4000 }
  >                   NR % 8 == 5 { $2 = "Anvers" } NR > 1 && NR % 7 == 0 { $1 = "Gentoo" } 1' train.csv > rough.csv
  $ seq 300 | awk '{ print $1 % 4 == 3 ? -1 : "site" $1 % 4 }' > folds
  $ agrees() {
  >     awk -v name="$1" -v want="$2" '{ sub(/.*[=:] /, ""); got = $1 + 0
  >         print name, (got - want) ^ 2 < 1e-9 * want ^ 2 ? "agrees" : got " is not " want }'
  > }
  $ compare() {
  >     want=$("$PYTHON" "$TESTDIR/table_reference.py" rough.csv $1 folds $2 "-e 1e-8 $3")
  >     "${@:4}" -q --label $1 --missing impute --folds folds --metric $2 -e 1e-8 $3 rough.csv |
  >         grep '^Cross\|^Best' | agrees $2 "$want"
  > }
  $ for metric in accuracy balanced-accuracy f1 mcc average-precision; do compare species $metric '-c 0.3' svm_train; done
  accuracy agrees
  balanced-accuracy agrees
  f1 agrees
  mcc agrees
  average-precision agrees
  $ compare species mcc '-c 0.3' ranks 3 svm_train
  mcc agrees
  $ compare body_mass_g mae '-s 3 -c 300' ranks 2 svm_train
  mae agrees
  $ compare body_mass_g r2 '-s 3 -c 300 -p 9' svm_train --grid -g scale
  r2 agrees

After a search, the model is prepared from all the rows.

  $ svm_train -q --label species --grid-c 4 -g 0.1 train.csv searched > /dev/null
  $ svm_train -q --label species -c 4 -g 0.1 train.csv model; cmp searched model

A file of folds must fit the data, and leave something to train on.

  $ head -n 299 folds > short; svm_train -q --label species --folds short train.csv
  svm_train: short: there are 299 folds' names, but the data has 300 rows
  [1]
  $ yes 1 | head -n 161 > one; svm_train -q -s 3 --folds one "$DATA/glass.train"
  svm_train: *glass.train: --folds must hold out some rows, and leave others to train on (glob)
  [1]

A search that is stopped goes on from its checkpoint, on other ranks, to the same table.

  $ search() { "$@" -q --label species --missing impute --metric f1 --grid-c 0.1,1 --grid-gamma 0.1,1 -e 1e-6 rough.csv m; }
  $ search svm_train --csv whole > /dev/null
  $ search svm_train --checkpoint saved --checkpoint-interval 0 --plot /dev/full > /dev/null 2>&1
  [1]
  $ search svm_train --checkpoint saved --no-scale
  svm_train: the checkpoint is from another job, with other data, or data prepared otherwise; delete it, or choose another directory
  [1]
  $ search ranks 2 svm_train --checkpoint saved --csv resumed > /dev/null; cmp whole resumed

LIBSVM refuses the model, and a later format is refused here.

  $ svm-predict "$DATA/glass.test" model out 2>&1 | head -n 1
  unknown text in model file: [widemargin_model]
  $ sed '1s/1/2/' model > later; svm_predict new.csv later out
  svm_predict: later:1: the model is in format 2, which a later release wrote
  [1]

Columns are found by name, with or without the label, and the answers are the classes' names.

  $ svm_predict new.csv model answers | head -n 1
  Accuracy = 100% (33/33) (classification)
  $ tail -n +2 new.csv | cut -d, -f1 | cmp - answers
  $ awk -F, '{ for (k = NF; k > 1; k--) printf "%s;", (NR > 1 ? $k : toupper($k)); print "more" }' new.csv > turned.csv
  $ svm_predict turned.csv model out | head -n 1; cmp out answers
  Answered 33 rows, with no labels to score against
  $ cut -d, -f1-7 new.csv > narrow.csv; svm_predict narrow.csv model out
  svm_predict: narrow.csv:1: the model needs the column 'year', which the table lacks
  [1]
  $ svm_predict "$DATA/glass.test" model out
  svm_predict: *glass.test: the model was trained on a table, and needs one with its columns; if this is one, add --format csv (glob)
  [1]

No row is skipped: a missing value is filled in or refused, and an unseen category is counted.

  $ sed '3s/Torgersen\|Biscoe\|Dream/Anvers/; 9s/Torgersen\|Biscoe\|Dream/Ross/; 4s/,[0-9.]*,/,,/; 5s/^[A-Za-z]*//' new.csv > odd.csv
  $ svm_predict odd.csv model out
  svm_predict: odd.csv:4: column 'bill_length_mm': the value is missing; to fill it in from the training rows, give --missing impute
  [1]
  $ own_errors ranks 3 svm_predict --missing impute odd.csv model out > report; head -n 2 report; wc -l < out
  svm_predict: warning: odd.csv: column 'island': 2 rows have an unseen category, the first 'Anvers' on line 3; it counts as none of training's
  Accuracy = * (*/32) (classification) (glob)
  The scores leave out 1 row with no label
  33
  $ sed '2s/male/MALE/' new.csv > loud.csv; svm_predict -q loud.csv model out
  svm_predict: loud.csv:2: column 'sex': '*MALE' differs only in letter case from the category '*male'; respell it, or give --letter-case fold or keep (glob)
  [1]
  $ svm_predict -q --letter-case fold loud.csv model out; cmp out answers

Ranks keep the rows' order, over several blocks.

  $ { cat new.csv; for k in $(seq 200); do tail -n +2 new.csv; done; } > long.csv
  $ ranks 3 svm_predict -q long.csv model out; tail -n +2 long.csv | cut -d, -f1 | cmp - out

svm_predict's metrics, on decision values and answers that are known: x - 2.5 is positive for "yes".

  $ printf 'y,x\nno,2\nyes,3\n' > line.csv; svm_train -q -t 0 -c 100 --label y line.csv line
  $ printf 'y,x\nyes,5\nno,4\nyes,3\nno,2\nyes,1\nno,0\nno,-1\n' > known.csv
  $ ranks 2 svm_predict -q --metric f1,mcc,auc,average-precision,balanced-accuracy --positive yes known.csv line out
  Test balanced accuracy = 70.8333%
  Test AUC = 0.750000
  Test F1 = 0.666667 (class yes)
  Test average precision = 0.755556 (class yes)
  Test Matthews correlation = 0.416667
  $ printf 'y,x\n0,0\n2,1\n' > rise.csv; svm_train -q -s 3 -t 0 -p 0 -c 100 --label y rise.csv rise
  $ printf 'y,x\n1,0\n4,2\n7,2\n' > off.csv; svm_predict -q --metric mae,r2 off.csv rise out
  Test MAE = 1.33333
  Test R squared = 0.444444

svm_report gives that last model's weights by name: y = 2x, with x of mean 0.5 and deviation 0.5.

  $ svm_report --model rise
  Model: epsilon_svr, linear kernel
  Support vectors: 2, with coefficients up to 0.5 in size
  Label: y
  
  Columns: 1
    x                         number, less 0.5, over 0.5
  
  Weights of the prepared features:
               1  x
               1  (intercept)
  $ svm_report --csv --model rise | awk -F, -v OFS=, 'NR > 1 { $5 = sprintf("%.3f", $5); $6 = sprintf("%.3f", $6 + 1e-9) } 1'
  positive,negative,column,category,weight,raw_weight
  ,,"x",,1.000,2.000
  ,,,,1.000,0.000

With many classes the weights are abridged, but the CSV has them all, and gives the decision values.

  $ svm_train -q --scale -t 0 "$DATA/vowel.train" vowels; svm_report --model vowels | grep -c ^Weights
  6
  $ head -n 1 "$DATA/vowel.test" > row; svm_predict -q --decision-values row vowels values
  $ svm_report --csv --model vowels | awk -F, 'BEGIN {
  >         getline < "row"; n = split($0, cells, "[ :]"); for (k = 2; k < n; k += 2) x[cells[k]] = cells[k + 1]
  >         getline < "values"; split($0, values, " ") }
  >     NR > 1 { sum += $6 * ($3 == "" ? 1 : x[$3]) }
  >     NR > 1 && $3 == "" { right += (sum - values[1 + ++pairs]) ^ 2 < 1e-12; sum = 0 }
  >     END { print right " of " pairs }'
  55 of 55

A table's regression suits its defaults to a target in grams, unless either is given.

  $ for flags in '' '-p 5'; do svm_train -s 3 $flags --label body_mass_g train.csv grams | grep -o ', C .*'; done
  , C 1024, tube 102.4
  , C 1, tube 5

Names stay text, in the answers and in a spreadsheet, and a second run replaces the first's outputs.

  $ printf 'y,x\n"=1+2, ""#3""",1\n10:30,5\n' > names.csv; svm_train -q --label y names.csv named
  $ for run in 1 2; do svm_predict -q --confusion matrix.csv names.csv named out.csv; done; cat out.csv matrix.csv
  "'=1+2, ""#3"""
  10:30
  label,"10:30","'=1+2, ""#3"""
  "10:30",1,0
  "'=1+2, ""#3""",0,1
  $ printf 'y,x\n+1,1\n-1.0,5\n1,0\n+1,2\n' > spelt.csv; svm_train -q -c 9 --label y spelt.csv spelt
  $ svm_predict -q spelt.csv spelt - | xargs
  +1 -1.0 +1 +1

On a pipe each row is answered before the next is sent, in either format.

  $ converse() {
  >     coproc SERVER { svm_predict -q "${@:3}" - "$2" -; }
  >     skip=$([ $# -gt 2 ] && echo 1)
  >     while read -r row; do
  >         echo "$row" >&"${SERVER[1]}"
  >         [ "$skip" ] || { read -r -t 120 answer <&"${SERVER[0]}" && echo "$answer"; }
  >         skip=
  >     done < "$1"
  >     exec {SERVER[1]}>&-; wait
  > }
  $ converse new.csv model --format csv | cmp - answers
  $ svm_train -q --scale "$DATA/vehicle.train" scaled; svm_predict -q "$DATA/vehicle.test" scaled answers
  $ converse "$DATA/vehicle.test" scaled | cmp - answers

--scale gives what standardising both files by hand does, and leaves sparse rows sparse.

  $ "$PYTHON" -c 'import sys, numpy as n, svmutil as s
  > (y, a), (z, b) = ((y, x.toarray()) for y, x in (s.svm_read_problem(sys.argv[1] + e, True) for e in (".train", ".test")))
  > m = s.svm_train(y.tolist(), ((a - a.mean(0)) / a.std(0)).tolist(), "-q -e 1e-6")
  > for p in s.svm_predict([], ((b - a.mean(0)) / a.std(0)).tolist(), m, "-q")[0]: print(int(p))' "$DATA/vehicle" | cmp - answers
  $ seq 40 | awk '{ print $1 % 2, "1:" $1, $1 * 1000 ":8" }' > sparse; svm_train -q --scale -t 0 sparse model
  $ sed '1,/^SV/d' model | awk '{ print NF, substr($3, index($3, ":")) }' | sort -u
  3 :1

With a plain model, likely slips get a warning, and the run goes on.

  $ svm_scale -s ranges "$DATA/vehicle.train" > scaled.train; svm_train -q scaled.train plain
  $ svm_scale -r ranges "$DATA/vehicle.test" > scaled.test; svm_predict -q scaled.test plain out
  $ svm_predict -q "$DATA/vehicle.test" plain out
  svm_predict: warning: 211 of the first 211 rows lie far outside the range of the support vectors; were they scaled as the training rows were? svm_train --scale keeps the scaling in the model
  $ svm_train -q -s 2 scaled.train outliers; svm_predict -q "$DATA/vehicle.test" outliers out
  $ awk '{ for (k = 2; k <= NF; k++) { split($k, p, ":"); $k = p[1] - 1 ":" p[2] } } 1' scaled.test > shifted
  $ svm_predict -q shifted plain out
  svm_predict: warning: the rows' indices run from 0 to 17, and the model's from 1 to 18; are they shifted by one?
  $ seq 120 | awk '{ print 7 * $1, "1:" $1 / 120 }' > prices; svm_train -q prices model
  svm_train: warning: the labels make 120 classes, 120 of them of one row; if they are a quantity, use -s 3 for regression
  $ seq 240 | awk '{ print $1 % 120, "1:" $1 / 240 }' > many; svm_train -q many model

A row of only missing values is imputed or refused, so that no later prediction shifts. Only those
that end the file are skipped.

  $ printf 'y,a,b\nlow,0,0\nlow,1,0\nlow,0,1\nhigh,9,9\n' > two.csv; svm_train -q -c 10 --label y two.csv two
  $ printf 'a,b\n9,9\n,\n\n9,9\n,\n,\n\n' > gaps.csv
  $ svm_predict -q gaps.csv two filled
  svm_predict: gaps.csv:3: column 'a': the value is missing; to fill it in from the training rows, give --missing impute
  [1]
  $ svm_predict -q --missing impute gaps.csv two filled; xargs < filled
  high low high
  $ svm_train -q -c 10 --label y --ignore b two.csv narrow; printf 'a\n9\n\n9\n\n' > lines.csv
  $ svm_predict -q --missing impute lines.csv narrow filled; xargs < filled
  high low high

The same holds where they end a block, a rank's part of one, or what has arrived on a pipe.

  $ { echo a,b; echo 9,9; yes , | head -n 2500000; echo 9,9; yes , | head -n 2500000; } > long.csv
  $ for count in 1 3; do ranks $count svm_predict -q --missing impute long.csv two filled; uniq -c filled | xargs; done
  1 high 2500000 low 1 high
  1 high 2500000 low 1 high
  $ ranks 3 svm_predict -q long.csv two filled
  svm_predict: long.csv:3: column 'a': the value is missing; to fill it in from the training rows, give --missing impute
  [1]
