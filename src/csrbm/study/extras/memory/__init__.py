"""An RBM as an associative memory for ten letters."""
