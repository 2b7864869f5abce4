  $ . "$TESTDIR/setup.sh"
  $ cp "$DATA/ionosphere.train" data; cp "$DATA/ionosphere.test" test

A PSVM flag selects its defaults (gamma 1) and its model directory, with a shard for each rank.

  $ mkdir model
  $ ranks 3 svm_train -hyper_parm 2 -model_path model data | grep -e '^Total:' -e ' b = '
  Total: 264  Positive: 162  Negative: 102
            b = -0.37* (glob)
  $ ls model; head -1 model/model.header
  model.0
  model.1
  model.2
  model.header
  2 1

Its console lines and timing rows are there for scripts. `rows` shows which have time in them.

  $ rows() { sed -E 's/[1-9]\.[0-9]{6}e[-+][0-9]{2}/T/g; s/0\.0{6}e\+00/0/g' | grep -e '\[Calc' -e Statistics; }
  $ svm_train -gamma 0.1 -rank_ratio 0.1 -model_path model data > log
  $ grep -e ^ICF -e '(H = ' -e 'Iteration [01] ' log; rows < log
  ICF completed in [0-9.e-]+ seconds (re)
  Training SVM ... (H = 264 x 26)
  ========== Iteration 0 ==========
  ========== Iteration 1 ==========
  ========== Training Time Statistics ==========
   Total                                    : T [Calc: T][Commu: 0][Sync: 0]
   1. Read Document                         : T [Calc: T][Commu: 0][Sync: 0]
   2. Train Model                           : T [Calc: T][Commu: 0][Sync: 0]
      2.1 ICF                               : T [Calc: T][Commu: 0][Sync: 0]
      2.2 IPM                               : T [Calc: T][Commu: 0][Sync: 0]
      2.3 Estimate b                        : 0 [Calc: 0][Commu: 0][Sync: 0]
   3. Store Model                           : T [Calc: T][Commu: 0][Sync: 0]
  $ ranks 3 svm_predict -model_path model test > log; head -2 log; rows < log
  0: #support_vector_:26
  Finished: 87
  ========== Predicting Time Statistics ==========
  Total            : T [Calc: T][Commu: T][Sync: T]
  1. Load Model    : T [Calc: T][Commu: T][Sync: T]
  2. Load Test Data: T [Calc: T][Commu: T][Sync: T]
  3. Predict       : T [Calc: T][Commu: T][Sync: T]

agree 'PSVM FLAGS' FLAGS...: the two dialects pose the same problem. Any number of ranks predicts.

  $ agree() {
  >   svm_train -q -e 1e-7 $1 -model_path model data && svm_predict -q -model_path model test
  >   shift
  >   svm_train -q -e 1e-7 "$@" data file && svm_predict -q --decision-values test file out
  >   paste PredictResult out | awk '($2 - $4)^2 < 1e-9 { n++ } END { print n, "of", NR }'
  > }
  $ agree '-kernel_type 0' --kernel cosine
  87 of 87
  $ agree '-kernel_type 1 -gamma 7' --kernel normalized_polynomial -g 1 -r 1
  87 of 87
  $ agree '-kernel_type 1 -poly_degree 2 -poly_coef 0.5 -poly_const 2' \
  >     --kernel normalized_polynomial -d 2 -g 0.5 -r 2
  87 of 87
  $ agree '-gamma 0.1 -hyper_parm 3 -positive_weight 2 -negative_weight 0.5' -g 0.1 -c 3 -w1 2 -w-1 0.5
  87 of 87
  $ agree '-kernel_type 3 -gamma 0.1' --kernel laplacian -g 0.1
  87 of 87
  $ agree '-gamma 0.1 -rank_ratio 0.1' -g 0.1 --approximate --rank 26
  87 of 87
  $ agree '-rank_ratio 1 -fact_threshold 0.1 -max_iteration 1 -feasible_threshold 1 -mu_factor 2
  >     -surrogate_gap_threshold 1 -zero_threshold 1 -sv_threshold 1 -verbose true
  >     -failsafe true -save_interval 1' -g 1
  87 of 87

