OpenBLAS, which the library loads at run time.

  $ . "$TESTDIR/setup.sh"
  $ train() { svm_train -q --approximate --rank 128 -c 10 -g 0.002 "$@" "$DATA/letter.train" model; }

Debian has three builds, and the serial one is unsafe to call from several threads at once. With
each, four threads give one thread's model, on one problem and on folds side by side. The loader's
log shows that the build was the one asked for.

  $ decide() { svm_predict -q --decision-values "$DATA/letter.test" model "$1"; }
  $ differ() { paste "$1" "$2" | awk '($2 - $4) ^ 2 > 1e-6 || NF != 4 { n++ } END { print n + 0, "of", NR }'; }
  $ for build in openmp pthread serial; do (
  >     export LD_LIBRARY_PATH=$(echo /usr/lib/*/openblas-$build)
  >     LD_DEBUG=libs train --threads 1 2>&1 | grep -o 'init: .*/openblas-[a-z]*' | sed 's/.*-//'
  >     decide one && train --threads 4 && decide four && differ one four
  >     folds() { svm_train -q --approximate --rank 64 --rows 3000 -g 0.002 -v 8 "$@" "$DATA/letter.train"; }
  >     diff <(folds --threads 1) <(folds --threads 4)
  > ) done
  openmp
  0 of 4000
  pthread
  0 of 4000
  serial
  0 of 4000

OpenBLAS never returns if it runs out of address space. Under any limit, a run must succeed or give
one error about memory. A sanitizer cannot start under a limit.

  $ limited() (
  >     ulimit -v $(($1 * 1024))
  >     timeout 120 svm_train -q --threads 4 --approximate --rank 64 --rows 6000 -g 0.002 \
  >         "$DATA/letter.train" model 2>log
  >     case $?:$(wc -l <log):$(cat log) in
  >     0:0:) echo ran ;;
  >     '1:1:svm_train: '*'out of memory'*) echo refused ;;
  >     *) echo "$LD_LIBRARY_PATH under $1 MB: $(cat log)" ;;
  >     esac
  > )
  $ case $WIDEMARGIN_CFLAGS in *-fsanitize*) printf 'ran\nrefused\n' ;; *)
  >     for build in openmp pthread serial; do
  >         for megabytes in 24 64 200 {400..1300..100} $((2000 + 130 * $(nproc --all))); do
  >             LD_LIBRARY_PATH=$(echo /usr/lib/*/openblas-$build) limited $megabytes
  >         done
  >     done | sort -u
  > esac
  ran
  refused
