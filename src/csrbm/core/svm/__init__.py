"""The support vector machine's solver."""
