"""The map: where each rule helps, over set-ups, sizes and lengths of training."""
