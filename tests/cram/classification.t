C-SVC and nu-SVC give LIBSVM's answer with every kernel, on one rank and on three.

  $ . "$TESTDIR/setup.sh"
  $ . "$TESTDIR/formulations.sh"
  $ gram "$DATA/ionosphere.train" "$DATA/ionosphere.train" > gram.train
  $ gram "$DATA/ionosphere.train" "$DATA/ionosphere.test" > gram.test

  $ for t in 0 1 2; do like_libsvm "$DATA/ionosphere" -s 0 -t $t -r 1 -c 4; done
  $ for t in 0 1 2; do like_libsvm "$DATA/ionosphere" -s 1 -t $t -r 1 -n 0.3; done
  $ for s in 0 1; do like_libsvm gram -s $s -t 4 -n 0.3; done

The sigmoid's problem is not convex, and LIBSVM lacks the other three.

  $ for kernel in sigmoid cosine normalized_polynomial laplacian; do
  >     for s in 0 1; do optimal "$DATA/ionosphere" -s $s --kernel $kernel -r 0.1; done
  > done

Eleven classes, with weights on some.

  $ like_libsvm "$DATA/vowel" -c 4 -g 0.5 -w3 2 -w7 0.25 -w3 1.5
  $ like_libsvm "$DATA/vowel" -s 1 -n 0.2 -g 0.5

Probabilities.

  $ calibrated "$DATA/vowel" -c 4 -g 0.5
  $ calibrated "$DATA/vowel" -s 1 -n 0.2 -g 0.5
  $ head -n 3000 "$DATA/letter.train" > letter.train
  $ cp "$DATA/letter.test" .
  $ calibrated letter -c 4 -g 0.02
