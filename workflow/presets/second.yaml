# The 16-unit and 100-unit models again, on other seeds: ./reproduce all verify --preset second
run: second
targets: [matched_fig2, fig2]
seeds: [24, 25, 26, 27, 28, 29] # one on each fold
sweep:
  hidden_units: [16, 100]
