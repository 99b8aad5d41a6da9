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
  decayed:
    label: Weight decay
    options: { weight_decay: 0.001 }
  sparse:
    label: Sparse
    penalty: CrossEntropy
    options: { target: 0.1, strength: 0.03 }
  sparse_decayed:
    label: Sparse, with weight decay
    penalty: CrossEntropy
    options: { target: 0.1, strength: 0.03, weight_decay: 0.0002, learning_rate: 0.03 }
deep:
  hidden_layer_sizes: [500, 1000]
  joint:
    epochs: 10
  recipes:
    slow: { epochs: 15, learning_rate: 0.001, dropout: 0.2, input_dropout: 0.2 }
    fast: { epochs: 20, learning_rate: 0.003, dropout: 0.2, input_dropout: 0.2 }
    noisy:
      { epochs: 20, learning_rate: 0.003, dropout: 0.2, input_dropout: 0.35, weight_decay: 0.05 }
    smoothed:
      { epochs: 20, learning_rate: 0.003, dropout: 0.2, input_dropout: 0.35, label_smoothing: 0.1 }
    thinned:
      { epochs: 20, learning_rate: 0.003, dropout: 0.5, input_dropout: 0.2, label_smoothing: 0.1 }
  arms:
    # First the pretraining, under one recipe.
    - { method: plain, recipe: slow }
    - { method: decayed, recipe: slow }
    - { method: sparse, recipe: slow }
    - { method: sparse_decayed, recipe: slow }
    # Then joint training and other recipes, on the best of those.
    - { method: sparse_decayed, recipe: slow, model: joint_dbm }
    - { method: sparse_decayed, recipe: fast }
    - { method: sparse_decayed, recipe: noisy }
    - { method: sparse_decayed, recipe: smoothed }
    - { method: sparse_decayed, recipe: thinned }
