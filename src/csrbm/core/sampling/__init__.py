"""Chains that draw from a model."""
