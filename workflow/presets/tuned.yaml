# The tuned trial, which asks whether you should use the rule. Its settings were chosen for the
# plain RBM on validation rows (docs/method.md).
run: tuned
targets: [paper, claims, controls, dynamics, samples]
training:
  epochs: 20
  momentum: 0.9
  visible_init: data
# With momentum, a penalty needs a smaller lambda.
methods:
  squared_error:
    grid: [0, 0.01, 0.03, 0.1, 0.3]
  cross_entropy:
    grid: [0, 0.001, 0.003, 0.01]
  uniform_inhibition:
    grid: [0, 0.003, 0.01, 0.03, 0.1]
widen_grids: false
deep:
  arms:
    - { method: plain }
    - { method: squared_error }
    - { method: competitive }
    - { model: dbn, method: competitive, n_seeds: 3 } # the paper's section 2.3
    - { model: unpretrained }
    - { recipe: descent, method: plain }
    - { recipe: descent, method: squared_error }
    - { recipe: descent, method: competitive }
    - { recipe: descent, model: unpretrained }
