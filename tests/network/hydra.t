MPICH's launcher, which make test-mpich puts on the path as mpirun.

  $ . "$TESTDIR/../cram/setup.sh"

With -pmi-port it identifies its tasks by other variables. They still make one job.

  $ mpirun -pmi-port -np 2 svm_train --threads 1 "$DATA/ionosphere.train" model </dev/null | grep -o '^. ranks* of'
  2 ranks of