A model by hand, in two shards: the cosine kernel, with f = cos(x, e1) - cos(x, e2) + 0.1.
PredictResult has the true label and the decision value, and any label above 0 is positive.

  $ printf '0\n0.1\n2 2\n' > model.header
  $ printf '1\n1 1:5\n' > model.0; printf '1\n-1 2:5\n' > model.1
  $ printf '1 1:4 2:3\n2 1:1\n1 1:3 2:4\n0 2:1\n' > rows
  $ ranks 3 svm_predict -output_path model -batch_size 2 rows | tail -11 | sed 's/ *\t/|/g; s/ *$//'
  ========== Predict Matrix ==========
  Total: 4  Positive: 3  Negative: 1
  Real\Predict|Positive|Negative
  Positive|2|1
  Negtive|0|1
  ========== Predict Accuracy ==========
  Accuracy          : 0.75
  Positive Precision: 1
  Positive Recall   : 0.666667
  Negative Precision: 0.5
  Negative Recall   : 1
  $ cat model/PredictResult
  1 0.300000
  2 1.100000
  1 -0.100000
  0 -0.900000

The data alone is PSVM's form too, and its directory serves in LIBSVM's form.

  $ svm_predict -q rows; cmp PredictResult model/PredictResult
  $ svm_predict rows . out | grep ^Accuracy; xargs < out
  Accuracy = 75% (3/4) (classification)
  1 1 -1 -1

Labels 0 and 1 will do, in either order.

  $ printf '0 1:-1\n1 1:1\n' > bits
  $ svm_train -q -kernel_type 0 -model_path model bits; svm_predict -q -model_path model bits
  $ cat PredictResult
  0 -1.000000
  1 1.000000

What cannot be honoured is refused. A negative base can be normalised only with an even degree:
here K = (2 - 3)^2 / sqrt((1 - 3)^2 (4 - 3)^2).

  $ mkdir negative; printf '1\n1 1:1\n' > negative/model.0; echo 1 1:2 > point
  $ printf '1 1 -3 2\n0\n1 1\n' > negative/model.header
  $ svm_predict -q -model_path negative point; cat PredictResult
  1 0.500000
  $ printf '1 1 -3 3\n0\n1 1\n' > negative/model.header; svm_predict point negative - 2>&1 | cut -d, -f1,2
  svm_predict: negative: the polynomial has an odd degree, and is negative for a support vector with itself
  $ svm_train -hyper_parm 1 -t 0 data; svm_train -gamma 1 data file
  svm_train: -t and -hyper_parm cannot be mixed: one is LIBSVM's flag and the other PSVM's
  svm_train: -gamma is PSVM's flag, so the model goes in -model_path DIR, not in 'file'
  [1]
  $ svm_train -gamma 1 --kernel sigmoid data; svm_train -rank_ratio 0.5 --rank 4 data
  svm_train: -gamma is PSVM's flag, and its models have no sigmoid kernel
  svm_train: --rank and -rank_ratio cannot be mixed: both set the rank
  [1]
  $ svm_train -kernel_type 4 data; svm_train -rank_ratio 2 data
  svm_train: -kernel_type: expected 0, 1, 2 or 3, not '4'
  svm_train: -rank_ratio: expected a number above 0 and at most 1, not '2'
  [1]
  $ ranks 3 svm_train -model_path nowhere data
  svm_train: nowhere/model.header: cannot write: No such file or directory
  [1]
  $ ranks 3 svm_train -model_path model "$DATA/vowel.train" 2>&1 | sed 's|/.*/||'
  svm_train: vowel.train: PSVM's flags need exactly two classes, one with a label above 0 and one without, as 1 and -1; for other labels use LIBSVM's flags
  $ svm_predict -model_path model -b 1 test; svm_predict -model_path model test file out
  svm_predict: -b and -model_path cannot be mixed: one is LIBSVM's flag and the other PSVM's
  svm_predict: -model_path is PSVM's flag, so the only argument is the data, and 'file' is extra
  [1]
  $ svm_predict test model/model.header out
  svm_predict: model/model.header:1: this is part of PSVM's model; give its directory
  [1]
