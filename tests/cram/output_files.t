Every tool writes through one writer, which svm_scale shows.

  $ . "$TESTDIR/setup.sh"
  $ printf '1 1:0\n2 1:4\n' > data

A failed run leaves the previous files, and nothing else.

  $ mkdir out; echo 9 1:9 > out/rows; printf 'x\n0 9\n' > out/range
  $ echo bad | svm_scale -s out/range --output out/rows -
  svm_scale: standard input:1: label 'bad' is not a number
  [1]
  $ svm_scale -s /dev/full --output out/rows data
  svm_scale: /dev/full: cannot write: No space left on device
  [1]
  $ svm_scale -s out/range "$DATA/letter.train" > /dev/full
  svm_scale: standard output: cannot write: No space left on device
  [1]
  $ ls -A out; cat out/*
  range
  rows
  x
  0 9
  9 1:9

No output replaces an input or another output.

  $ svm_scale --output data data
  svm_scale: data: this output would overwrite the input, data
  [1]
  $ svm_scale --output data - < data
  svm_scale: data: this output would overwrite the input, standard input
  [1]
  $ svm_scale data >> data
  svm_scale: standard output: this output would overwrite the input, data
  [1]
  $ svm_scale -s new --output ./new data
  svm_scale: new: this output would overwrite the other output, ./new
  [1]
  $ cat data
  1 1:0
  2 1:4

Nor do ranges replace another data file, however it starts.

  $ printf '\357\273\2771 1:5\n' > marked; svm_scale -s marked data
  svm_scale: marked: the output would overwrite a file that is not a file of ranges; check the order of the arguments, or remove the file
  [1]

Data is kept in any form, behind any number of comments and of rows without features.

  $ { seq -f '# %.0f' 30000; echo 1 1:5; } > commented
  $ { yes 1 | head -n 50000; echo 2 1:5; } > featureless
  $ printf '# note\r1 1:5\r' > cr; printf '? qid:3 1: 5\n' > unlabelled; printf '# weights\n1\n2\n' > weights
  $ printf 'y,x\nyes,0.5\n' > csv; printf 'Title\n\ny\tx\n1\t2\n' > tsv; printf '"1";"0,5"\n' > quoted
  $ printf 'label,1,2\n2,0,7\n1,3,0\n' > pixels; printf '\223NUMPY\1\0v\0{' > npy; gzip < data > packed
  $ printf 'y|x\nyes|1\n' > bars; printf 'y x\nyes 1\n' > spaces; printf '1\n2\n' > labels; printf 'cat\ndog\n' > names
  $ tables='commented featureless cr unlabelled weights csv tsv quoted pixels npy packed bars spaces'
  $ count_refusals() { for file in $1; do "${@:2}" $file; done 2>&1 | grep -c ': the output would overwrite a file that is not'; }
  $ count_refusals "$tables labels names" svm_train -q data
  15

Labels cannot be told from predictions, but the others can.

  $ svm_train -q data model; count_refusals "$tables" svm_predict -q data model
  13

Each tool replaces its own earlier outputs.

  $ for pass in 1 2; do
  >     svm_scale -y 0 1 -s range --output scaled data
  >     svm_train -q -b 1 --grid --csv grid.csv --plot grid.svg --timing train.json \
  >         "$DATA/ionosphere.train" model > /dev/null
  >     { cat "$DATA/ionosphere.test"; echo 7 1:1; } |
  >         svm_predict -q -b 1 --decision-values --confusion matrix.csv - model predictions
  >     svm_report --html page.html train.json > /dev/null
  > done

But no kind of output replaces another. (svm_report has its own message for a timing file.)

  $ kinds='range scaled grid.csv grid.svg train.json model matrix.csv predictions page.html'
  $ for command in 'svm_scale --output /dev/null data -s' 'svm_scale data --output' 'svm_train -q data new --timing' \
  >     'svm_train -q data' "svm_train -q --grid $DATA/ionosphere.train new --csv" \
  >     "svm_train -q --grid $DATA/ionosphere.train new --plot" 'svm_report train.json --html' \
  >     'svm_predict -q data new /dev/null --confusion'; do
  >     mkdir trial; cp data $kinds trial; (cd trial; svm_train -q data new; count_refusals "$kinds" $command); rm -r trial
  > done | xargs
  8 8 8 8 8 8 7 8

An empty file may always be replaced. The new file reaches the disk before it takes the name.

  $ : > empty; svm_train -q data empty
  $ LSAN_OPTIONS=detect_leaks=0 strace -e trace=fsync,rename,renameat,renameat2 svm_train -q data empty 2>&1 | grep -o '^fsync\|^rename' | xargs
  fsync rename fsync

Devices, open files and FIFOs are written directly.

  $ svm_scale -s /dev/null --output /dev/null data; test -c /dev/null
  $ { echo before; svm_scale -s /dev/stdout data; echo after; } > log; cat log
  before
  1 1:-1 
  2 1:1 
  x
  -1 1
  1 0 4
  after
  $ echo before > log; svm_scale --output /dev/fd/3 data 3>> log; cat log
  before
  1 1:-1 
  2 1:1 
  $ mkfifo fifo; svm_scale --output fifo data & cat fifo; wait; test -p fifo
  1 1:-1 
  2 1:1 
