# Every step on scikit-learn's bundled 8 by 8 digits: no download. One seed is too few to judge.
run: digits
targets:
  [paper, claims, controls, mechanism, specifications, budget, dynamics, likelihood, memory, samples]
seeds: [0]
replicates:
  tuning: { 16: 2 }
data:
  name: digits
training:
  learning_rate: 0.1 # these pictures are small, and learn slowly at 0.01
  updates: 1000
  batch_size: 20
methods:
  squared_error:
    grid: [0, 0.1, 1]
  cross_entropy:
    grid: [0, 0.01, 0.1]
  uniform_inhibition:
    grid: [0, 0.03, 0.3]
sweep:
  hidden_units: [16, 32]
claims:
  formulas: [competitive_linear, competitive_dissimilar]
  hidden_units: 16
specifications:
  formulas: [competitive_linear]
  choices: { initial_spread: [0.01], batch_size: [20], hidden_units: [16] }
  updates: { 20: [300, 1000] }
budget:
  updates: [300, 600, 1000]
  n_seeds: 2
deep:
  hidden_layer_sizes: [32, 16]
  joint:
    epochs: 2
  recipes:
    standard:
      epochs: 40
      learning_rate: 0.02
      dropout: 0
      input_dropout: 0.05
    descent:
      batch_size: 20
      learning_rate: 1
  arms:
    - { method: plain }
    - { method: squared_error }
    - { method: competitive }
    - { model: unpretrained }
    - { model: dbn, method: competitive }
    - { model: joint_dbm }
    - { recipe: descent, method: plain }
    - { recipe: descent, method: squared_error }
    - { recipe: descent, method: competitive }
    - { recipe: descent, model: unpretrained }
likelihood:
  hidden_units: 8
memory:
  epochs: 20
  trials: 10
samples:
  hidden_units: 32
  epochs: 100
  steps: 200
