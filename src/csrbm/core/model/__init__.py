"""Units, layers and stacks: what a model is."""
