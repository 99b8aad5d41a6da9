# How near can a pretrained 784-500-200 network get to the paper's 99.75%? On the official split.
# It has the settings that did best in a search on validation rows (docs/method.md).
run: closest
targets: [table1]
seeds: [0]
data:
  split: official
training:
  epochs: 20
  momentum: 0.9
  visible_init: data
methods:
  squared_error_weak:
    label: Squared error, weak
    penalty: SquaredError
    options: { target: 0.01, strength: 0.03 }
deep:
  recipes:
    undistorted:
      epochs: 150
      learning_rate: 0.005
      weight_decay: 0.05
      dropout: 0.2
      input_dropout: 0.35
    adversarial:
      epochs: 150
      learning_rate: 0.005
      weight_decay: 0.05
      dropout: 0.1
      input_dropout: 0
      adversarial: 1.5
    distorted:
      epochs: 150
      learning_rate: 0.008
      weight_decay: 0.02
      dropout: 0
      input_dropout: 0.05
      distortion: { shift: 1, rotation: 8, zoom: 0.1, elastic: 20 }
  arms:
    - { model: dbn, method: squared_error_weak, recipe: undistorted }
    - { model: dbn, method: squared_error_weak, recipe: adversarial }
    - { model: dbn, method: squared_error_weak, recipe: distorted }
    # The paper's own method.
    - { method: competitive, recipe: undistorted }
    - { method: competitive, recipe: adversarial }
    - { method: competitive, recipe: distorted }
