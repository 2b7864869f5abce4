  $ . "$TESTDIR/setup.sh"

The rows and the range file are LIBSVM's, byte for byte, and each tool reads the other's ranges.

  $ for flags in '' '-l 0' '-l -3 -u 0.125 -y 0 1'; do
  >     for set in vehicle glass; do
  >         svm_scale $flags -s ours "$DATA/$set.train" > scaled
  >         svm-scale $flags -s theirs "$DATA/$set.train" | cmp - scaled 2>&1
  >         cmp ours theirs 2>&1
  >         svm_scale -r theirs "$DATA/$set.test" > scaled
  >         svm-scale -r ours "$DATA/$set.test" | cmp - scaled 2>&1
  >     done
  > done 2>/dev/null

Absent values count as 0, constant features are dropped, and index 0 is like any other.

  $ printf '10 0:1 1:2 2:5\n20 0:3 2:5 2000000000:-4\n40 0:2 1:8 2:5\n' > train
  $ svm_scale -s range train
  10 0:-1 1:-0.5 2000000000:1 
  20 0:1 1:-1 2000000000:-1 
  40 1:1 2000000000:1 
  $ cat range
  x
  -1 1
  0 1 3
  1 0 8
  2000000000 -4 0

Saved ranges override the limits and do not clip. A feature that they lack is left out.

  $ echo '1 1:16 7:3' | svm_scale -l 0 -r range -
  1 0:-2 1:3 2000000000:1 
  svm_scale: warning: features with no range in range were left out (values: 1; first index: 7)
  svm_scale: warning: the nonzeros grew from 2 to 3; -l 0 keeps sparse data sparse

With -y, ranges that do not cover the labels take their range from the data.

  $ svm_scale -r range -y 0 3 train 2>/dev/null | cut -d ' ' -f 1
  0
  1
  3

Under a launcher the rows appear once.

  $ ranks 3 svm_scale train | cmp - <(svm_scale train)

Values near the largest double do not overflow, and a result that must is an error.

  $ printf '1 1:-1.6e308\n1 1:8e307\n1 1:1.6e308\n' | svm_scale -
  1 1:-1 
  1 1:0.5 
  1 1:1 
  $ printf 'x\n0 1\n1 0 1e-300\n' > narrow
  $ printf '1 1:0\n1 1:1e300\n' | svm_scale -r narrow -
  svm_scale: standard input: index 1 of row 2 scales to infinity
  [1]

Bad options.

  $ svm_scale -l 1 train
  svm_scale: -l 1 must be below -u 1
  [1]
  $ svm_scale -y 1 0 train
  svm_scale: -y: the lower limit must be below the upper
  [1]
  $ svm_scale -s new -r range train
  svm_scale: -s and -r cannot be used together
  [1]

Range files may have Windows line ends, but nothing missing or out of place.

  $ sed 's/$/\r/' range > windows
  $ svm_scale -r windows train 2>/dev/null | cmp - <(svm_scale train)
  $ for text in '' 'y\n0 1\n' 'y\n0 1\n1 2\n' 'x\n' 'x\n1 1\n' 'x\n0 1\n1 0 1' 'x\n0 1\n1 0\n' \
  >         'x\n0 1\n1 2 1\n' 'x\n0 1\n1 0 nan\n' 'x\n0 1\n-1 0 1\n' 'x\n0 1\n2 0 1\n2 0 3\n' '1 1:2\n'; do
  >     printf "$text" > bad
  >     svm_scale -r bad train
  > done
  svm_scale: bad: the file is empty
  svm_scale: bad: the file is cut short: expected 'min max', in order
  svm_scale: bad: the file is cut short: expected the line 'x'
  svm_scale: bad: the file is cut short: expected 'lower upper', with lower < upper
  svm_scale: bad:2: expected 'lower upper', with lower < upper
  svm_scale: bad:3: the file looks cut short: this line has no end; if it is whole, add a newline
  svm_scale: bad:3: expected 'index min max'
  svm_scale: bad:3: the min of index 1 is above its max
  svm_scale: bad:3: 'nan' is not a finite number
  svm_scale: bad:3: index '-1' is not a whole number from 0 to 2147483647
  svm_scale: bad:4: index 2 follows index 2, but they must ascend
  svm_scale: bad:1: this is not a range file, which would start with the line 'x' or 'y'
  [1]
