Every tool reads data through one reader. svm_scale, with ranges that change nothing, shows what it
read.

  $ . "$TESTDIR/setup.sh"
  $ printf 'x\n0 1\n0 0 1\n1 0 1\n2 0 1\n3 0 1\n2147483647 0 1\n' > same
  $ show() { svm_scale -r same "$@" | sed 's/ $//'; return "${PIPESTATUS[0]}"; }
  $ try() { printf -- "$1" > data; show data; }

Forms that read as clean.

  $ try '\xef\xbb\xbf# made by hand\r\n\r\n+1\tqid:4  3:.5 1:2e0 # why: not\r\n \n1.0\n-1 0:7 2: 5.#\r2 2147483647:-1'
  1 1:2 3:0.5
  1
  -1 0:7 2:5
  2 2147483647:-1
  $ LC_ALL=de_DE.UTF-8 svm_scale -r same data | head -n 1
  1 1:2 3:0.5 

A line of several megabytes, in descending order.

  $ { printf 1; seq -f ' %.0f:2' 400000 -1 1 | tr -d '\n'; printf '\n-1\n'; } > long
  $ svm_scale -l 0 long | awk '{ print $1, NF, $NF }'
  1 400001 400000:1
  -1 1 -1

Standard input, pipes and archives, joined ones too.

  $ svm_scale "$DATA/letter.train" > plain 2>/dev/null
  $ svm_scale - < "$DATA/letter.train" 2>/dev/null | cmp - plain
  $ svm_scale <(cat "$DATA/letter.train") 2>/dev/null | cmp - plain
  $ for kind in gzip:gz bzip2:bz2 xz:xz zstd:zst; do
  >     head -n 100 "$DATA/letter.train" | ${kind%:*} -1 > "data.${kind#*:}"
  >     tail -n +101 "$DATA/letter.train" | ${kind%:*} -1 >> "data.${kind#*:}"
  >     svm_scale "data.${kind#*:}" 2>/dev/null | cmp - plain
  > done

zstd's longest window is no obstacle.

  $ echo 1 1:0.5 | zstd --long=31 > window.zst; show window.zst
  1 1:0.5

No shell sees a file's name.

  $ cp data.gz './-f $(touch oops); .gz'
  $ svm_scale -- '-f $(touch oops); .gz' 2>/dev/null | cmp - plain
  $ test ! -e oops

A damaged archive is an error, even if only its checksum is wrong.

  $ for suffix in gz bz2 xz zst; do
  >     head -c -3 data.$suffix > cut.$suffix
  >     svm_scale cut.$suffix
  > done
  svm_scale: cut.gz: the archive is damaged, cut short or not in gzip's format
  svm_scale: cut.bz2: the archive is damaged, cut short or not in bzip2's format
  svm_scale: cut.xz: the archive is damaged, cut short or not in xz's format
  svm_scale: cut.zst: the archive is damaged, cut short or not in zstd's format
  [1]
  $ { head -c -8 data.gz; printf 0000; tail -c 4 data.gz; } > checksum.gz
  $ svm_scale checksum.gz
  svm_scale: checksum.gz: the archive is damaged, cut short or not in gzip's format
  [1]
  $ svm_train -q --rows 100 checksum.gz model
  svm_train: checksum.gz: the archive is damaged, cut short or not in gzip's format
  [1]
  $ for kind in gzip:gz bzip2:bz2 xz:xz zstd:zst; do
  >     { echo 1 1:1 | ${kind%:*}; printf X; echo 2 1:2 | ${kind%:*} | tail -c +2; } > "joined.${kind#*:}"
  >     BZIP2=-q GZIP=-q svm_scale "joined.${kind#*:}"
  > done
  svm_scale: joined.gz: the archive is damaged, cut short or not in gzip's format
  svm_scale: joined.bz2: the archive is damaged, cut short or not in bzip2's format
  svm_scale: joined.xz: the archive is damaged, cut short or not in xz's format
  svm_scale: joined.zst: the archive is damaged, cut short or not in zstd's format
  [1]
  $ PATH=/nowhere "$(command -v svm_scale)" data.xz
  svm_scale: data.xz: cannot run xz to unpack it: No such file or directory
  [1]
  $ show - < data.xz
  svm_scale: standard input:1: this is compressed; unpack it, or give a file whose name ends in .gz, .bz2, .xz or .zst
  [1]

Bad values and indices.

  $ for entry in 2:nan 2:-Infinity 2:1e999 2:0,5 2:1,234.5 2:0x1p3 2:yes 2: '2: 3:1' '2:1, 3:1' \
  >         '3:1 1:2' -2:1 2147483648:1 18446744073709551618:1 2.0:1 age:1 0.5 note '2:1\xc2\xa03:1' '2:1\0'; do
  >     try "1 1:1\n\n-1 1:1 $entry\n"
  > done
  svm_scale: data:3: value 'nan' of index 2 is NaN; fill in or remove missing values
  svm_scale: data:3: value '-Infinity' of index 2 is infinite
  svm_scale: data:3: value '1e999' of index 2 is too large for a double
  svm_scale: data:3: value '0,5' of index 2 has a decimal comma; write a point
  svm_scale: data:3: value '1,234.5' of index 2 is not a number
  svm_scale: data:3: value '0x1p3' of index 2 is not a number
  svm_scale: data:3: value 'yes' of index 2 is not a number
  svm_scale: data:3: index 2 has no value
  svm_scale: data:3: index 2 has no value
  svm_scale: data:3: '2:1,': separate the fields with spaces; rows look like 'label index:value index:value ...'
  svm_scale: data:3: index 1 appears twice
  svm_scale: data:3: the index in '-2:1' is negative
  svm_scale: data:3: the index in '2147483648:1' is above the limit of 2147483647
  svm_scale: data:3: the index in '18446744073709551618:1' is above the limit of 2147483647
  svm_scale: data:3: the index in '2.0:1' must be written in digits only
  svm_scale: data:3: the index in 'age:1' must be written in digits only
  svm_scale: data:3: value '0.5' has no index; rows look like 'label index:value index:value ...'
  svm_scale: data:3: 'note' is not index:value, and comments start with #
  svm_scale: data:3: value '1\xc2\xa03:1' of index 2 is not a number
  svm_scale: data:1: this is a binary file, not text
  [1]

