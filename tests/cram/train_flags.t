  $ . "$TESTDIR/setup.sh"
  $ cp "$DATA/ionosphere.train" data

Flags are whole words, values are checked, and a near miss gets a suggestion.

  $ refuse() { svm_train "$@" data model; test $? = 1 || echo 'the status is not 1'; }
  $ refuse -cost 1; refuse --aproximate; refuse -grid; refuse --hyper_parm 1
  svm_train: unknown option -cost; see svm_train --help
  svm_train: unknown option --aproximate; did you mean --approximate?
  svm_train: unknown option -grid; did you mean --grid?
  svm_train: unknown option --hyper_parm; did you mean -hyper_parm?
  $ refuse -c abc; refuse -c 0; refuse -c nan; refuse -c 1,5; refuse -e -1; refuse -s 1 -n 1.5
  svm_train: -c: expected a number, not 'abc'
  svm_train: -c is 0, and must be above 0
  svm_train: -c: expected a number, not 'nan'
  svm_train: -c: expected a number, not '1,5'
  svm_train: -e: expected a number above 0, not '-1'
  svm_train: -n is 1.5, and must be above 0 and at most 1
  $ refuse -s 5; refuse -d 2.5; refuse -d 1e10; refuse -v 1; refuse -b 2; refuse -g auto
  svm_train: -s: expected 0, 1, 2, 3 or 4, not '5'
  svm_train: -d: expected a whole number, not '2.5'
  svm_train: -d: 1e10 is past the limit of 2147483647
  svm_train: -v: expected a whole number of 2 or more, not '1'
  svm_train: -b: expected 0, 1, false or true, not '2'
  svm_train: -g: expected a number, or scale, not 'auto'
  $ refuse -w1 0; refuse -w1.5 2; refuse --kernel gauss; refuse --threads 0; refuse --grid=1
  svm_train: -w1: the weight of class 1 must be a number above 0, not '0'
  svm_train: -w1.5: expected a whole number, not '1.5'
  svm_train: --kernel: expected linear, polynomial, rbf, sigmoid, precomputed, cosine, normalized_polynomial or laplacian, not 'gauss'
  svm_train: --threads: expected a whole number above 0, not '0'
  svm_train: --grid takes no value
  $ refuse --threads 100000
  svm_train: --threads: 100000 is past the limit of 64; run more ranks with mpirun
  $ refuse --timing --grid; refuse --weights=; svm_train data -c
  svm_train: --timing needs a value: --timing FILE
  svm_train: --weights: the value is empty
  svm_train: -c needs a value: -c COST
  [1]

Flags that contradict one another, or that would do nothing, are errors.

  $ refuse -t 0 --kernel rbf; refuse -c 1 --grid-c 1,2; refuse --plot p.svg
  svm_train: -t and --kernel cannot be mixed: both choose the kernel
  svm_train: -c and --grid-c cannot be mixed: both set one parameter
  svm_train: --plot needs --grid
  $ refuse --checkpoint-interval 5; refuse extra; svm_train; svm_train - </dev/null
  svm_train: --checkpoint-interval needs --checkpoint DIR
  svm_train: unexpected argument 'model'; usage: svm_train [options] data [model] (see --help)
  svm_train: too few arguments; usage: svm_train [options] data [model] (see --help)
  svm_train: data from standard input needs a name for the model: svm_train - MODEL
  [1]

None of them left anything behind.

  $ ls
  data

Long flags may come anywhere, in either form, and a name after -- is a file.

  $ svm_train -q -c 2 --kernel linear data first
  $ cp data ./-data
  $ svm_train -q --kernel=linear -c 2 -- -data second
  $ svm_train data third -t 0 -c 2 -q
  $ cmp first second && cmp first third

The default model is named after the data, in the current directory. -g 0 is the default gamma.

  $ svm_train -q -g 0 "$DATA/ionosphere.train"
  $ grep gamma ionosphere.train.model
  gamma 0.029411764705882353

