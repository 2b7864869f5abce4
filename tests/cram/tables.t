Tables: how they are read for training, and what is refused.

  $ . "$TESTDIR/setup.sh"
  $ cp "$DATA/penguins.csv" clean.csv
  $ train() { svm_train -q --threads 1 --label species "$@"; }
  $ train clean.csv clean.model

The summary says how each column was read.

  $ svm_train --label SPECIES --ignore year,sex clean.csv model | head -n 11
  Table: 300 rows, with commas between cells
    species            label, 3 classes: 'Adelie', 'Chinstrap', 'Gentoo'
    island             text, 3 categories: 'Biscoe', 'Dream', 'Torgersen'
    bill_length_mm     number
    bill_depth_mm      number
    flipper_length_mm  number
    body_mass_g        number
    sex                ignored
    year               ignored
  Data: 300 rows, 7 features, 3 classes; numbers are standardised
  Problem: c_svc, rbf kernel, gamma 0.205*, C 1 (glob)

The table as people save it gives the same model, byte for byte.

  $ same() { cat > "${1:-other.csv}"; train "${@:2}" "${1:-other.csv}" model && cmp model clean.model; }
  $ tr ',.' ';,' < clean.csv | same
  $ tr ',.' '\t,' < clean.csv | same other.TSV
  $ tr , '|' < clean.csv | same
  $ { printf '\xef\xbb\xbf'; sed 's/$/\r/' clean.csv; } | same
  $ { printf 'Penguins, "Palmer"\nsep=,\nTarget,species\n,,\n'; sed '5s/^/\n , ,,\n/' clean.csv; } | same
  $ sed 's/,/ ,  /g; s/$/ ,/' clean.csv | same
  $ sed 's/[^,]*/"&"/g' clean.csv | same
  $ sed 's/\([0-9]*\)\.\([0-9]\)/"\1,\2"/g' clean.csv | same
  $ awk '{ print (NR > 1 ? "\"row " NR "\"" : "") "," $0 }' clean.csv | same
  $ awk '{ print $0 (NR > 1 ? ",\"a \"\"note\"\",\nof 2 lines\",5\" wide" : ",\"the\nnote\",size") }' clean.csv |
  >     same other.csv --ignore 'the note,size'
  $ gzip < clean.csv | same other.csv.gz
  $ train --format csv - model < clean.csv && cmp model clean.model
  $ cat clean.csv clean.csv | same other.csv --rows 300
  $ sed '9s/male/MALE/' clean.csv > other.csv; train --letter-case fold other.csv model
  $ grep -vx 'letter_case fold' model | cmp - clean.model

An accent is the same letter whether or not it is a character of its own.

  $ printf 'y,town\na,Caf\xc3\xa9\nb,Cafe\xcc\x81\nb,Bar\n' > accents.csv
  $ svm_train -q --label y accents.csv model; grep -c ^category model
  2

Ranks that share a large file, or are sent it, read what one process does. A cell of several lines,
late in the file, hands the reading back to rank 0.

  $ awk 'NR == 1 { print $0 ",note" } NR > 1 { row[NR] = $0 }
  >      END { for (k = 0; k < 30; k++) for (i = 2; i <= NR; i++)
  >                print row[i] (k == 28 && i == 9 ? ",\"a\nb\"" : ",") }' clean.csv |
  >     sed '7000s/[a-z]*male/NA/' > large.csv
  $ gzip -k large.csv
  $ head_of() { sed '/^end_of/q' "$1" | awk '$1 == "number" { $3 += 0; $4 += 0; $5 += 0 } 1'; }
  $ train --ignore note --missing drop large.csv one.model
  $ for file in large.csv large.csv.gz; do
  >     ranks 3 svm_train -q --label species --ignore note --missing drop $file model
  >     diff <(head_of one.model) <(head_of model)
  > done
  $ sed '8900s/,20\(0[0-9]\)/,2O\1/' large.csv > typo.csv
  $ own_errors ranks 3 svm_train -q --label species --ignore note --missing drop typo.csv model
  svm_train: typo.csv:8900: column 'year': '2O0?' is not a number, as the column's other values are; correct it, or name the column in --categorical or --ignore (glob)
  [1]

Dropping a row is the same as its not being there, for its weight too.

  $ sed '3s/^[A-Za-z]*/NA/; 40s/,[0-9.]*,/,,/' clean.csv > holes.csv
  $ seq 300 | awk '{ print 1 + $1 % 3 }' > weights; sed '2d; 39d' weights > fewer
  $ sed '3d; 40d' clean.csv > without.csv
  $ ranks 2 svm_train -q --label species --missing drop --weights weights holes.csv model
  $ ranks 2 svm_train -q --label species --weights fewer without.csv other.model; cmp model other.model

