"""Why does the rule gain or lose on a small RBM? Each account makes predictions."""
