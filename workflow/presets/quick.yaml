# The default run on a tenth of MNIST, with small models. Two seeds are too few to judge.
run: quick
targets: [paper, claims, controls, mechanism]
seeds: [0, 1]
replicates:
  tuning: { 16: 1 }
data:
  subset: 7000
training:
  updates: 3000
methods:
  squared_error:
    grid: [0, 0.3, 1]
  cross_entropy:
    grid: [0, 0.03, 0.1]
  uniform_inhibition:
    grid: [0, 0.1, 0.3]
sweep:
  hidden_units: [16, 50]
deep:
  hidden_layer_sizes: [50, 50]
  recipes:
    standard:
      learning_rate: 0.01
    descent:
      learning_rate: 1
claims:
  hidden_units: 50
mechanism:
  svm_rows: 2000