A spreadsheet's errors are not comments, in any language or column.

  $ for line in '#N/A 1:1' '#DIV/0!' '#WERT!\t1:1\t#BEZUG!' '#¡VALOR! 1:1' '#ЗНАЧ! qid:1 1:1' '#XYZZY? 1:1' \
  >         '##### 1:1' '#NV;0,5;2' '1 #NAME? 2:1' '1 1:1 #VALEUR!' '1 1:#NUM! 2:1' '1 1:1.#INF 2:1'; do
  >     try "1 1:1\n$line\n" 2>&1 | cut -d';' -f1
  > done
  svm_scale: data:2: '#N/A' is a spreadsheet's error
  svm_scale: data:2: '#DIV/0!' is a spreadsheet's error
  svm_scale: data:2: '#WERT!' is a spreadsheet's error
  svm_scale: data:2: '#\xc2\xa1VALOR!' is a spreadsheet's error
  svm_scale: data:2: '#\xd0\x97\xd0\x9d\xd0\x90\xd0\xa7!' is a spreadsheet's error
  svm_scale: data:2: '#XYZZY?' is a spreadsheet's error
  svm_scale: data:2: '#' is a spreadsheet's error
  svm_scale: data:2: '#NV
  svm_scale: data:2: '#NAME?' is a spreadsheet's error
  svm_scale: data:2: '#VALEUR!' is a spreadsheet's error
  svm_scale: data:2: '#NUM!' is a spreadsheet's error
  svm_scale: data:2: a number such as 1.#INF or 1.#QNAN is not finite
  $ try '#1 1:1\n#-1 1:#N/A\n##N/A 1:1\n# #N/A 1:1\n#N/A rows are gone\n#TODO!\n#####\n### 1 1:1\n#I/O\n2 1:1 #OK!\n'
  2 1:1

Bad labels, and files of another kind.

  $ for line in 'cat 1:1' 'NaN 1:1' '2,3,7 1:1' '2,5 1:1' ' 1:1 2:1' '1,1:1,2:1' '1,0.5,3' '"y";"x"' \
  >         '1 , 2' 'y\tx1\tx2' '1\t0.5\t3' 'svm_type c_svc' '\xff\xfe1\0' '\x7fELF\2\1\1\0' '' '# no rows'; do
  >     printf -- "$line\n" > data; svm_scale data
  > done
  svm_scale: data:1: label 'cat' is not a number
  svm_scale: data:1: label 'NaN' is NaN; fill in or remove missing values
  svm_scale: data:1: label '2,3,7' is a list: multi-label rows are not supported
  svm_scale: data:1: label '2,5' has a decimal comma or is multi-label; write one number, with a point
  svm_scale: data:1: the row starts with '1:1' and has no label
  svm_scale: data:1: '1,1:1,2:1': separate the fields with spaces; rows look like 'label index:value index:value ...'
  svm_scale: data:1: this looks like CSV, but rows look like 'label index:value index:value ...'; svm_train reads a table by the ending .csv, or with --format csv
  svm_scale: data:1: this looks like CSV, but rows look like 'label index:value index:value ...'; svm_train reads a table by the ending .csv, or with --format csv
  svm_scale: data:1: this looks like CSV, but rows look like 'label index:value index:value ...'; svm_train reads a table by the ending .csv, or with --format csv
  svm_scale: data:1: 'y' looks like a heading, but rows look like 'label index:value index:value ...' and comments start with #
  svm_scale: data:1: value '0.5' has no index; rows look like 'label index:value index:value ...'
  svm_scale: data:1: this is a model, not data; are the arguments swapped?
  svm_scale: data:1: this is UTF-16 text; save it as UTF-8
  svm_scale: data:1: this is a binary file, not text
  svm_scale: data: the file is empty: it has no rows
  svm_scale: data: the file is empty: it has no rows
  [1]
  $ show missing
  svm_scale: missing: cannot read: No such file or directory
  [1]
  $ show .
  svm_scale: .: cannot read: Is a directory
  [1]

Classes are whole numbers, and any number of ranks gives the one message.

  $ for label in 0.5 3e9 2,5; do
  >     printf "1 1:1\n# note\n2.0 1:2\n$label 1:3\nbad\n" > data
  >     svm_train -q data model
  > done
  svm_train: data:4: class label '0.5' is not a whole number; for regression, train with -s 3 or -s 4
  svm_train: data:4: class label '3e9' is outside the limits of -2147483648 to 2147483647
  svm_train: data:4: label '2,5' is a list: multi-label rows are not supported
  [1]
  $ mpirun -np 3 svm_train -q - model < data
  svm_train: standard input:4: label '2,5' is a list: multi-label rows are not supported
  [1]

Input without end is refused at the limit.

  $ show /dev/zero
  svm_scale: /dev/zero:1: this is a binary file, not text
  [1]
  $ { echo 1; tr '\0' 1 < /dev/zero; } 2>/dev/null | show - > /dev/null
  svm_scale: standard input:2: the line is longer than the limit of 256 MB
  [1]
