"""Figure 2: the accuracy of each method's features against the number of hidden units."""
