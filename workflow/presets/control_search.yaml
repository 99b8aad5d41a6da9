# Chooses the settings of `control`, inside the official training rows.
run: control_search
targets: [table1]
seeds: [0]
data:
  split: official
  evaluate_on: validation
training:
  epochs: 40
methods:
  sparse_decayed:
    label: Sparse, with weight decay
    penalty: CrossEntropy
    options: { target: 0.1, strength: 0.03, weight_decay: 0.0002, learning_rate: 0.03 }
  longer_chains:
    label: CD-5, 60 epochs
    options: { gibbs_steps: 5, n_iter: 60, weight_decay: 0.0002 }
deep:
  hidden_layer_sizes: [500, 1000]
  joint:
    epochs: 40
    learning_rate: 0.005
  recipes:
    smoothed:
      { epochs: 20, learning_rate: 0.003, dropout: 0.2, input_dropout: 0.35, label_smoothing: 0.1 }
    gentle:
      { epochs: 20, learning_rate: 0.0005, dropout: 0.1, input_dropout: 0.2, label_smoothing: 0.1 }
  arms:
    - { model: unpretrained, recipe: smoothed }
    - { method: longer_chains, recipe: smoothed }
    - { method: longer_chains, recipe: gentle }
    - { model: joint_dbm, method: sparse_decayed, recipe: smoothed }
    - { model: joint_dbm, method: sparse_decayed, recipe: gentle }
