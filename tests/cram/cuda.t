The CUDA module's sources, run on the host's emulation. This is not a GPU run: gpu/card.t is.

  $ . "$TESTDIR/setup.sh"
  $ . "$TESTDIR/../gpu/suite.sh"
  $ stage "$BUILD/emulation/cuda.so"
  $ train() { svm_train -q "$@" "$DATA/ionosphere.train" model; }

The tools need no CUDA library, and without a driver they say so.

  $ ldd bin/svm_train bin/svm_predict | grep -E 'libcu(da|blas)'
  [1]
  $ "$PYTHON" -c 'import ctypes; ctypes.CDLL("libcuda.so.1")' 2>/dev/null ||
  >   train --device cuda 2>&1 | grep -q -- '--device cuda: no NVIDIA driver is installed'
  $ export LD_LIBRARY_PATH="$BUILD/emulation${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

Every operation agrees with the CPU's: in small pieces, and whole as on a large card.

  $ EMULATED_MEGABYTES=16 quietly compare
  $ EMULATED_MEGABYTES=80000 quietly compare
  $ quietly ranks 3 collectives

A fault at any of the card's calls comes back as a status, and leaks nothing.

  $ quietly faults

Trained models are optimal.

  $ certify_on_one_rank
  $ certify_on_several_ranks

The report names the device and shows the transfers apart. Ranks take the two GPUs in turn.

  $ ranks 3 svm_train --device cuda --timing timing.json "$DATA/ionosphere.train" model >report
  $ grep -o 'on cuda (host emulation 0)\|^Device transfers' report
  on cuda (host emulation 0)
  Device transfers
  $ grep -o 'host emulation [0-9]' timing.json
  host emulation 0
  host emulation 1
  host emulation 0

A GPU that cannot be used is an error that says why, once, and leaves no model.

  $ rm model
  $ EMULATED_GPUS=0 ranks 2 svm_train --device cuda "$DATA/ionosphere.train" model
  svm_train: --device cuda: the NVIDIA driver finds no GPU; see CUDA_VISIBLE_DEVICES
  [1]
  $ EMULATED_FAULT=driver train --device cuda
  svm_train: --device cuda: the NVIDIA driver is too old for CUDA 13
  [1]
  $ EMULATED_CAPABILITY=70 train --device cuda
  svm_train: --device cuda: GPU 0, host emulation 0, has compute capability 7.0, and the least that will do is 7.5
  [1]
  $ EMULATED_FAULT=launch train --device cuda
  svm_train: --device cuda: GPU 0: unspecified launch failure, in panel_make
  [1]

So is one whose float32 products are as rough as TF32's.

  $ EMULATED_FAULT=rounding train --device cuda
  svm_train: --device cuda: host emulation 0 fails its check against the CPU, so use --device cpu: * (glob)
  [1]

A fault on one rank, in the middle of the run, ends all of them.

  $ head -2 "$DATA/ionosphere.train" | EMULATED_CALLS=start svm_train -q --device cuda -s 2 - small
  $ second_rank_has EMULATED_FAILS_FROM=$(($(cat start) + 10)) \
  >   svm_train -q --device cuda -s 2 "$DATA/vowel.train" model
  svm_train: GPU 1: * (glob)
  [1]

Rows or a factor that the GPU cannot hold are refused before training.

  $ EMULATED_MEGABYTES=2 svm_train -q --device cuda "$DATA/letter.train" model
  svm_train: GPU 0 cannot hold this rank's rows: with room to work that takes *.? MB, and 2.0 are free; spread the job over more GPUs, or use --device cpu (glob)
  [1]
  $ EMULATED_MEGABYTES=1 svm_train -q --device cuda -s 2 --rank 500 "$DATA/vehicle.train" model
  svm_train: GPU 0 cannot hold the factor: with room to work that takes *.? MB, and 0.? are free; lower --rank, spread the job over more GPUs, or use --device cpu (glob)
  [1]
  $ test -e model
  [1]

Rows that fit once but not twice are laid out a piece at a time.

  $ wide_rows 250 300 1 >tight
  $ EMULATED_MEGABYTES=1 certify 1 tight -g 0.02 -e 0.1

A shared library finds the module beside itself, whatever its folder is called.

  $ mkdir -p package/widemargin
  $ cp "$WIDEMARGIN_BIN/../lib/libwidemargin.so.1" package
  $ cat >user.c <<'END'
  > #include <stdio.h>
  > #include <widemargin.h>
  > int main(int argc, char **argv)
  > {
  >     wm_context *context;
  >     wm_data *data;
  >     wm_error error;
  >     wm_context_create(&(wm_options){.device = WM_DEVICE_CUDA}, &context, NULL);
  >     puts(wm_data_read(context, argv[argc - 1], NULL, &data, &error) ? error.message : "started");
  >     wm_data_free(data);
  >     wm_context_free(context);
  > }
  > END
  $ $WIDEMARGIN_CC $WIDEMARGIN_CFLAGS -I"$ROOT/include" user.c package/libwidemargin.so.1 \
  >   -Wl,-rpath,"$PWD/package" -o user
  $ mv lib elsewhere
  $ ./user "$DATA/vowel.train"
  `device` cuda: there is no CUDA module at */package/widemargin/cuda.so; * (glob)
  $ cp elsewhere/widemargin/cuda.so package/widemargin
  $ ./user "$DATA/vowel.train"
  started
  $ mv elsewhere lib

The module may be missing, broken, or of another release.

  $ rm lib/widemargin/cuda.so
  $ train --device cuda
  svm_train: --device cuda: there is no CUDA module at */lib/widemargin/cuda.so; make builds it where nvcc is on the PATH (glob)
  [1]
  $ echo >lib/widemargin/cuda.so
  $ train --device cuda
  svm_train: --device cuda: the CUDA module does not load: */cuda.so: file too short (glob)
  [1]
  $ echo 'const char *widemargin_cuda = "0.1/1";' | cc -shared -fPIC -x c -o lib/widemargin/cuda.so -
  $ train --device cuda
  svm_train: --device cuda: */cuda.so is of version 0.1/1, and this program needs *; install the two together (glob)
  [1]

Where nvcc built the real module, it exports one symbol and loads. CUDA's runtime then finds that the
emulation is no driver.

  $ module=$WIDEMARGIN_BIN/../lib/widemargin/cuda.so
  $ [ ! -e "$module" ] || [ "$(nm -D --defined-only --just-symbols "$module" | grep -v ^__odr_asan)" = widemargin_cuda ]
  $ [ ! -e "$module" ] || { stage "$module" && train --device cuda 2>&1 | grep -q 'driver is too old'; }
