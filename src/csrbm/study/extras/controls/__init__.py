"""Is competition the cause? The rule beside two controls that take the competition out."""
