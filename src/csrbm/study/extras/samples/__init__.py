"""Pictures drawn from an RBM and from a DBM."""
