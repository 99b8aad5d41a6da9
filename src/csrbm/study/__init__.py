"""The config model, the experiments, their statistics and the claims."""
