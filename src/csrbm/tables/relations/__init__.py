"""What every known row of a table obeys: sums, orders, and columns that another one fixes.

A table is a matrix of floats here. A category is its code, and NaN is a missing value.
"""
