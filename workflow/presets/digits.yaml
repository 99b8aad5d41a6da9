# Every step on scikit-learn's bundled 8 by 8 digits: no download. One seed gives no verdicts.
run: digits
seeds: [0]
data:
  name: digits
training:
  epochs: 30
  batch_size: 20
sweep:
  hidden_units: [16, 32]
comparison:
  hidden_units: 16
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
    - { model: unpretrained }
    - { model: dbn }
    - { model: joint_dbm }
likelihood:
  hidden_units: 8
memory:
  epochs: 20
  trials: 10
samples:
  hidden_units: 32
  epochs: 100
  steps: 200
