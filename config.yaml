# The paper's experiments, in its order. Presets and your own files (--configfile) override single
# keys. "paper" marks a value that it states, and "ours" one that it leaves open. Our own
# experiments and further methods are in workflow/extras/config.yaml.

run: full # results go to results/<run>/
reuse: null # another run's name. A new run starts as a copy of it, and computes only what differs
rule: null # the formula on trial: module:Class (docs/own-rule.md), or the name of one of ours
# What `./reproduce` builds and reports. `paper` stands for fig2, fig3, table1 and table2.
targets: [paper, claims, controls, mechanism, budget, likelihood, memory]

data:
  name: mnist # paper. Or fashion-mnist, or digits (bundled with scikit-learn)
  dir: null # a folder that already holds that set's IDX files; default: $CSRBM_DATA_DIR
  mirrors: null # addresses to download it from, or file:// folders; default: the set's usual ones
  split: random # paper. Or official: the set's own test rows, as the one fold
  split_seed: 0 # ours. One set of folds serves every method
  subset: null # use only this many rows, drawn at random
  test_size: 0.142857 # of a fold. Paper: 10,000 of 70,000. A proportion, or from 1 up a count
  validation_size: 0.166667 # ours: 10,000 of the training rows. A proportion or a count
  evaluate_on: test # `validation` drops the test rows, for trying out settings
  # Your own data, in place of `name` (docs/own-data.md).
  path: null
  label_column: null # the label's column in a .csv or .tsv
  scale: null # to [0, 1], needed with `path`: none, pixels (/ 255), global or columns
  image_shape: null # [height, width], if flat rows are images
  encode: false # encode a table's text, and impute what is missing
  ignore: [] # columns to leave out
  categorical: [] # columns whose values are categories, whatever they look like
  groups: null # rows that share this column are never split up; default: an identifier; or false
  encoding: null # of a table that is not UTF-8
  header: true # false calls a table's columns "1", "2", ...
  decimal: null # point or comma, if a table's numbers leave it open
  na: null # gap or value: what NA is in a column of text
  missing: null # codes for a missing value, such as [-999]. false says that there are none; null asks

# Every RBM, and every layer of a deep model.
training:
  learning_rate: 0.01 # paper (eta)
  updates: 6000 # ours: a plain 16-unit RBM then averages the paper's four near-duplicate filters
  epochs: null # a number here replaces `updates`. The paper allows up to 1,000 "cycles"
  batch_size: 100 # ours
  momentum: 0 # ours: the paper mentions none
  weight_decay: 0 # ours: the paper mentions none
  visible_init: zeros # ours: the visible biases' start. Or data, for the data's base rates
  initial_spread: 0.01 # ours: of the starting weights
  centered: false # ours
  gibbs_steps: 1 # ours: CD-1
  sample_visible: null # null: true (standard), but false for your own data (docs/own-data.md)
  tol: 0 # ours: stop when the reconstruction error falls under this; 0 never does

# Each method is a `model` (rbm or som), a `penalty` class (your own as module:Class) and their
# `options`, which override `training`. `tune` names the option that is chosen from `grid` on
# validation rows, anew at each size.
methods:
  plain:
    label: Plain
  squared_error:
    label: Squared error
    penalty: SquaredError
    options: { target: 0.01 } # paper (p)
    tune: strength # lambda
    grid: [0, 0.03, 0.1, 0.3, 1] # ours. 0 is no penalty, so tuning can turn one down
  cross_entropy:
    label: Cross-entropy
    penalty: CrossEntropy
    options: { target: 0.01 } # paper (p)
    tune: strength
    grid: [0, 0.003, 0.01, 0.03, 0.1] # ours
  competitive:
    label: Competitive
    penalty: Competitive # ours: its default formula, `product` (docs/method.md)
widen_grids: true # ours: while the largest lambda is the only best, try 3 times it, up to four times

# Paper: LIBSVM's defaults.
svm:
  kernels: [linear, rbf]
  C: 1
  gamma: auto # 1 / features

# Figure 2: accuracy against hidden units.
sweep:
  methods: [plain, squared_error, cross_entropy, competitive] # paper
  hidden_units: [16, 50, 100, 200, 500] # ours

# Figure 3 (figures/fig3.png): the filters of the sweep's methods, at the first seed. A new size
# has its lambdas tuned first.
filters:
  hidden_units: 16 # paper

# Tables 1 and 2: the deep models' accuracy and sparseness.
deep:
  hidden_layer_sizes: [500, 200] # paper
  mean_field_steps: 10 # ours
  recipes: # fine-tuning; the keys are DeepClassifier's parameters
    # Ours: the paper says only "backpropagation" (docs/method.md).
    standard: { epochs: 20, learning_rate: 0.003, dropout: 0.2, input_dropout: 0.2 } # by Adam
    descent: { epochs: 20, learning_rate: 0.3, optimizer: sgd } # plain gradient descent
  # An arm has a `method` (default plain), a `model` (dbm, dbn, joint_dbm or unpretrained), a
  # `recipe` (default standard), and `n_seeds` to use only the first few seeds.
  arms:
    - { method: plain } # paper
    - { method: squared_error } # paper; with the best lambda other than 0, chosen on the DBM
    - { method: competitive } # paper
    - { model: unpretrained } # ours: can this recipe tell one start from another?
    - { recipe: descent, method: plain }
    - { recipe: descent, method: squared_error }
    - { recipe: descent, method: competitive }
    - { recipe: descent, model: unpretrained }

# The verdicts. The controls and the other formulas run at this size and at Figure 3's.
claims:
  hidden_units: 100 # ours: the size at which C7 and C8 are judged
  formulas: [competitive_product_linear, competitive_dissimilar] # ours: they fit the paper's words too

# Ours. Replicate r has the seed r, and tests on fold r mod 6. Every method trains once for each,
# so that differences are paired. The counts come from a power calculation (docs/method.md).
replicates:
  by_size: { 16: 18 } # of hidden units
  other_sizes: 6
  deep: 4
  tuning: { 16: 3 } # the seeds on which lambda is chosen, by size; one at any other
seeds: null # a list, in place of every count above but `tuning`
tuning_seed: 100 # the first seed of the models that choose a lambda
checkpoint_seconds: 60 # how often training saves its state, at an epoch's end. No result depends on it
