# The paper's literal schedule, for a cluster: 1,000 epochs with no momentum.
run: paper
training:
  epochs: 1000
  momentum: 0
