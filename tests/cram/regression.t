One-class, epsilon-SVR and nu-SVR give LIBSVM's answer with every kernel, on one rank and on three.

  $ . "$TESTDIR/setup.sh"
  $ . "$TESTDIR/formulations.sh"
  $ gram "$DATA/glass.train" "$DATA/glass.train" > gram.train
  $ gram "$DATA/glass.train" "$DATA/glass.test" > gram.test

  $ for s in 2 3 4; do
  >     for t in 0 1 2; do like_libsvm "$DATA/glass" -s $s -t $t -r 1 -c 4 -n 0.3; done
  >     like_libsvm gram -s $s -t 4 -n 0.3
  >     for kernel in sigmoid cosine normalized_polynomial laplacian; do
  >         optimal "$DATA/glass" -s $s --kernel $kernel -r 0.1
  >     done
  > done

Regression's Laplace scale is LIBSVM's, but for the luck of the folds.

  $ head -n 1500 "$DATA/letter.train" > letter
  $ for s in 3 4; do
  >     svm-train -q -b 1 -s $s -g 0.02 letter libsvm.model
  >     ranks 3 svm_train -q -b 1 -s $s -g 0.02 letter model
  >     awk '/^probA/ { scale[++n] = $2 } END { print (scale[1] / scale[2] - 1) ^ 2 < 0.03 ^ 2 }' model libsvm.model
  > done
  1
  1

One-class marks lie midway between the quintiles of the training rows' values on each side of zero.

  $ ranks 3 svm_train -q -b 1 -s 2 -g 0.02 letter model
  $ svm_predict -q --decision-values letter model values
  $ "$PYTHON" - <<'END'
  > import numpy as np
  > values = np.array([float(line.split()[-1]) for line in open("values") if line[0] != "l"])
  > marks = [line.split()[1:] for line in open("model") if line.startswith("prob_density")][0]
  > sides = [np.quantile(side, np.linspace(0, 1, 6)) for side in (values[values < 0], values[values >= 0])]
  > edges = np.concatenate([sides[0][:5], [0], sides[1][1:]])
  > print(np.allclose(np.array(marks, float), (edges[1:] + edges[:-1]) / 2, atol=0.01 * values.std()))
  > END
  True
