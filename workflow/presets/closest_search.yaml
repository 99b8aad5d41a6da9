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
    undistorted_1:
      epochs: 30
      learning_rate: 0.005
      weight_decay: 0.05
      dropout: 0.2
      input_dropout: 0.35
    undistorted_2:
      epochs: 30
      learning_rate: 0.005
      dropout: 0.2
      input_dropout: 0.35
      label_smoothing: 0.1
    undistorted_3:
      epochs: 30
      learning_rate: 0.005
      weight_decay: 0.05
      dropout: 0.1
      input_dropout: 0.5
    adversarial_1:
      epochs: 30
      learning_rate: 0.005
      weight_decay: 0.05
      dropout: 0.1
      input_dropout: 0
      adversarial: 1.5
    adversarial_2:
      epochs: 30
      learning_rate: 0.005
      weight_decay: 0.02
      dropout: 0
      input_dropout: 0
      adversarial: 2
    adversarial_3:
      epochs: 30
      learning_rate: 0.005
      weight_decay: 0.02
      dropout: 0
      input_dropout: 0.2
      adversarial: 1
    distorted_1:
      epochs: 30
      learning_rate: 0.008
      weight_decay: 0.02
      dropout: 0
      input_dropout: 0.05
      distortion: { shift: 1.5, rotation: 10, zoom: 0.12, elastic: 34 }
    distorted_2:
      epochs: 30
      learning_rate: 0.008
      weight_decay: 0.02
      dropout: 0.2
      input_dropout: 0.05
      distortion: { shift: 1.5, rotation: 10, zoom: 0.12, elastic: 34 }
    distorted_3:
      epochs: 30
      learning_rate: 0.008
      weight_decay: 0.02
      dropout: 0
      input_dropout: 0.05
      distortion: { shift: 1, rotation: 8, zoom: 0.1, elastic: 20 }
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
    # Then three recipes of each kind, on the best of those.
    - { model: dbn, method: squared_error_weak, recipe: undistorted_1 }
    - { model: dbn, method: squared_error_weak, recipe: undistorted_2 }
    - { model: dbn, method: squared_error_weak, recipe: undistorted_3 }
    - { model: dbn, method: squared_error_weak, recipe: adversarial_1 }
    - { model: dbn, method: squared_error_weak, recipe: adversarial_2 }
    - { model: dbn, method: squared_error_weak, recipe: adversarial_3 }
    - { model: dbn, method: squared_error_weak, recipe: distorted_1 }
    - { model: dbn, method: squared_error_weak, recipe: distorted_2 }
    - { model: dbn, method: squared_error_weak, recipe: distorted_3 }
