# The full study's design on a tenth of MNIST, with small models. Two seeds are too few to judge.
run: quick
seeds: [0, 1]
replicates:
  tuning: { 16: 1 }
data:
  subset: 7000
training:
  epochs: 10
setups:
  names: [textbook, tuned]
  hidden_units: [16]
  updates: [1000, 3000]
  svm_rows: 2000
  grids:
    squared_error: [0, 0.3, 1]
    cross_entropy: [0, 0.03, 0.1]
    uniform_inhibition: [0, 0.1, 0.3]
matched:
  budgets: [1000, 2000, 3000]
  n_seeds: 1
mechanism:
  svm_rows: 2000
sweep:
  hidden_units: [16, 50]
comparison:
  hidden_units: 50
deep:
  hidden_layer_sizes: [50, 50]
  joint:
    epochs: 2
  recipes:
    standard:
      learning_rate: 0.01
likelihood:
  epochs: 30
memory:
  epochs: 50
  trials: 10
samples:
  hidden_units: 100
  epochs: 40
  steps: 500
