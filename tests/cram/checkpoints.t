Checkpoints. Resuming from every stage is in test_mpi_resume.c.

  $ . "$TESTDIR/setup.sh"
  $ head -n 4000 "$DATA/letter.train" > data
  $ train() { svm_train -q --checkpoint saved -c 10 -g 0.02 "$@" data model; }

Runs killed with SIGKILL resume on another number of ranks. make test-resume has fifty.

  $ "$PYTHON" "$ROOT/tests/resume.py" 3 | cut -d , -f 1,3
  0: killed at work on 4 ranks, certified on 2
  1: killed in a save on 2 ranks, certified on 3
  2: killed at work on 1 ranks, certified on 4

A time limit leaves a checkpoint.

  $ train --max-time 1e-6
  svm_train: warning: --max-time stopped the run short of the tolerance of 0.001, so the result is not optimal; the same command goes on from the checkpoint
  $ cp saved/widemargin.checkpoint good

One from another job is refused with the reason, and left alone.

  $ train -c 20
  svm_train: the checkpoint is from another job: C was 10, not 20; delete it, or choose another directory
  [1]
  $ train -v 5
  svm_train: the checkpoint is from another job, with another choice of folds or a grid; delete it, or choose another directory
  [1]
  $ train -w1 2
  svm_train: the checkpoint is from another job, with other class weights; delete it, or choose another directory
  [1]
  $ train --rows 3999
  svm_train: the checkpoint is from another job: the number of rows was 4000, not 3999; delete it, or choose another directory
  [1]
  $ sed '1234s/ 1:[0-9]*/ 1:99/' data > changed
  $ ranks 3 svm_train -q --checkpoint saved -c 10 -g 0.02 changed model
  svm_train: the checkpoint is from another job, with other data; delete it, or choose another directory
  [1]
  $ cmp good saved/widemargin.checkpoint

The directory's lock is an fcntl lock, which cluster file systems share among their nodes.

  $ "$PYTHON" -c 'import fcntl, subprocess, sys
  > lock = open("saved/widemargin.lock", "w"); fcntl.lockf(lock, fcntl.LOCK_EX); subprocess.run(sys.argv[1:])
  > ' svm_train -q --checkpoint saved -c 10 -g 0.02 data model
  svm_train: saved: another job is using this checkpoint directory; give each its own

A damaged one is never used.

  $ head -c -8 good > saved/widemargin.checkpoint; train
  svm_train: saved/widemargin.checkpoint: the checkpoint is damaged: its checksum is wrong; delete it to start afresh
  [1]
  $ : > saved/widemargin.checkpoint; train
  svm_train: saved/widemargin.checkpoint: the checkpoint is damaged: its checksum is wrong; delete it to start afresh
  [1]
  $ cp good saved/widemargin.checkpoint
  $ printf 'X' | dd of=saved/widemargin.checkpoint bs=1 seek=300 conv=notrunc status=none; train
  svm_train: saved/widemargin.checkpoint: the checkpoint is damaged: its checksum is wrong; delete it to start afresh
  [1]
  $ cp data saved/widemargin.checkpoint; train
  svm_train: saved/widemargin.checkpoint: this is not a checkpoint; delete it to start afresh
  [1]

The same rows in another file, with other limits, are the same job. Success removes the checkpoint.

  $ cp good saved/widemargin.checkpoint; gzip < data > moved.gz
  $ ranks 2 svm_train --checkpoint saved -m 50 -c 10 -g 0.02 moved.gz model | grep ^Resuming
  Resuming from the checkpoint of run [0-9a-f]{16} (re)
  $ check_model data model -c 10 -g 0.02
  $ ls -A saved

A file in format 1, saved late in a grid search's final training, opens in every release.

  $ awk '$1 < 3' "$DATA/vowel.train" | head -n 24 > few
  $ tune() { svm_train -q -b 1 -e 1e-8 -g 0.5 --grid-c 0.1,4 -v 2 "$@" few model && cat model; }
  $ cp "$ROOT/tests/fuzz/seeds/checkpoint/format1" saved/widemargin.checkpoint
  $ diff <(tune --checkpoint saved | tr ' ' '\n' | cut -c1-5) <(tune | tr ' ' '\n' | cut -c1-5)
  $ ls -A saved

SIGUSR1 saves long before the interval. The data comes through a pipe, which the tool opens only
once it is ready for the signal.

  $ mkfifo pipe
  $ svm_train -q --checkpoint saved --checkpoint-interval 9999 --grid pipe model > /dev/null & pid=$!
  $ { kill -USR1 $pid; cat "$DATA/letter.train"; } > pipe
  $ while kill -0 $pid && [ ! -e saved/widemargin.checkpoint ]; do sleep 0.02; done
  $ { kill -KILL $pid; wait $pid; } 2> /dev/null; ls -A saved
  widemargin.checkpoint
  widemargin.lock

A directory that cannot be used is found before training.

  $ svm_train -q --checkpoint data/saved data model
  svm_train: data/saved: cannot make the checkpoint directory: Not a directory
  [1]

SIGUSR1 to the whole process group does not end the program that is unpacking the data.

  $ mkfifo slow.gz; setsid svm_train -q slow.gz unpacked.model & group=$!
  $ { until grep -qs "(gzip) . [0-9]* $group " /proc/[0-9]*/stat; do sleep 0.02; done
  >   kill -USR1 -- -$group; gzip -c "$DATA/ionosphere.train"; } > slow.gz
  $ wait $group
