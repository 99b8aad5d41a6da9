"""Why does the rule gain on a small RBM? A test of the account that units stand in for biases."""
