# The smallest run that still tunes, trains, scores, pretrains and fine-tunes.
run: tiny
targets: [fig2, table1]
seeds: [0]
data:
  name: digits
training:
  epochs: 5
  batch_size: 10
  momentum: 0.9
  visible_init: data
widen_grids: false
sweep:
  methods: [squared_error, competitive]
  hidden_units: [8]
deep:
  hidden_layer_sizes: [8, 4]
  arms:
    - { method: competitive }
