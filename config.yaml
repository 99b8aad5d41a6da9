# The full reproduction. Presets and your own files (--configfile) override single keys.
# "paper" marks a value that the paper states; "ours" marks one that it leaves open.

# Results go to results/<run>/.
run: full
# The name of another run. A new run starts as a copy of it, and computes only what differs.
reuse: null
# The formula on trial, in place of ours: module:Class (docs/own-rule.md), or the name of a reading.
rule: null

# What the target `all` builds, and what the report shows.
# Further ones: specifications, setups, readings, frontier, baselines and ranking.
targets:
  - claims
  - controls
  - mechanism
  - matched_budget
  - matched_fig2
  - fig2
  - matched_fig3
  - fig3
  - matched_table1
  - table1
  - matched_table2
  - table2
  - dynamics
  - likelihood
  - memory
  - samples

# Ours. Replicate r has the seed r, and tests on fold r mod 6. Every method trains once for each,
# so that differences are paired. The counts come from a power calculation (docs/method.md).
replicates:
  by_size: { 16: 18 } # of hidden units
  other_sizes: 6
  deep: 4
  checks: 3 # the likelihood and the memory, which judge no claim
  tuning: { 16: 3 } # the seeds on which lambda is chosen, by size; one at any other
# A list of seeds, in place of every count above but `tuning`.
seeds: null
# Ours. The first seed of the models that choose each baseline's lambda.
tuning_seed: 100
# Training saves its state at an epoch's end, this often. It has no effect on results.
checkpoint_seconds: 60

data:
  name: mnist # paper. Or fashion-mnist, or digits (bundled with scikit-learn)
  dir: null # a folder that already holds that set's IDX files; default: $CSRBM_DATA_DIR
  mirrors: null # addresses to download it from, or file:// folders; default: the set's usual ones
  path: null # your own data, in place of `name`: see docs/own-data.md
  label_column: null # the label's column in a .csv or .tsv
  encode: false # encode a table's text, and impute what is missing
  ignore: [] # columns to leave out
  encoding: null # of a table that is not UTF-8
  categorical: [] # columns whose values are categories, whatever they look like
  groups: null # rows that share this column are never split up; default: an identifier; or false
  header: true # false calls a table's columns "1", "2", ...
  decimal: null # point or comma, if a table's numbers leave it open
  na: null # gap or value: what NA is in a column of text
  missing: null # codes for a missing value, such as [-999]. false says that there are none; null asks
  scale: null # to [0, 1], needed with `path`: none, pixels (/ 255), global or columns
  image_shape: null # [height, width], if flat rows are images
  split: random # paper. Or official: the set's own test rows, as the one fold
  split_seed: 0 # ours. One set of folds serves every method
  subset: null # use only this many rows, drawn at random
  test_size: 0.142857 # of a fold. Paper: 10,000 of 70,000. A share, or from 1 up a count
  validation_size: 0.166667 # ours: 10,000 of the training rows. A share or a count
  evaluate_on: test # `validation` drops the test rows, for trying out settings

# The `tuned` trial: every RBM, and every layer of a deep model.
training:
  learning_rate: 0.01 # paper (eta)
  epochs: 20 # ours, from validation curves (docs/method.md). The paper allows up to 1,000
  momentum: 0.9 # ours, from the same curves
  visible_init: data # ours: the visible biases start at the data's base rates. Or zeros
  centered: false # ours
  initial_spread: 0.01 # ours: of the starting weights
  batch_size: 100 # ours
  gibbs_steps: 1 # ours: CD-1
  sample_visible: null # null: true (standard), but false for your own data (docs/own-data.md)
  weight_decay: 0 # ours: the paper mentions none
  tol: 0 # ours: stop when the reconstruction error falls under this; 0 never does

