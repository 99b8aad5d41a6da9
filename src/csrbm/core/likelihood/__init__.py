"""Partition functions, and the probabilities of rows."""
