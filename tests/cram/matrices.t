NumPy's matrices.

  $ . "$TESTDIR/setup.sh"
  $ "$PYTHON" - <<'END'
  > import numpy as n
  > random = n.random.default_rng(1)
  > y = random.integers(1, 4, 300)
  > x = (random.normal(size=(300, 150)) + y[:, None] / 3).astype("f4")
  > n.save("x.npy", x); n.save("wide.npy", x.astype("f8")); n.save("swapped.npy", x.astype(">f8"))
  > n.save("turned.npy", n.asfortranarray(x)); n.save("narrow.npy", x[:, 1:])
  > n.save("y.npy", y); n.save("reals.npy", y.astype("f4")[:, None]); n.save("bytes.npy", y.astype("i1"))
  > n.savetxt("y.txt", y); n.savetxt("words.txt", n.array(["", "a cat", "dog", "emu"])[y], "%s")
  > n.save("texts.npy", y.astype(str)); n.save("cube.npy", x.reshape(300, 10, 15))
  > with open("x.svm", "w") as f:
  >     for label, row in zip(y, x.tolist()):
  >         print(label, *(f"{k + 1}:{v!r}" for k, v in enumerate(row)), file=f)
  > x[7, 3] = n.nan; n.save("hole.npy", x)
  > END

Any type, order and form of labels gives the model that LIBSVM's format does.

  $ svm_train -q --threads 1 -g 0.01 x.svm plain
  $ same() { svm_train -q --threads 1 --no-scale -g 0.01 --labels "$@" model && cmp model plain; }
  $ same y.npy x.npy; same reals.npy wide.npy; same bytes.npy swapped.npy; same y.txt turned.npy
  $ gzip -k turned.npy; same y.npy turned.npy.gz; cat x.npy | same y.npy --format npy -
  $ ranks 3 svm_train -q --threads 1 -g 0.01 x.svm plain
  $ for file in x.npy turned.npy turned.npy.gz; do
  >     ranks 3 svm_train -q --threads 1 --no-scale -g 0.01 --labels y.npy $file model; cmp model plain
  > done

By default the columns are standardised, and classes may be texts.

  $ svm_train --labels words.txt x.npy model | head -n 2
  Matrix: 300 x 150
  Data: 300 rows, 150 features, 3 classes; numbers are standardised
  $ for file in x.npy turned.npy.gz; do
  >     ranks 3 svm_predict --labels words.txt $file model out | sed -n 1p; cmp out words.txt
  > done
  Accuracy = 100% (300/300) (classification)
  Accuracy = 100% (300/300) (classification)
  $ svm_predict -q --decision-values x.npy model out; head -n 1 out | awk -F '\t' '{ print NF }'
  4
  $ svm_train -q --missing impute --labels words.txt hole.npy filled
  $ svm_predict -q hole.npy filled out; cmp out words.txt

What is refused.

  $ try() { svm_train -q "$@" m 2>&1 | sed 's/^svm_train: //'; }
  $ try x.npy
  x.npy: a matrix needs its labels, from --labels FILE
  $ try --labels y.npy hole.npy
  hole.npy: the value at [7, 3] is missing (NaN); see --missing
  $ { echo label; cat words.txt; } > headed; try --labels headed x.npy
  headed: there are 301 labels, but the data has 300 rows; the file must have no header
  $ try --labels texts.npy x.npy
  texts.npy: its values are of the type '<U*', and not float32, float64 or integers; write texts to a text file, one a line (glob)
  $ try --labels y.npy cube.npy
  cube.npy: it has 3 dimensions; reshape it to one row for each example
  $ head -c 9999 x.npy > cut.npy; try --labels y.npy cut.npy; cat cut.npy | try --labels y.npy --format npy -
  cut.npy: the file is cut short: its shape calls for 180128 bytes, and it has 9999
  standard input: the file is cut short
  $ svm_predict narrow.npy model out
  svm_predict: narrow.npy: it has 149 columns, but the model was trained on 150
  [1]

A model without scaling knows its width too, since its support vectors list every column.

  $ "$PYTHON" - <<'END'
  > import numpy as np
  > x = np.load("x.npy")[:, :4]
  > x[:, 3] = 0
  > np.save("four.npy", x); np.save("five.npy", np.c_[x, x[:, 0]])
  > END
  $ for labels in y.npy words.txt; do
  >     svm_train -q --no-scale --labels $labels four.npy m && svm_predict -q four.npy m /dev/null && svm_predict -q five.npy m /dev/null
  > done
  svm_predict: five.npy: it has 5 columns, but the model was trained on 4
  svm_predict: five.npy: it has 5 columns, but the model was trained on 4
  [1]

But a last feature may be too rare for any support vector to have it.

  $ "$PYTHON" - <<'END'
  > import numpy as np
  > np.save("rare.npy", np.c_[np.load("x.npy"), np.arange(300) % 50 == 0])
  > END
  $ svm_predict -q rare.npy plain rare.out; cmp rare.out <(awk '{ print $1 }' x.svm)

A column that varies only by rounding, in either precision, is unused. One of large whole numbers,
or with a large offset, is not.

  $ "$PYTHON" - <<'END'
  > import numpy as np
  > step = np.arange(300) % 3 - 1
  > single = np.float32(0.3) + step.astype("f4") * np.spacing(np.float32(0.3))
  > np.save("flat.npy", np.c_[0.3 + step * np.spacing(0.3), single, 1e7 + step, 1e8 + step / 7, 2500000.5 + step / 2])
  > END
  $ svm_train -q --labels y.npy flat.npy m; awk '$1 == "number" { print ($4 != 0) }' m | xargs
  0 0 1 1 1

Labels and folds have one column, and texts that differ only in letter case need a rule.

  $ for separator in , ' ' '\t'; do awk -v s="$separator" '{ print NR - 1 s $0 }' words.txt > numbered; try --labels numbered x.npy; done
  numbered:1: '0,*' has several columns, and 300 of the 300 lines are different; the file must have one column, without row numbers (glob)
  numbered:1: '0 *' has several columns, * (glob)
  numbered:1: '0 *' has several columns, * (glob)
  $ awk '{ print "image" NR ".png", $0 }' words.txt > named; try --labels named x.npy
  named:1: 'image1.png *' has several columns, * (glob)
  $ awk '{ print "patient", int(NR / 1.5) }' words.txt > patients; try --folds patients x.svm > /dev/null
  $ sed 's/dog/dog, large/' words.txt > commas; try --labels commas x.npy
  $ for row in {1..100}; do printf 'EAST\neast\nwest\n'; done > sites
  $ try --labels y.npy --folds sites x.npy; try --folds sites x.svm
  sites:2: 'east' differs only in letter case from 'EAST' on line 1; choose --letter-case fold or --letter-case keep
  sites:2: 'east' differs only in letter case from 'EAST' on line 1; choose --letter-case fold or --letter-case keep
  $ try --folds sites --letter-case fold -v 3 x.svm
  -v asks for 3 folds, but sites has 2; leave -v out
