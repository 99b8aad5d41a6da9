"""The paper's four results, and the verdicts on its claims."""
