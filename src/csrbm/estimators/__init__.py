"""The scikit-learn face of the core: validation, fit and transform, save and load."""
