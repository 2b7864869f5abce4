The build's checks of the C compiler and of nvcc.

  $ . "$TESTDIR/setup.sh"
  $ unset MAKEFLAGS NVCC
  $ build() { make -s --no-print-directory -C "$ROOT" BUILD="$PWD/build" BIN="$PWD/bin" "$@" 2>&1 | grep -v '^make'; echo "status ${PIPESTATUS[0]}"; }

An older compiler gets one error, before anything is compiled. A variable lifts the check.

  $ printf '#!/bin/sh\nexec %s -U__GNUC__ -D__GNUC__=13 -U__clang_major__ "$@"\n' "$WIDEMARGIN_CC" >old-gcc
  $ chmod +x old-gcc
  $ build -j 4 CC="$PWD/old-gcc" NVCC= library
  WideMargin requires GCC 16 or later (or Clang 22), but CC=*/old-gcc is GCC 13. Name a newer compiler with make CC=..., or try this one with make ALLOW_OLD_COMPILER=1. (glob)
  status 2
  $ find build -name '*.o' 2>/dev/null | wc -l
  0
  $ build CC="$PWD/old-gcc" ALLOW_OLD_COMPILER=1 "$PWD/build/src/core/error.o"
  status 0

A stand-in for a toolkit, whose nvcc accepts only the host compiler that $ACCEPTED names.

  $ mkdir -p cuda/{bin,include,lib64} compilers; touch cuda/include/cublas_v2.h cuda/lib64/libcudart_static.a
  $ cat >cuda/bin/nvcc <<'END'
  > #!/bin/sh
  > case "$*" in
  > --version) echo "Cuda compilation tools, release ${RELEASE:-13.0}, V0" ;;
  > --list-gpu-code) echo sm_90 ;;
  > "-ccbin "*"/$ACCEPTED "*) ;;
  > *) echo 'host_config.h:137:2: error: #error -- unsupported GNU version! See the manual.' >&2; exit 1 ;;
  > esac
  > END
  $ touch compilers/g++-{9,14,15,16}; chmod +x cuda/bin/nvcc compilers/*
  $ PATH=$PWD/cuda/bin:$PWD/compilers:$PATH

The probe finds that compiler, and the kernels' commands name it.

  $ probe() { "$ROOT/scripts/probe_nvcc.sh" nvcc cuda cuda/include cuda/lib64 "$1"; }
  $ ACCEPTED=g++-14 probe '' | tee flags
  -ccbin '*/compilers/g++-14' (glob)
  $ mkdir -p build/cuda; cp flags build/cuda/host-flags
  $ build -n "$PWD/build/cuda/vectors.o" | grep -c "nvcc -ccbin '.*/g++-14' .*vectors.cu"
  1
  $ rm build/cuda/host-flags

If it accepts none, an nvcc from the path is left out with a notice, and so is a stale module.

  $ mkdir -p bin lib/widemargin; touch lib/widemargin/cuda.so
  $ ACCEPTED=none build cuda-module; ls lib/widemargin
  Building without the CUDA module: */nvcc (CUDA 13.0) accepts none of the host compilers on PATH (unsupported GNU version); install one that it supports, or name one in CUDA_HOST_COMPILER. (glob)
  status 0
  $ RELEASE=10.2 build cuda-module
  Building without the CUDA module: */nvcc is from CUDA 10.2; the minimum is 11.7. (glob)
  status 0

A toolkit or a host compiler that the user named must work.

  $ ACCEPTED=none build NVCC=nvcc cuda-module
  nvcc (CUDA 13.0) accepts none of *. make NVCC= builds without the CUDA module. (glob)
  status 2
  $ ACCEPTED=g++-14 build CUDA_HOST_COMPILER=g++-16 cuda-module
  */nvcc (CUDA 13.0) rejects the host compiler g++-16 (unsupported GNU version); * (glob)
  status 2
