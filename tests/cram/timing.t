  $ . "$TESTDIR/setup.sh"
  $ head -n 1500 "$DATA/letter.train" >train
  $ flags="-c 8 -g 0.03"

inspect FILE CODE runs Python on a timing file. total() adds one time over the phases, for a rank.

  $ inspect() {
  >   "$PYTHON" -c "import json
  > run = json.load(open('$1'))
  > phase = {p['name']: p for p in run['phases']}
  > times = 'computation', 'communication', 'synchronization'
  > def total(time, rank): return sum(p[time][rank] for p in run['phases'])
  > $2"
  > }

The table is short, and fits 80 columns.

  $ ranks 3 svm_train --threads 1 --allreduce ring --timing run.json $flags train model >log
  $ sed -n '/^3 ranks/,$p' log >table
  $ sed -n '1,3p;/^read/p;/^total/,$p' table
  3 ranks of 1 thread on cpu (*), allreduce ring (glob)
  seconds                computation      communication    synchronization
  phase              min  mean   max    min  mean   max    min  mean   max  share
  read( +[0-9.]+){9} +\d+% (re)
  total( +[0-9.]+){9} +100% (re)
  Wall time * s, after * s to start MPI; peak memory * MB (glob)
  Parallel efficiency *% = load balance *% x communication *% (glob)
  The timing barriers cost * s, even with no rank late (glob)
  $ awk 'NR > 1 && length > 80 || NR > 20' table

The file names the run, and has one entry for each rank.

  $ inspect run.json "
  > print(run['format'], run['ranks'], run['threads'], run['device'], run['allreduce'], run['rows'])
  > print(run['tool'], run['settings'], run['data'], len(run['run_id']), run['mpi_version'][:8])
  > print(0 < max(run['peak_working_memory_bytes']) < max(run['peak_memory_bytes']))
  > print(run['rounds'] > 0, run['kernel_entries'] > 1500, phase['read']['bytes'] > 10000)"
  1 3 1 cpu ring [500, 500, 500]
  svm_train -c 8 -g 0.03 train 16 Open MPI
  True
  True True True

The phases add up to the wall time: exactly on the rank that it is taken from, and on the others but
for how late they left a barrier. The POP metrics follow from the phases.

  $ inspect run.json "
  > from math import isclose
  > useful = [total('computation', r) for r in range(3)]
  > longest = max(sum(total(time, r) for time in times) for r in range(3))
  > print(isclose(longest, run['wall_seconds'], rel_tol=1e-6))
  > print(isclose(run['load_balance'], sum(useful) / 3 / max(useful), rel_tol=1e-6))
  > print(isclose(run['communication_efficiency'], max(useful) / longest, rel_tol=1e-6))
  > print(isclose(run['parallel_efficiency'], sum(useful) / 3 / longest, rel_tol=1e-6))"
  True
  True
  True
  True

The barriers' cost is part of what each rank spent in them, so it cannot pass the wall time.

  $ inspect run.json "
  > waiting = total('communication', 0) + total('synchronization', 0)
  > print(0 < run['idle_barrier_seconds'] < run['timing_cost_seconds'] <= waiting <= run['wall_seconds'])"
  True

Rank 0 is held up for a second by a slow source of data. On the others that is synchronization, or
communication if there are no timing barriers, as the report then says. The model is the same.

  $ mkfifo slow
  $ held_up() {
  >   { sleep 1; cat train; } >slow &
  >   ranks 3 svm_train --threads 1 --timing held.json "$@" $flags slow held.model | tail -n 1
  >   wait
  >   inspect held.json "print(*(max(times, key=lambda t: phase['read'][t][r]) for r in range(3)))"
  > }
  $ held_up
  The timing barriers cost * (glob)
  computation synchronization synchronization
  $ cp held.model with_barriers.model
  $ held_up --no-timing-barrier
  No timing barriers: waiting is counted as communication
  computation communication communication
  $ cmp held.model with_barriers.model

Predictions with different models are different jobs.

  $ svm_predict -q --timing predict.json train model predictions >/dev/null
  $ inspect predict.json "print(run['tool'], run['settings'], run['data'], run['rows'])"
  svm_predict model train [1500]

Any file name stays text, even one that is not UTF-8.

  $ name=$(printf 'a"b\\ \047\n\303\251\360\237\230\200\377')
  $ cp train "$name"
  $ svm_train -q --timing odd.json $flags "$name" model
  $ inspect odd.json "
  > import shlex
  > print(ascii(run['data']), shlex.split(run['command'])[-2] == run['data'], run['mpi_version'])"
  'a"b\\ \'\n\xe9\U0001f600\ufffd' True none

Sixteen ranks train an optimal model.

  $ ranks 16 svm_train -q --rank 32 $flags train model
  $ check_model train model $flags

A study runs from the data to the page, and finds its series.

  $ RANKS="1 2" REPEATS=1 STUDIES="strong weak threads network" \
  >   "$ROOT/scripts/scaling.sh" study train $flags 2>/dev/null >log
  $ grep 'scaling:\|comparable\|^The ' log
  Strong scaling: svm_train -c 8 -g 0.03 train
  Weak scaling: svm_train -c 8 -g 0.03 train
  Thread scaling: svm_train -c 8 -g 0.03 train
  The network
  The plots are in study/scaling.html
