# The paper's longest schedule, for a cluster: 1,000 epochs.
run: thousand_epochs
targets: [paper, claims, controls]
training:
  epochs: 1000
