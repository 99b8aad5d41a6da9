"""Arrays in, arrays out: no files, config or scikit-learn classes."""