# Each method is a `model` (rbm or som), a `penalty` class (your own as module:Class) and their
# `options`. `tune` names the option that is chosen from `grid` on validation rows, anew at each
# size. A method's options override `training` and a set-up, but not a budget in updates.
methods:
  plain:
    label: Plain
  squared_error:
    label: Squared error
    penalty: SquaredError
    options: { target: 0.01 } # paper (p)
    tune: strength # lambda
    grid: [0, 0.01, 0.03, 0.1, 0.3] # ours. 0 is no penalty, so tuning can turn one down
  cross_entropy:
    label: Cross-entropy
    penalty: CrossEntropy
    options: { target: 0.01 } # paper (p)
    tune: strength
    grid: [0, 0.001, 0.003, 0.01] # ours
  competitive:
    label: Competitive
    penalty: Competitive
    # Ours: the class's default reading, `product`, which follows both of the paper's statements.
  # Ours: two controls that take the competition out. The first follows `competitive`'s reading.
  random_winner:
    label: Random winner
    penalty: Competitive
    options: { winner: random }
  uniform_inhibition:
    label: Uniform inhibition
    penalty: UniformInhibition
    tune: strength
    grid: [0, 0.003, 0.01, 0.03, 0.1] # ours
  # Ours: other readings of the rule, whose equations our copy of the paper lacks (docs/method.md).
  competitive_product_linear:
    label: Competitive (product linear)
    penalty: Competitive
    options: { reading: product_linear }
  competitive_dissimilar:
    label: Competitive (dissimilar)
    penalty: Competitive
    options: { reading: dissimilar }
  competitive_linear:
    label: Competitive (linear)
    penalty: Competitive
    options: { reading: linear }
  competitive_log:
    label: Competitive (log)
    penalty: Competitive
    options: { reading: log }
  competitive_absolute:
    label: Competitive (absolute)
    penalty: Competitive
    options: { reading: absolute }
  competitive_shared:
    label: Competitive (shared)
    penalty: Competitive
    options: { reading: shared }
  competitive_cosine:
    label: Competitive (cosine)
    penalty: Competitive
    options: { reading: cosine }
  competitive_cosine_log:
    label: Competitive (cosine log)
    penalty: Competitive
    options: { reading: cosine_log }
  sparse_group:
    label: Sparse group
    penalty: SparseGroup
    tune: strength
    grid: [0, 0.003, 0.03, 0.3] # ours
  dropout:
    label: Dropout
    tune: dropout
    grid: [0, 0.05, 0.15, 0.5] # ours
  som:
    label: SOM
    model: som
    tune: learning_rate
    grid: [0.003, 0.01, 0.1] # ours

# Ours: the race of `csrbm compare`, as the target `ranking`. Methods with a penalty of your own
# always take part. These eight choose their own settings; any other is named under `methods`.
ranking:
  methods: [raw, pca, nmf, plain, squared_error, cross_entropy, sparse_group, competitive]
  hidden_units: null # default: twice the inputs, from 16 to 100
  updates: null # default: a tenth of the rows, from 500 to 10,000
  seed: 0
  with_own_data: true # with data.path, add it to `targets`

# Ours: the map. The paper states neither the starting values, nor momentum, nor how long it trained.
setups:
  # Each may also set learning_rate, batch_size, sample_visible, initial_spread, and `standardise`
  # for the features.
  definitions:
    textbook: { visible_init: zeros, momentum: 0 }
    tuned: { visible_init: data, momentum: 0.9 }
    centred: { visible_init: data, momentum: 0.9, centered: true }
  names: [textbook, tuned, centred] # those to run
  methods: [plain, squared_error, cross_entropy, competitive, random_winner, uniform_inhibition]
  hidden_units: [16, 100]
  updates: [1000, 3000, 6000, 12000] # each run is scored as it passes these
  seeds: null # default: `seeds`, or else replicates.other_sizes of them
  svm_rows: 10000 # the linear SVM is fitted on this many training rows
  # Also for the `matched` trial and `specifications`. While the largest lambda is the only best,
  # one 3 times as large is tried, up to four times.
  grids:
    squared_error: [0, 0.03, 0.1, 0.3, 1]
    cross_entropy: [0, 0.003, 0.01, 0.03, 0.1]
    uniform_inhibition: [0, 0.01, 0.03, 0.1, 0.3]

