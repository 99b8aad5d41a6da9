# How near can a pretrained 784-500-200 network get to the paper's 99.75%? On the official split.
# The recipes were chosen on validation rows: add --config 'data={evaluate_on: validation}'.
run: closest
targets: [table1]
seeds: [0]
data:
  split: official
methods:
  squared_error:
    grid: [0.3]
deep:
  recipes:
    undistorted:
      epochs: 150
      learning_rate: 0.005
      weight_decay: 0.05
      dropout: 0.2
      input_dropout: 0.35
    adversarial:
      epochs: 120
      learning_rate: 0.005
      weight_decay: 0.05
      dropout: 0.1
      input_dropout: 0
      adversarial: 1.5
    distorted:
      epochs: 200
      learning_rate: 0.008
      weight_decay: 0.02
      input_dropout: 0.05
      distortion: { shift: 1.5, rotation: 10, zoom: 0.12, elastic: 34 }
  arms:
    - { model: dbn, method: squared_error, recipe: undistorted }
    - { model: dbn, method: squared_error, recipe: adversarial }
    - { model: dbn, method: squared_error, recipe: distorted }
