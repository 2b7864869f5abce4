  $ . "$TESTDIR/setup.sh"
  $ barrier() { svm_commbench --collective barrier --repeats 1 2>&1 | grep -v '^barrier\|^coll\|warning'; }

Without a launcher MPI is not started: a setting that would stop it does no harm.

  $ OMPI_MCA_pml=none_such barrier
  run *, ranks 1, * (glob)
  1 of 1 results correct

WIDEMARGIN_MPI overrides the search for a launcher.

  $ ranks 2 env WIDEMARGIN_MPI=0 svm_commbench --collective barrier 2>/dev/null | grep -c 'ranks 1'
  2
  $ WIDEMARGIN_MPI=yes barrier
  svm_commbench: WIDEMARGIN_MPI is 'yes', but must be 0 or 1

A launcher's only task starts no MPI either, so a script may run any number of tools.

  $ ranks 1 sh -c 'svm_train -q --timing run.json "$0" model && svm_predict "$0" model labels' \
  >   "$DATA/ionosphere.train" | grep -o '^Accuracy'
  Accuracy
  $ grep mpi_version run.json
   "mpi_version": "none",

--help and --version print once, and start no MPI however many ranks there are.

  $ ranks 3 env OMPI_MCA_pml=none_such sh -c 'svm_train --version; svm_predict --help' | grep -ci '^svm_train (\|^usage'
  2

Under a launcher that this MPI cannot join, each task finds itself alone and says so. These variables
are what another MPI's launcher leaves to a task.

  $ mkdir foreign; PMI_RANK=1 PMI_SIZE=2 svm_train "$DATA/ionosphere.train" foreign/model 2>&1 | grep ^svm_train
  svm_train: this build's MPI (*) cannot join the launcher's tasks, so each would do the whole job; use that MPI's own mpirun, or set WIDEMARGIN_MPI=0 if they are meant to be independent (glob)
  $ PMI_PORT=unused PMI_ID=0 MPI_LOCALNRANKS=2 svm_train --version | wc -l
  1
  $ PMI_PORT=unused PMI_ID=1 MPI_LOCALNRANKS=2 svm_train --version | wc -l
  0
  $ ls foreign

On several ranks a script can start MPI only once. A second tool fails on each, and does not hang.

  $ ranks 2 sh -c 'svm_train -q "$0" once && svm_predict "$0" once labels 2>>second; echo $?' \
  >   "$DATA/ionosphere.train"
  1
  1
  $ uniq second
  svm_predict: this launcher lets each task start MPI once, and an earlier program has; launch each tool by itself

Slurm's tasks without MPI support would each do the whole job.

  $ SLURM_STEP_NUM_TASKS=4 barrier
  svm_commbench: Slurm started 4 tasks without MPI support, so each would do the whole job; use srun --mpi=pmix or mpirun, or set WIDEMARGIN_MPI=0 if they are meant to be independent
  $ SLURM_STEP_NUM_TASKS=4 WIDEMARGIN_MPI=0 barrier | tail -n 1
  1 of 1 results correct

When memory runs out, on every rank or on one while the others wait in a collective, the job ends
with one message.

  $ huge="svm_commbench --collective allreduce --min-bytes 1e15"
  $ own_errors ranks 4 $huge >/dev/null
  svm_commbench: out of memory: * (glob)
  [1]
  $ large="svm_commbench --collective allreduce --repeats 1 --min-bytes 4e8 --max-bytes 4e8"
  $ case $WIDEMARGIN_CFLAGS in
  > *-fsanitize=address*) limit='ASAN_OPTIONS=$ASAN_OPTIONS:max_allocation_size_mb=100' ;;
  > *) limit='ulimit -d 350000;' ;;
  > esac
  $ own_errors ranks 1 $large : -np 1 sh -c "$limit $large" >/dev/null
  svm_commbench: out of memory: * (glob)
  [1]

Ranks must have the same arguments, apart from those that describe a rank's own resources.

  $ cp "$DATA/ionosphere.train" part0; cp "$DATA/ionosphere.test" part1
  $ own_errors ranks 1 svm_train -q part0 mixed : -np 1 svm_train -q part1 mixed
  svm_train: argument 2 is 'part0' on rank 0, but 'part1' on rank 1; every rank must have the same
  [1]
  $ own_errors ranks 2 svm_train -c 1 part0 mixed : -np 1 svm_train -c 100 part0 mixed
  svm_train: argument 1 is '-c 1' on rank 0, but '-c 100' on rank 2; every rank must have the same
  [1]
  $ own_errors ranks 1 svm_train part0 mixed : -np 1 svm_train part0 mixed --no-timing-barrier
  svm_train: argument 3 is missing on rank 0, but '--no-timing-barrier' on rank 1; every rank must have the same
  [1]
  $ own_errors ranks 1 svm_train part0 mixed : -np 1 svm_predict part0 mixed labels
  svm_train: the tool is svm_train on rank 0, but svm_predict on rank 1; every rank must have the same
  [1]
  $ test ! -e mixed
  $ ranks 1 svm_train -q --threads 2 -m 50 part0 mixed : -np 1 svm_train -q part0 --device=cpu mixed
  $ check_model part0 mixed

A tool that only one task runs cannot start MPI, and says why it waits.

  $ : >waiting; mpirun -np 1 sh -c 'svm_train -q part0 lone 2>waiting' : -np 1 sleep 300 </dev/null &>/dev/null &
  $ for attempt in {1..600}; do [ -s waiting ] || sleep 0.1; done; kill $!; wait; head -n 1 waiting
  svm_train: warning: rank 0 has waited 5 seconds for the launcher's other tasks to start MPI; if they do not run this tool, set WIDEMARGIN_MPI=0 for it
