"""The rules that fit a model to data."""
