# Every step on a tenth of MNIST, with small models. A preview, not a verdict.
run: quick
seeds: [0, 1]
data:
  subset: 7000
training:
  epochs: 10
methods:
  competitive:
    grid: [linear, cosine, cosine_log]
setups:
  names: [textbook, tuned]
  methods: [plain, squared_error, competitive_linear, competitive_cosine_log]
  hidden_units: [16]
  updates: [1000, 3000]
  svm_rows: 2000
  grids:
    squared_error: [0, 0.3, 1]
    cross_entropy: [0, 0.03, 0.1]
matched:
  budgets: [1000, 2000, 3000]
  n_seeds: 1
sweep:
  hidden_units: [16, 50]
comparison:
  hidden_units: 50
  further_readings: [competitive_linear]
  frontier:
    n_seeds: 1
deep:
  hidden_layer_sizes: [50, 50]
  joint:
    epochs: 2
  recipes:
    standard:
      learning_rate: 0.01
  arms:
    - { method: plain }
    - { method: squared_error }
    - { method: competitive }
    - { model: unpretrained, n_seeds: 1 }
    - { model: dbn, n_seeds: 1 }
    - { model: joint_dbm, n_seeds: 1 }
likelihood:
  epochs: 30
memory:
  epochs: 50
  trials: 10
samples:
  hidden_units: 100
  epochs: 40
  steps: 500
