The limits of a job: its time, and its memory.

  $ . "$TESTDIR/setup.sh"

--max-time counts from the start of the process. If it expires before there is anything to train on,
the previous model stays. This pipe never ends.

  $ svm_train -q "$DATA/ionosphere.train" model; cp model previous; mkfifo stalled
  $ exec 3<>stalled; head -n 5 "$DATA/ionosphere.train" >&3
  $ svm_train -q --max-time 0.01 stalled model
  svm_train: --max-time (0.01) expired while reading the data, so nothing was trained and no file was changed
  [1]
  $ ranks 2 svm_train --max-time 1.5 stalled model 2>&1 | sed 's/^ *[0-9.]* s  //' | uniq
  reading the data
  svm_train: --max-time (1.5) expired while reading the data, so nothing was trained and no file was changed
  $ exec 3>&-; cmp model previous

Class pairs that begin after the limit are solved on samples, so the model still knows every class.

  $ awk 'BEGIN { for (i = 1; i <= 12000; i++) print i % 12, "1:" cos(i % 12) + sin(i * i) / 20, "2:" sin(i % 12) + cos(i) / 20 }' > blobs
  $ for flags in '' '-s 1 -n 0.1 -b 1' '--approximate'; do for count in 1 2; do
  >     ranks $count svm_train --max-time 1e-3 --checkpoint "state$count$flags" --checkpoint-interval 1e-4 \
  >         -c 100 -g 10 $flags blobs hurried 2> /dev/null | grep -c 'from a sample'
  >     svm_predict blobs hurried /dev/null | awk '/^Accuracy/ { print ($3 + 0 > 75) }'
  > done; done | xargs
  1 1 1 1 1 1 1 1 1 1 1 1

The rest needs limits on memory, under which a sanitizer cannot start.

  $ case $WIDEMARGIN_CFLAGS in *-fsanitize*) exit 80 ;; esac

Every one of these rows is a support vector, so their cached kernel columns would take 290 MB.

  $ "$PYTHON" - <<'END'
  > import numpy as np
  > random = np.random.default_rng(1)
  > np.save("x.npy", random.normal(size=(12000, 128)).astype("f4"))
  > np.save("y.npy", random.integers(2, size=12000))
  > END
  $ train() { svm_train --threads 2 --no-scale -g 0.01 --labels y.npy "$@" x.npy model; }
  $ measure_peak() { train | sed -n 's/.*peak memory \([0-9]*\) MB.*/\1/p'; }
  $ test "$(measure_peak)" -gt 250

The default budget fits each kind of limit.

  $ (ulimit -v 250000; train -q)
  $ (ulimit -d 200000; train -q)
  $ test "$(SLURM_MEM_PER_NODE=200 measure_peak)" -le 200
  $ test "$(SLURM_MEM_PER_CPU=100 SLURM_CPUS_ON_NODE=2 measure_peak)" -le 200

The factor is optional, so a limit that is too low for OpenBLAS does not stop a job.

  $ svm_train -t 0 -c 0.001 "$DATA/letter.train" model | grep -c '^Stages: factor'
  1
  $ (ulimit -v 200000; svm_train -q --threads 2 -t 0 -c 0.001 "$DATA/letter.train" model)
  $ check_model "$DATA/letter.train" model -t 0 -c 0.001

A failure gives the need, and suggests -m only if working memory is much of it.

  $ (ulimit -v 250000; train -q -m 2000)
  svm_train: out of memory: the process needs at least 2?? MB; set -m below the * MB that it takes, or raise ulimit -v from 244 MB (glob)
  [1]
  $ (ulimit -v 40000; train -q --threads 1)
  svm_train: out of memory: the process needs at least * MB; raise ulimit -v from 39 MB (glob)
  [1]
