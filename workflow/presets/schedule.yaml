# The paper's longest schedule, on a few models. Does our shorter one mislead?
run: schedule
targets: [specifications, fig2]
# At 16 units, after 10, 100 and 1,000 epochs.
specifications:
  formulas: []
  choices:
    visible_init: [zeros]
    momentum: [0]
    initial_spread: [0.01]
    batch_size: [100]
    hidden_units: [16]
  updates: { 100: [5000, 50000, 500000] }
  replicates: 3
# At 100 units, on one seed.
replicates:
  other_sizes: 1
training:
  epochs: 1000
  visible_init: data
sweep:
  methods: [plain, squared_error, cross_entropy, competitive, random_winner, uniform_inhibition]
  hidden_units: [100]
methods:
  squared_error:
    grid: [0, 0.01, 0.03]
  cross_entropy:
    grid: [0, 0.003, 0.01]
  uniform_inhibition:
    grid: [0, 0.003, 0.01]
