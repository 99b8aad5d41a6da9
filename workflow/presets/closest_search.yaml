# Chooses the settings of `closest`, inside the official training rows.
run: closest_search
targets: [table1]
seeds: [0]
data:
  split: official
  evaluate_on: validation
methods:
  squared_error:
    grid: [0.3]
  squared_error_weak:
    label: Squared error, weak
    penalty: SquaredError
    options: { target: 0.01, strength: 0.03 }
  squared_error_long:
    label: Squared error, 60 epochs
    penalty: SquaredError
    options: { target: 0.01, strength: 0.3, n_iter: 60 }
  squared_error_slow:
    label: Squared error, no momentum
    penalty: SquaredError
    options: { target: 0.01, strength: 0.3, momentum: 0 }
deep:
  recipes:
    short: { epochs: 15, learning_rate: 0.005, dropout: 0.2, input_dropout: 0.2 }
  arms:
    # First the pretraining, under one recipe.
    - { model: dbn, method: plain, recipe: short }
    - { model: dbn, method: competitive_log, recipe: short }
    - { model: dbn, method: squared_error, recipe: short }
    - { model: dbn, method: squared_error_weak, recipe: short }
    - { model: dbn, method: squared_error_long, recipe: short }
    - { model: dbn, method: squared_error_slow, recipe: short }
    - { model: dbm, method: competitive_log, recipe: short }
    - { model: dbm, method: squared_error, recipe: short }
