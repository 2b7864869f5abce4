  $ . "$TESTDIR/setup.sh"

Every collective, type and operation is right, out of place and in place. The 99th percentile
is shown only from 100 repeats on.

  $ ranks 3 svm_commbench --repeats 1 --min-bytes 6000 --max-bytes 6000 | sed -n '1,4p;$p'
  run [0-9a-f]{16}, ranks 3, allreduce auto, repeats 1, out of place (re)
  collective type    operation      bytes    min us median us    p99 us  bus MB/s
  barrier    -       -                  0( +[0-9.]+){2} +- +0.0 (re)
  broadcast  int32   -               6000( +[0-9.]+){2} +- +[0-9.]+ (re)
  76 of 76 results correct
  $ ranks 5 svm_commbench --repeats 2 --min-bytes 6000 --max-bytes 6000 --in-place | tail -n 1
  76 of 76 results correct
  $ ranks 2 svm_commbench --collective barrier | grep ^barrier
  barrier    -       -                  0( +[0-9.]+){3} +0.0 (re)

Sizes rise eightfold, and are rounded up to an element for each rank. The bus bandwidth follows from
the median.

  $ ranks 4 svm_commbench --json --collective allreduce,gather --type float64 --operation max \
  >   --max-bytes 100 --repeats 5 >bench.json
  $ "$PYTHON" -c '
  > import json
  > for r in json.load(open("bench.json"))["results"]:
  >     assert 0 < r["min_seconds"] <= r["median_seconds"] <= r["p99_seconds"]
  >     factor = r["bus_bytes_per_second"] * r["median_seconds"] / r["bytes"]
  >     print(r["collective"], r["operation"], r["bytes"], round(factor, 4), r["wrong_elements"])'
  allreduce max 8 1.5 0
  allreduce max 64 1.5 0
  allreduce max 104 1.5 0
  gather None 32 0.75 0
  gather None 64 0.75 0
  gather None 128 0.75 0

One wrong byte on one rank is found.

  $ OMPI_CC=cc ${MPICC:-mpicc} -shared -fPIC -o faulty.so "$TESTDIR/faulty_network.c"
  $ own_errors ranks 2 env LD_PRELOAD="$PWD/faulty.so" ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0" \
  >   svm_commbench --collective allreduce --type float32,float64 --operation sum --max-bytes 8 >table
  svm_commbench: 1 of 2 results were wrong
  [1]
  $ grep WRONG table | cut -c 1-21
  allreduce  float32 su

What is not supported is an error that lists what is.

  $ own_errors ranks 2 svm_commbench --operation sum,xor
  svm_commbench: --operation: expected sum, average, max, min or product, not 'xor'
  [1]
  $ svm_commbench --type int8
  svm_commbench: --type: expected int32, int64, float16, float32 or float64, not 'int8'
  [1]
