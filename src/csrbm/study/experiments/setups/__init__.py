"""The map: where each method helps, over set-ups, sizes and lengths of training."""
