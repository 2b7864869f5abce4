Under a real Slurm, which make test-slurm starts. It needs two cores.

  $ TESTDIR=$TESTDIR/../cram; . "$TESTDIR/setup.sh"
  $ cp "$DATA/ionosphere.train" train
  $ ranks_of() { grep -h '"ranks"' "$@"; }
  $ echo 'svm_train -q --timing first.json train model &&
  >   svm_predict -q --timing second.json train model labels >/dev/null' >script

The manual's form joins the tasks, for a script's first tool. So does mpirun in an allocation.

  $ srun --mpi=pmix --nodes=1 --ntasks=2 --cpus-per-task=1 sh script </dev/null 2>&1 | grep ^svm_ | uniq
  svm_predict: this launcher lets each task start MPI once, and an earlier program has; launch each tool by itself
  $ ranks_of first.json
   "ranks": 2,
  $ salloc --quiet --ntasks=2 mpirun svm_train -q --timing inside.json train model </dev/null
  $ ranks_of inside.json
   "ranks": 2,

A task's cores are its threads.

  $ srun --mpi=pmix --ntasks=1 --cpus-per-task=2 svm_train train model </dev/null | grep -o '1 rank of . threads'
  1 rank of 2 threads

One task runs a script whatever MPI support it has, and so does a shell on a terminal, though its
step has other tasks.

  $ for support in none pmi2 pmix; do
  >   srun --mpi=$support --ntasks=1 sh script </dev/null
  >   rm first.json second.json
  >   "$PYTHON" -c 'import pty, sys; pty.spawn(sys.argv[1:])' \
  >     srun --mpi=$support --ntasks=2 --pty sh -c 'test -t 0 || exit 0; . ./script; true' </dev/null >/dev/null
  >   ranks_of first.json second.json | paste -s -d ''
  > done
   "ranks": 1, "ranks": 1,
   "ranks": 1, "ranks": 1,
   "ranks": 1, "ranks": 1,

Tasks that Open MPI cannot join fail, and write nothing.

  $ for support in none pmi2; do
  >   srun --mpi=$support --ntasks=2 svm_train train unwanted </dev/null >/dev/null 2>&1 || echo failed
  > done
  failed
  failed
  $ test ! -e unwanted
