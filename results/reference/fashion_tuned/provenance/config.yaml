run: fashion_tuned
reuse: null
rule: null
targets:
- fig2
- fig3
- claims
- controls
- dynamics
seeds: null
replicates:
  by_size:
    '16': 18
  other_sizes: 6
  deep: 4
  checks: 3
  tuning:
    '16': 3
tuning_seed: 100
widen_grids: false
checkpoint_seconds: 60.0
data:
  name: fashion-mnist
  dir: null
  mirrors: null
  path: null
  label_column: null
  scale: null
  image_shape: null
  split: random
  split_seed: 0
  subset: null
  test_size: 0.142857
  validation_size: 0.166667
  evaluate_on: test
  encode: false
  ignore: []
  encoding: null
  categorical: []
  groups: null
  header: true
  decimal: null
  na: null
  missing: null
training:
  learning_rate: 0.01
  momentum: 0.9
  updates: null
  epochs: 20
  batch_size: 100
  gibbs_steps: 1
  sample_visible: true
  weight_decay: 0.0
  tol: 0.0
  visible_init: data
  centered: false
  initial_spread: 0.01
methods:
  random_winner:
    label: Random winner
    model: rbm
    penalty: Competitive
    options:
      winner: random
    tune: null
    grid: []
  uniform_inhibition:
    label: Uniform inhibition
    model: rbm
    penalty: UniformInhibition
    options: {}
    tune: strength
    grid:
    - 0
    - 0.003
    - 0.01
    - 0.03
    - 0.1
  competitive_product:
    label: Our formula
    model: rbm
    penalty: Competitive
    options:
      reading: product
    tune: null
    grid: []
  competitive_product_linear:
    label: Competitive (product linear)
    model: rbm
    penalty: Competitive
    options:
      reading: product_linear
    tune: null
    grid: []
  competitive_dissimilar:
    label: Competitive (dissimilar)
    model: rbm
    penalty: Competitive
    options:
      reading: dissimilar
    tune: null
    grid: []
  competitive_linear:
    label: Competitive (linear)
    model: rbm
    penalty: Competitive
    options:
      reading: linear
    tune: null
    grid: []
  competitive_log:
    label: Competitive (log)
    model: rbm
    penalty: Competitive
    options:
      reading: log
    tune: null
    grid: []
  competitive_absolute:
    label: Competitive (absolute)
    model: rbm
    penalty: Competitive
    options:
      reading: absolute
    tune: null
    grid: []
  competitive_shared:
    label: Competitive (shared)
    model: rbm
    penalty: Competitive
    options:
      reading: shared
    tune: null
    grid: []
  competitive_cosine:
    label: Competitive (cosine)
    model: rbm
    penalty: Competitive
    options:
      reading: cosine
    tune: null
    grid: []
  competitive_cosine_log:
    label: Competitive (cosine log)
    model: rbm
    penalty: Competitive
    options:
      reading: cosine_log
    tune: null
    grid: []
  sparse_group:
    label: Sparse group
    model: rbm
    penalty: SparseGroup
    options: {}
    tune: strength
    grid:
    - 0
    - 0.003
    - 0.03
    - 0.3
  dropout:
    label: Dropout
    model: rbm
    penalty: null
    options: {}
    tune: dropout
    grid:
    - 0
    - 0.05
    - 0.15
    - 0.5
  som:
    label: SOM
    model: som
    penalty: null
    options: {}
    tune: learning_rate
    grid:
    - 0.003
    - 0.01
    - 0.1
  squared_error:
    label: Squared error
    model: rbm
    penalty: SquaredError
    options:
      target: 0.01
    tune: strength
    grid:
    - 0
    - 0.01
    - 0.03
    - 0.1
    - 0.3
  cross_entropy:
    label: Cross-entropy
    model: rbm
    penalty: CrossEntropy
    options:
      target: 0.01
    tune: strength
    grid:
    - 0
    - 0.001
    - 0.003
    - 0.01
  plain:
    label: Plain
    model: rbm
    penalty: null
    options: {}
    tune: null
    grid: []
  competitive:
    label: Competitive
    model: rbm
    penalty: Competitive
    options: {}
    tune: null
    grid: []
svm:
  kernels:
  - linear
  - rbf
  C: 1.0
  gamma: auto
sweep:
  methods:
  - plain
  - squared_error
  - cross_entropy
  - competitive
  hidden_units:
  - 16
  - 50
  - 100
  - 200
  - 500
filters:
  hidden_units: 16
deep:
  hidden_layer_sizes:
  - 500
  - 200
  mean_field_steps: 10
  joint:
    epochs: 5
    learning_rate: 0.001
    chains: 100
    gibbs_steps: 5
  recipes:
    standard:
      epochs: 20
      learning_rate: 0.003
      optimizer: adam
      batch_size: 100
      weight_decay: 0.0
      dropout: 0.2
      input_dropout: 0.2
      label_smoothing: 0.0
      adversarial: 0.0
      distortion: null
    descent:
      epochs: 20
      learning_rate: 0.3
      optimizer: sgd
      batch_size: 100
      weight_decay: 0.0
      dropout: 0.0
      input_dropout: 0.0
      label_smoothing: 0.0
      adversarial: 0.0
      distortion: null
  arms: []
claims:
  hidden_units: 100
  formulas:
  - competitive_product_linear
  - competitive_dissimilar
mechanism:
  bias_rate_factor: 10.0
  restart_at: 1000
  svm_rows: 10000
specifications:
  formulas:
  - competitive_product_linear
  - competitive_dissimilar
  also_on: []
  choices:
    visible_init:
    - zeros
    - data
    momentum:
    - 0.0
    - 0.9
    initial_spread:
    - 0.01
    - 0.1
    batch_size:
    - 100
    - 1
    hidden_units:
    - 16
    - 100
  updates:
    '100':
    - 1000
    - 6000
    - 12000
    '1':
    - 1000
    - 6000
    - 50000
  half: true
  replicates: 5
  fresh_replicates: 6
  svm_rows: 5000
budget:
  updates:
  - 1000
  - 2000
  - 3000
  - 4000
  - 5000
  - 6000
  - 7000
  - 8000
  - 9000
  - 10000
  - 11000
  - 12000
  n_seeds: 5
likelihood:
  hidden_units: 16
  epochs: 100
memory:
  hidden_units: 200
  epochs: 100
  corruption: 0.25
  noise:
  - 0.0
  - 0.1
  - 0.2
  - 0.25
  - 0.3
  - 0.35
  - 0.4
  - 0.45
  trials: 100
samples:
  hidden_units: 500
  epochs: 20
  count: 36
  steps: 2000
