What needs Open MPI, of version 4 or 5: its binding to cores, and its allreduce algorithms.

  $ . "$TESTDIR/setup.sh"
  $ unset OMP_NUM_THREADS
  $ plain_mpirun() { ${PLAIN_MPIRUN:-mpirun} "$@" </dev/null; }

cores LAUNCHER... prints rank 0's threads and its share of the cores.

  $ cores() {
  >   "$@" -q --timing cores.json "$DATA/ionosphere.train" /dev/null
  >   "$PYTHON" -c 'import json; run = json.load(open("cores.json")); print(run["threads"], run["cores"][0])'
  > }

A rank that Open MPI bound to one core by default still gets all the cores, as it does alone. So it
does behind scripts, with MPI started, and with one thread, or two such jobs would share a core.

  $ alone=$(cores svm_train)
  $ test "$(cores plain_mpirun -np 1 svm_train)" = "$alone"
  $ test "$(cores plain_mpirun -np 1 sh -c 'timeout 60 "$@"; true' - svm_train)" = "$alone"
  $ test "$(cores plain_mpirun -np 1 env WIDEMARGIN_MPI=1 svm_train)" = "$alone"
  $ test "$(cores plain_mpirun -np 1 svm_train --threads 1)" = "1 ${alone#* }"

A rank that the user bound keeps to its core.

  $ cores plain_mpirun -np 1 --bind-to hwthread svm_train
  1 1
  $ cores plain_mpirun -np 1 --bind-to hwthread env WIDEMARGIN_MPI=1 svm_train
  1 1
  $ cores plain_mpirun -np 1 --use-hwthread-cpus --map-by slot:PE=1 svm_train
  1 1
  $ cores env OMP_NUM_THREADS=3 svm_train
  3 * (glob)

Open MPI's own monitoring shows each --allreduce in effect. On four ranks, rank 0 sends a ring's 3/2
of the buffer to rank 1 alone; halves and quarters, twice, to ranks 1 and 2; or all of it to both.
Open MPI's own choice differs between these two sizes, so no algorithm passes by being the default.

  $ traffic() {
  >   ranks 4 --mca pml ob1,monitoring --mca pml_monitoring_enable 2 \
  >     --mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename "$PWD/sent" \
  >     svm_commbench --collective allreduce --type float64 --operation sum --repeats 19 \
  >     --allreduce "$1" --min-bytes "$2" --max-bytes "$2" | grep -o "allreduce $1\|. of 1"
  >   awk -v bytes=$((20 * $2)) '$1 == "I" && $3 < 3 { printf "%.1f to %d\n", $4 / bytes, $3 }' sent.0.prof
  > }
  $ for algorithm in ring halving-doubling recursive-doubling; do
  >   traffic $algorithm 4096 | paste -s -d ,
  >   traffic $algorithm 1048576 | paste -s -d ,
  > done
  allreduce ring,1 of 1,1.5 to 1,0.0 to 2
  allreduce ring,1 of 1,1.5 to 1,0.0 to 2
  allreduce halving-doubling,1 of 1,1.0 to 1,0.5 to 2
  allreduce halving-doubling,1 of 1,1.0 to 1,0.5 to 2
  allreduce recursive-doubling,1 of 1,1.0 to 1,1.0 to 2
  allreduce recursive-doubling,1 of 1,1.0 to 1,1.0 to 2

The chunked ring sends the same bytes. Its three reducing steps each send a quarter of a megabyte as
four messages, not one, which makes 20 * 3 * 3 more.

  $ messages() { awk '$1 == "I" && $3 == 1 { print $6 }' sent.0.prof; }
  $ traffic ring 1048576 >/dev/null; plain=$(messages)
  $ traffic ring-chunked 1048576 | paste -s -d ,
  allreduce ring-chunked,1 of 1,1.5 to 1,0.0 to 2
  $ echo $(($(messages) - plain))
  180

A request that cannot be honoured is an error.

  $ own_errors ranks 2 --mca coll ^tuned svm_commbench --allreduce ring
  svm_commbench: --allreduce ring cannot be honoured: this MPI runs without Open MPI's 'tuned' collectives
  [1]

Ranks that ask for different algorithms get an error before their first allreduce.

  $ ranks 2 sh -c 'svm_commbench --allreduce "$(test $OMPI_COMM_WORLD_RANK = 0 && echo auto || echo ring)"'
  svm_commbench: --allreduce is auto on rank 0, and differs on another rank
  [1]
