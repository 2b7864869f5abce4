Files that earlier releases wrote open whole. See tests/released/README.md.

  $ . "$TESTDIR/setup.sh"
  $ old=$ROOT/tests/released
  $ agree() {
  >     paste <(tr ' ' '\n' < "$1") <(tr ' ' '\n' < "$2") | awk -F '\t' -v name="${1##*/}" '
  >         $1 != $2 && !($1 + 0 != 0 && ($1 - $2) ^ 2 < 1e-18) { print name ": " $0; exit }'
  > }

Models give the labels, probabilities and decision values that they gave then.

  $ { cat "$old/models/commands"; echo psvm letter; } | while read -r name set flags; do
  >     head -n 12 "$DATA/$set.test" > test
  >     b=$(grep -c ^label "$old/models/$name.predictions")
  >     model=$old/models/$name; [ -d "$model" ] || model=$model.model
  >     svm_predict -q -b "$b" --decision-values test "$model" now && echo "$name"
  >     agree "$old/models/$name.predictions" now
  > done
  classes
  nu_polynomial
  one_class
  regression
  nu_regression
  laplacian
  approximate
  psvm

So do models that prepare their rows.

  $ svm_predict -q -b 1 --decision-values "$DATA/penguins-new.csv" "$old/tables/classes.model" classes
  $ svm_predict -q --decision-values "$DATA/penguins-new.csv" "$old/tables/regression.model" regression 2> /dev/null
  $ head -n 12 "$DATA/vehicle.test" | svm_predict -q --decision-values - "$old/tables/scaled.model" scaled
  $ for name in classes regression scaled; do agree "$old/tables/$name.predictions" $name; done

Range files scale as they did.

  $ for set in vehicle glass; do
  >     head -n 5 "$DATA/$set.test" > test
  >     svm_scale -r "$old/ranges/$set.range" test | cmp - "$old/ranges/$set.scaled"
  > done

Each checkpoint resumes to a fresh run's result. The work is the solvers' rounds and the operations
of the factor and the interior-point method. A run stopped in the factor had nothing to save.

  $ work() { "$PYTHON" -c 'import json, sys
  > def total(phases, key): return sum(p[key] + total(p.get("phases", []), key) for p in phases)
  > fresh, resumed = (json.load(open(name))["phases"] for name in sys.argv[1:])
  > print("less work" if any(total(resumed, key) < total(fresh, key) for key in ("rounds", "flops")) else "all the work")' "$@"; }
  $ while read -r name set flags; do
  >     model=model; [ "$name" != folds ] || model=
  >     train() { svm_train --threads 1 $flags "$@" "$DATA/$set.train" $model; }
  >     train --timing fresh.json > fresh
  >     mkdir "$name"; cp "$old/checkpoints/$name.checkpoint" "$name/widemargin.checkpoint"
  >     train --timing resumed.json --checkpoint "$name" > resumed
  >     echo "$name: $(grep -c ^Resuming resumed) resumption, $(work fresh.json resumed.json)"
  >     case $name in
  >     folds | grid) diff <(grep -iE '^(cross|best)' fresh || echo none) <(grep -iE '^(cross|best)' resumed) ;;
  >     *) check_model "$DATA/$set.train" model $flags ;;
  >     esac
  > done < "$old/checkpoints/commands"
  factor: 1 resumption, all the work
  interior_point: 1 resumption, less work
  decomposition: 1 resumption, less work
  pairs: 1 resumption, less work
  folds: 1 resumption, less work
  grid: 1 resumption, less work

A timing file's report has its wall time and every one of its phases.

  $ for file in "$old"/timings/*.json; do
  >     svm_report "$file" > report && echo "${file##*/}"
  >     wall=$(awk '/"wall_seconds"/ { printf "%.3f", $2 }' "$file")
  >     for word in $(sed -n 's/.*"name": "\([a-z_]*\)".*/\1/p' "$file") "$wall"; do
  >         grep -qF "$word" report || echo "no $word"
  >     done
  > done
  grid.json
  predict.json
  train1.json
  train2.json
  $ svm_report "$old"/timings/train[12].json | grep -c '^Strong scaling'
  1
