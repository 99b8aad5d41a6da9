"""How long the paper's plain RBM was trained, which gives the default `training.updates`."""
