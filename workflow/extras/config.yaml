# Our own experiments. Every run reads this file, and you override its keys as you do config.yaml's.

methods:
  # Two controls that take the competition out. The first follows the formula of `competitive`.
  random_winner:
    label: Random winner
    penalty: Competitive
    options: { winner: random }
  uniform_inhibition:
    label: Uniform inhibition
    penalty: UniformInhibition
    tune: strength
    grid: [0, 0.01, 0.03, 0.1, 0.3]
  # Formulas for the rule, whose equations our copy of the paper lacks (docs/method.md). The first
  # is that of `competitive`, and runs beside any other that `rule` puts on trial.
  competitive_product:
    label: Our formula
    penalty: Competitive
    options: { reading: product }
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
  # Further baselines, for `sweep.methods`.
  sparse_group:
    label: Sparse group
    penalty: SparseGroup
    tune: strength
    grid: [0, 0.003, 0.03, 0.3]
  dropout:
    label: Dropout
    tune: dropout
    grid: [0, 0.05, 0.15, 0.5]
  som:
    label: SOM
    model: som
    tune: learning_rate
    grid: [0.003, 0.01, 0.1]

# Why the rule gains or loses, at the size of Figure 3.
mechanism:
  bias_rate_factor: 10 # one cure gives the visible biases this many times the learning rate
  restart_at: 1000 # another restarts the always-on units at this update, or half-way if that is sooner
  svm_rows: 10000 # the linear SVM is fitted on this many training rows

# The rule under the choices that the paper leaves open, on validation rows.
specifications:
  # Beside `competitive`, both controls, the plain RBM and both sparse baselines.
  formulas: [competitive_product_linear, competitive_dissimilar]
  also_on: [] # named data sets beside the run's own, from the cache or their mirrors
  choices: # they override `training`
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

# Where `training.updates` comes from: the one of these after which the plain RBM of Figure 3 has
# the number of near-duplicate filters nearest to the paper's 4.
budget:
  updates: [1000, 2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000, 10000, 11000, 12000]
  n_seeds: 5 # the count is a mean over this many seeds, from tuning_seed up

deep:
  joint: # only for the model joint_dbm, after Salakhutdinov and Hinton 2009
    epochs: 5
    learning_rate: 0.001 # as in their code. Their paper says 0.005
    chains: 100
    gibbs_steps: 5

replicates:
  checks: 3 # of the likelihood and the memory, which judge no claim

# The setting of Melchior, Fischer and Wiskott 2016, whose values check our trainer.
likelihood:
  hidden_units: 16
  epochs: 100

# Ten 20 by 20 letters in an associative memory.
memory:
  hidden_units: 200
  epochs: 100
  corruption: 0.25 # the proportion of pixels flipped where training's chains start
  noise: [0, 0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45] # the proportions flipped before recall
  trials: 100 # per letter, level and seed

# Pictures drawn from an RBM, and from the plain jointly trained DBM.
samples:
  hidden_units: 500
  epochs: 20
  count: 36
  steps: 2000 # Gibbs steps per chain
