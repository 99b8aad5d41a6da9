"""Exact test likelihoods, which check the trainer against published ones."""