Each flag reaches the problem.

  $ for flags in '-c 8 -g 0.5 -h 0 -m 10' '-t 1 -d 2 -r 1 -g 0.1' '-w1 2 -w-1 0.5 -w1 1.5' \
  >     '-s 1 -n 0.3' '-s 2 -n 0.2' '-s 3 -p 0.3' '-e 1e-6' '--rank 16' '--kernel laplacian'; do
  >   svm_train -q $flags data model && check_model data model $flags
  > done
  $ svm_train -q -w7 2 data model
  svm_train: warning: -w7 has no effect: no class has that label
  $ svm_train -q --rows 100 data first; head -100 data | svm_train -q - second; cmp first second

A flag that the problem does not use is not checked, since wrappers pass them all. One that it uses is.

  $ svm_train -q -t 0 data first
  $ svm_train -q -t 0 -n 0 -p -1 -g -1 -d -2 data second; cmp first second
  $ svm_train -q -s 2 data first; svm_train -q -s 2 -c 0 -p -1 data second; cmp first second
  $ svm_train -q -s 3 data first; svm_train -q -s 3 -n 7 data second; cmp first second
  $ for flags in '-s 2 -n 0' '-s 3 -p -1' '-g -1' '-t 1 -d -2'; do svm_train $flags data model; done
  svm_train: -n is 0, and must be above 0 and at most 1
  svm_train: -p is -1, and must be 0 or more
  svm_train: -g is -1, and must be 0 or more
  svm_train: -d is -2, and must be 0 or more
  [1]

Rows weighted 3 are a class weighted 3; 'balanced' is rows / (classes x the class's rows); 'scale' is
1 / (features x variance).

  $ awk '{ print $1 == 1 ? 3 : 1 }' data > weights
  $ svm_train -q --weights weights data model && check_model data model -w1 3
  $ printf '1 1:1 2:1\n1 1:1 2:2\n1 1:3 2:3\n-1 1:2 2:3\n' > four
  $ svm_train -q --class-weight balanced -c 0.003 -g scale four model
  $ awk '$1 == "gamma" || /:/ && $1 < 0 { printf "%.6g\n", $1 == "gamma" ? $2 : $1 }' model
  0.666667
  -0.006

On three ranks a failure is still one message and status 1.

  $ ranks 3 svm_train -c -1 data model
  svm_train: -c is -1, and must be above 0
  [1]
  $ ranks 3 svm_train missing model
  svm_train: missing: cannot read: No such file or directory
  [1]
  $ ranks 3 svm_train data nowhere/model
  svm_train: nowhere/model: cannot write: No such file or directory
  [1]
  $ ranks 3 svm_train --timing nowhere/run.json data model
  svm_train: nowhere/run.json: cannot write: No such file or directory
  [1]
  $ ranks 3 svm_train -q data /dev/full
  svm_train: /dev/full: cannot write: No space left on device
  [1]
  $ ranks 3 svm_train --version
  svm_train (WideMargin) 1.0.0

Swapped arguments cost no data.

  $ svm_train model data
  svm_train: data: the output would overwrite a file that is not a model; check the order of the arguments, or remove the file
  [1]
  $ svm_train "$DATA/ionosphere.test" data
  svm_train: data: the output would overwrite a file that is not a model; check the order of the arguments, or remove the file
  [1]
  $ cmp data "$DATA/ionosphere.train"

A console that cannot be written to is a failure.

  $ svm_train -v 2 data > /dev/full
  svm_train: cannot write to standard output: No space left on device
  [1]

Every flag in --help is in the manual, and the shell completes flags and their values.

  $ for tool in svm_train svm_predict; do
  >   for flag in $($tool --help | sed -n 's/^  -\([^ A-Z]*\).*/\1/p'); do
  >     grep -Eq "^\.It Fl (.* )?$flag( |$)" "$ROOT/man/$tool.1" || echo "$tool lacks -$flag"
  >   done
  > done
  $ . "$ROOT/completion/widemargin.bash"
  $ tab() { _widemargin "$1" "$3" "$2"; echo "${COMPREPLY[*]}"; }
  $ tab svm_train -q --check; tab svm_train --device c; tab svm_train --weights wei
  --checkpoint --checkpoint-interval
  cpu cuda
  weights
  $ tab svm_predict svm_predict --decis; tab svm_train --grid fou; tab svm_report svm_report --ht
  --decision-values
  four
  --html