Nothing is guessed.

  $ try() { printf "$1" > t.csv; svm_train -q --label y "${@:2}" t.csv model 2>&1 | sed 's/^svm_train: //'; }
  $ svm_train clean.csv model
  svm_train: clean.csv:1: name the column to predict with --label; the columns are 'species', 'island', 'bill_length_mm', 'bill_depth_mm', 'flipper_length_mm', 'body_mass_g', 'sex', 'year'
  [1]
  $ try 'y,a\np,1\nq,2\n' --ignore b
  t.csv:1: --ignore: no column has the name 'b'; the columns are 'y', 'a'
  $ try 'y,a\np,1\nq,\n'
  t.csv:3: column 'a': the value is missing; choose --missing impute or --missing drop
  $ try 'y,a\np,1\nq,inf\np,2\n'
  t.csv:3: column 'a': 'inf' is not a number, as the column's other values are; correct it, or name the column in --categorical or --ignore
  $ try 'y,a\np,1\nq,low\np,low\nq,low\np,2\n' | cut -d, -f1
  t.csv:3: column 'a': 'low' is not a number
  $ try 'y,a\np,Red\nq,red\n'
  t.csv:3: column 'a': 'red' differs only in letter case from 'Red' on line 2; choose --letter-case fold or --letter-case keep
  $ try 'y,a\np,Red\nq,red\n' --letter-case keep; grep -c ^category model
  2
  $ try 'y,a\np,red\nq,red.\n'
  warning: t.csv: column 'a': 'red' and 'red.' look alike, and are kept apart; if they are one, spell them alike
  $ try 'y,a\np,2024-01-31\nq,2024-02-01\n' | cut -d';' -f1
  t.csv:2: column 'a': '2024-01-31' is a date, and each would be a category
  $ try 'y,a\np,$12\nq,"$1,300"\n' | cut -d';' -f1
  t.csv:2: column 'a': '$12' is no plain number, and each would be a category
  $ try "y,a\n$(seq -f 'p,id%g' 30)\nq,id1\n" | cut -d';' -f1
  t.csv:2: column 'a': 'id1' is one of 30 different texts in 31 rows, so they look like identifiers
  $ try "y,a\n$(seq -f 'p,%g kg' 20; seq -f 'q,%g kg' 20)\n" | cut -d';' -f1
  t.csv:2: column 'a': '1 kg' is no plain number, and each would be a category
  $ try '1 1:0.5\n2 1:3\n'
  t.csv:1: this is no table's header; for LIBSVM's format add --format libsvm
  $ try 'y\ta\np\t1,234\nq\t2\n'
  t.csv:2: the comma in '1,234' could mark decimals or thousands; for decimals give --decimal comma, and otherwise save the numbers without it
  $ try 'y;a;b\np;1.234;0,5\nq;2;1\n' | cut -d';' -f1
  t.csv:2: the point in '1.234' could mark decimals or thousands
  $ try 'y\ta\np\t1,234\nq\t2,234\n' --decimal comma; awk '$1 == "number" { print $3 + 0 }' model
  1.734
  $ try 'y,a\n0.5,1\n2,2\n'
  t.csv:2: column 'y': the label '0.5' is not a whole number that fits an int; for regression use -s 3, and for classes name the column in --categorical
  $ try 'y,a,b\np,1,2\nq,1\n'
  t.csv:3: the row has 2 cells, but the header has 3
  $ try 'y,a\np,1\nq,1,5\n' | cut -d';' -f1
  t.csv:3: cell 3 is past the header's last name
  $ try 'y,a,a\np,1,2\nq,1,3\n'
  t.csv:1: two columns have the name 'a'
  $ try 'y,a\np,"1\nq,2\n'
  t.csv:2: a quote is not closed
  $ try 'y,a\np,Caf\xe9\nq,Bar\n'
  t.csv:2: column 'a': 'Caf\xe9' holds a control code, or is not UTF-8; save the file as UTF-8
  $ try 'y,a\n'; try ''
  t.csv: there are no rows
  t.csv: the file is empty: it has no header
  $ printf '1,5.1,3.5\n0,4.9,3\n' > bare.csv; svm_train --label 1 bare.csv model
  svm_train: bare.csv:1: this row holds numbers, and a table must begin with its columns' names
  [1]

--categorical takes cells as they are spelt.

  $ try 'y,a\np,NA\nq,007\np,7\n' --categorical a; grep ^category model
  category "007"
  category "7"
  category "NA"

The limits.

  $ try "y,a\n$(seq -f 'p,c%g' 1001; seq -f 'q,c%g' 1001; seq -f 'q,c%g' 9)\n"
  t.csv:2: column 'a': 'c1' is one of more than 1000 different texts, the limit without --categorical; leave identifiers out with --ignore
  $ { echo y,a; seq -f 'p,id%.0f' 1e9; } | svm_train -q --format csv --label y --categorical a - model
  svm_train: standard input:2: column 'a': 'id1' is one of more than 10000 different texts, the limit; leave the column out with --ignore
  [1]
  $ try "y,$(seq -s, -f 'c%.0f' 100000)\n"
  t.csv:1: there are more columns than the limit of 100000
  $ try "y,a\np,$(printf '%01001d' 0 | tr 0 x)\n"
  t.csv:2: column 'a': the text is longer than the limit of 1000 bytes
  $ { printf 'y,a\np,"'; yes; } | svm_train -q --format csv --label y - model
  svm_train: standard input:2: a quote is not closed within the limit of 1 MB for a cell
  [1]

Classes are weighed by their names, and a number is no name of theirs.

  $ weighs() { train -c 0.01 "$@" clean.csv model && svm_predict -q clean.csv model - | sort -u | xargs; }
  $ weighs --class-weight Chinstrap=1000 | grep -c Chinstrap; weighs | grep -c Chinstrap
  1
  0
  [1]
  $ weighs -w1 1000
  svm_train: no class has the name '1'; weigh a class with --class-weight CLASS=WEIGHT
  [1]

The flags are for tables only, and a table is never overwritten.

  $ svm_train --label y "$DATA/glass.train" model
  svm_train: --label is for tables; if *glass.train is one, add --format csv (glob)
  [1]
  $ cut -d, -f1,2 clean.csv > texts.csv; train clean.csv texts.csv
  svm_train: texts.csv: the output would overwrite a file that is not a model; check the order of the arguments, or remove the file
  [1]
