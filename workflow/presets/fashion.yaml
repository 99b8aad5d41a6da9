# The default run's single RBMs on Fashion-MNIST. The paper's deep results are for MNIST alone.
run: fashion
targets: [fig2, fig3, claims, controls, mechanism, budget]
data:
  name: fashion-mnist
training:
  updates: 12000 # as the target `budget` finds on this data
deep:
  arms: []
