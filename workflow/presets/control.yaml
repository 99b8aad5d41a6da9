# A positive control: Salakhutdinov and Hinton's 784-500-1000 DBM, which scored 99.05%.
# It has the settings that did best in a search on validation rows (docs/method.md).
run: control
targets: [table1]
seeds: [0, 1]
data:
  split: official
training:
  epochs: 40
  momentum: 0.9
  visible_init: data
methods:
  sparse_decayed:
    label: Sparse, with weight decay
    penalty: CrossEntropy
    options: { target: 0.1, strength: 0.03, weight_decay: 0.0002, learning_rate: 0.03 }
deep:
  hidden_layer_sizes: [500, 1000]
  joint:
    epochs: 40
    learning_rate: 0.005
  recipes:
    smoothed:
      { epochs: 80, learning_rate: 0.003, dropout: 0.2, input_dropout: 0.35, label_smoothing: 0.1 }
  arms:
    - { model: joint_dbm, method: sparse_decayed, recipe: smoothed }
