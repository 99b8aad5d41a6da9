"""Figure 3: the filters of small models."""