# Ours: every reading under the choices that the paper leaves open, on validation rows.
specifications:
  # Beside `competitive`, both controls, the plain RBM and both sparse baselines.
  readings:
    - competitive_product_linear
    - competitive_dissimilar
    - competitive_linear
    - competitive_log
    - competitive_absolute
    - competitive_shared
    - competitive_cosine
    - competitive_cosine_log
  also_on: [] # named data sets beside the run's own, from the cache or their mirrors
  choices:
    visible_init: [zeros, data]
    momentum: [0, 0.9]
    initial_spread: [0.01, 0.1]
    batch_size: [100, 1]
    hidden_units: [16, 100]
  updates: # by batch size. Each run is scored as it passes these
    100: [1000, 6000, 12000]
    1: [1000, 6000, 50000] # the last is one epoch
  half: true # run a balanced half of the combinations, and the paper's literal setting
  replicates: 5
  fresh_replicates: 6 # on which a winner is tried again
  svm_rows: 5000 # the linear SVM is fitted on this many training rows

# Ours: the `matched` trial. It trains for the budget at which the plain RBM of
# comparison.filter_units has the number of near-duplicate filters nearest to the paper's 4.
matched:
  setup: textbook
  budgets: [1000, 2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000, 10000, 11000, 12000] # updates
  n_seeds: 5 # the count is a mean over this many seeds, from tuning_seed up

# Ours: why the rule gains in the matched trial, at comparison.filter_units.
mechanism:
  bias_rate_factor: 10 # one cure gives the visible biases this many times the learning rate
  restart_at: 1000 # another restarts the always-on units at this update, or half-way if that is sooner
  svm_rows: 10000 # the linear SVM is fitted on this many training rows

# Figure 2.
sweep:
  methods: [plain, squared_error, cross_entropy, competitive] # paper
  hidden_units: [16, 50, 100, 200, 500] # ours

# Paper: LIBSVM's defaults.
svm:
  kernels: [linear, rbf]
  C: 1
  gamma: auto # 1 / features

comparison:
  hidden_units: 100 # ours: the one size of `baselines`, `frontier`, `dynamics`, C7 and C8
  filter_units: 16 # paper: the size of Figure 3. The controls run at this size and the one above
  baselines: [sparse_group, dropout, som] # ours: set beside the sweep's methods
  # Further formulas to judge. The claims give their range over those that follow the paper's words,
  # and the target `readings` lists every verdict of each.
  readings: [competitive] # ours: each is judged at every size
  further_readings: [competitive_product_linear, competitive_dissimilar] # at the two sizes above
  frontier:
    n_seeds: 5 # ours: use at most this many replicates
    values: # ours: from next to no penalty to a clear loss of accuracy
      squared_error: [0.03, 0.1, 0.3, 1, 3]
      cross_entropy: [0.003, 0.01, 0.02, 0.03, 0.06]

deep:
  hidden_layer_sizes: [500, 200] # paper
  mean_field_steps: 10 # ours
  joint: # only for joint_dbm, after Salakhutdinov and Hinton 2009
    epochs: 5 # ours
    learning_rate: 0.001 # as in their code. Their paper says 0.005
    chains: 100
    gibbs_steps: 5
  recipes: # fine-tuning; the keys are DeepClassifier's parameters
    standard: # ours, chosen on validation rows with the plain DBM (docs/method.md)
      epochs: 20
      learning_rate: 0.003
      dropout: 0.2
      input_dropout: 0.2
  # A `method` (default plain), a `model` (dbm, dbn, joint_dbm or unpretrained), a `recipe`
  # (default standard), and `n_seeds` to use only the first few seeds. With no arms, the claims
  # about deep models are left out.
  arms:
    - { method: plain } # paper
    - { method: squared_error } # paper; takes the lambda chosen at the first layer's size
    - { method: competitive } # paper
    # The `matched` trial runs only the three above.
    - { model: dbn, method: competitive, n_seeds: 3 } # paper, section 2.3
    - { model: unpretrained, n_seeds: 3 } # ours

# The setting of Melchior, Fischer and Wiskott 2016, whose values check our trainer.
likelihood:
  hidden_units: 16
  epochs: 100

# Ours: ten 20 by 20 letters in an associative memory.
memory:
  hidden_units: 200
  epochs: 100
  corruption: 0.25 # the share of pixels flipped where training's chains start
  noise: [0, 0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45] # shares flipped before recall
  trials: 100 # per letter, level and seed

# Ours: pictures drawn from an RBM, and from the plain jointly trained DBM.
samples:
  hidden_units: 500
  epochs: 20
  count: 36
  steps: 2000 # Gibbs steps per chain
