The automatic choice of device, on the host's emulation of a GPU.

  $ . "$TESTDIR/setup.sh"
  $ . "$TESTDIR/../gpu/suite.sh"
  $ stage "$BUILD/emulation/cuda.so"
  $ export LD_LIBRARY_PATH="$BUILD/emulation${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
  $ device() { grep -o 'on c[a-z]* ([^)]*)'; }

Small jobs do not even load the driver, as --device cuda does.

  $ loads_driver() { LD_DEBUG=files "$@" 2>&1 | grep -q libcuda && echo yes || echo no; }
  $ loads_driver svm_train --device cuda "$DATA/ionosphere.train" model
  yes
  $ loads_driver svm_train "$DATA/ionosphere.train" model
  no
  $ loads_driver svm_train -v 5 "$DATA/vowel.train"
  no
  $ loads_driver svm_predict "$DATA/ionosphere.train" model predictions
  no

The choice goes by counts, so many rows that are easy to separate make a job that is large to it and
yet quick to emulate.

  $ awk 'BEGIN { srand(1); for (i = 0; i < 200000; i++) print i % 2, "1:" rand() + 2 * (i % 2), "2:" rand() }' >many
  $ flags='--threads 1 -c 10 -g 0.1 --rank 0'
  $ EMULATED_CALLS=calls svm_train $flags many on_gpu | device
  on cuda (host emulation 0)
  $ check_model many on_gpu -c 10 -g 0.1
  $ svm_train $flags --device cpu many on_cpu | device
  on cpu (*) (glob)

A card that is absent, fails its check, or has no room for the rows means the CPU's own model.

  $ EMULATED_GPUS=0 svm_train $flags many model | device && cmp model on_cpu
  on cpu \([^,]*\) (re)
  $ EMULATED_FAULT=rounding svm_train $flags many model | device && cmp model on_cpu
  on cpu (*, after the GPU failed) (glob)
  $ EMULATED_MEGABYTES=4 svm_train $flags many model | device && cmp model on_cpu
  on cpu \([^,]*\) (re)

One that is lost, or filled by another program, during the run leaves the rest to the CPU.

  $ head -2 many | EMULATED_CALLS=start svm_train -q --device cuda - model
  $ midway=$(((3 * $(cat start) + $(cat calls)) / 4))
  $ EMULATED_FAILS_FROM=$midway svm_train $flags many model | device
  on cpu (*, after the GPU failed) (glob)
  $ check_model many model -c 10 -g 0.1
  $ EMULATED_FAULT=full EMULATED_FAILS_FROM=$midway svm_train $flags many model | device
  on cpu (*, after the GPU failed) (glob)
  $ check_model many model -c 10 -g 0.1

Ranks stay in step when only one has a card, or one loses it, even without the timing barriers.

  $ second_rank_has EMULATED_GPUS=0 svm_train -q $flags --timing timing.json many model
  $ check_model many model -c 10 -g 0.1
  $ grep -o 'host emulation [0-9]\|after the GPU failed' timing.json
  host emulation 0
  $ second_rank_has EMULATED_FAILS_FROM=$midway \
  >   svm_train -q $flags --no-timing-barrier --timing timing.json many model
  $ check_model many model -c 10 -g 0.1
  $ grep -o 'host emulation [0-9]\|after the GPU failed' timing.json
  host emulation 0
  after the GPU failed
