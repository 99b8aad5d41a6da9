run: closest
targets:
- table1
seeds:
- 0
tuning_seed: 100
checkpoint_seconds: 60.0
data:
  name: mnist
  dir: null
  mirrors: null
  path: null
  label_column: null
  scale: null
  image_shape: null
  split: official
  split_seed: 0
  subset: null
  test_size: 0.142857
  validation_size: 0.166667
  evaluate_on: test
training:
  learning_rate: 0.01
  momentum: 0.9
  epochs: 20
  batch_size: 100
  gibbs_steps: 1
  sample_visible: true
  weight_decay: 0.0
  tol: 0.0
methods:
  squared_error:
    label: Squared error
    model: rbm
    penalty: SquaredError
    options:
      target: 0.01
    tune: strength
    grid:
    - 0.3
  plain:
    label: Plain
    model: rbm
    penalty: null
    options: {}
    tune: null
    grid: []
  cross_entropy:
    label: Cross-entropy
    model: rbm
    penalty: CrossEntropy
    options:
      target: 0.01
    tune: strength
    grid:
    - 0.001
    - 0.003
    - 0.01
    - 0.03
  competitive:
    label: Competitive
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
  sparse_group:
    label: Sparse group
    model: rbm
    penalty: SparseGroup
    options: {}
    tune: strength
    grid:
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
svm:
  kernels:
  - linear
  - rbf
  C: 1.0
  gamma: auto
comparison:
  hidden_units: 100
  filter_units: 16
  baselines:
  - sparse_group
  - dropout
  - som
  readings:
  - competitive
  - competitive_log
  - competitive_absolute
  frontier:
    n_seeds: 5
    values:
      squared_error:
      - 0.03
      - 0.1
      - 0.3
      - 1.0
      - 3.0
      cross_entropy:
      - 0.003
      - 0.01
      - 0.02
      - 0.03
      - 0.06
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
    undistorted:
      epochs: 150
      learning_rate: 0.005
      batch_size: 100
      weight_decay: 0.05
      dropout: 0.2
      input_dropout: 0.35
      label_smoothing: 0.0
      adversarial: 0.0
      distortion: null
    adversarial:
      epochs: 120
      learning_rate: 0.005
      batch_size: 100
      weight_decay: 0.05
      dropout: 0.1
      input_dropout: 0.0
      label_smoothing: 0.0
      adversarial: 1.5
      distortion: null
    distorted:
      epochs: 200
      learning_rate: 0.008
      batch_size: 100
      weight_decay: 0.02
      dropout: 0.0
      input_dropout: 0.05
      label_smoothing: 0.0
      adversarial: 0.0
      distortion:
        shift: 1.5
        rotation: 10.0
        zoom: 0.12
        elastic: 34.0
    standard:
      epochs: 20
      learning_rate: 0.003
      batch_size: 100
      weight_decay: 0.0
      dropout: 0.2
      input_dropout: 0.2
      label_smoothing: 0.0
      adversarial: 0.0
      distortion: null
  arms:
  - method: squared_error
    model: dbn
    recipe: undistorted
    n_seeds: null
  - method: squared_error
    model: dbn
    recipe: adversarial
    n_seeds: null
  - method: squared_error
    model: dbn
    recipe: distorted
    n_seeds: null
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
