# Every step on scikit-learn's bundled 8 by 8 digits: no download. Too small for verdicts.
run: digits
seeds: [0, 1]
data:
  name: digits
training:
  epochs: 20
  batch_size: 20
sweep:
  hidden_units: [16, 32]
comparison:
  hidden_units: 16
  frontier:
    n_seeds: 1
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
  arms:
    - { method: plain }
    - { method: squared_error }
    - { method: competitive }
    - { model: unpretrained, n_seeds: 1 }
    - { model: dbn, n_seeds: 1 }
    - { model: joint_dbm, n_seeds: 1 }
likelihood:
  hidden_units: 8
memory:
  epochs: 20
  trials: 10
samples:
  hidden_units: 32
  epochs: 100
  steps: 200
