# Does the shortened schedule mislead? The paper's literal one: 1,000 epochs with no momentum.
run: schedule
targets: [setups, fig2]
# The rule and both controls at 16 units, in the textbook set-up, after 10, 100 and 1,000 epochs.
setups:
  names: [textbook]
  hidden_units: [16]
  updates: [6000, 60000, 600000]
  seeds: [0, 1, 2]
  grids:
    squared_error: [0, 0.1, 0.3]
    cross_entropy: [0, 0.003, 0.03]
    uniform_inhibition: [0, 0.01, 0.1]
# At 100 units, in the tuned trial, on one seed.
seeds: [0]
training:
  epochs: 1000
  momentum: 0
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
