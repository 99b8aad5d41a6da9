"""The paper's claims, judged on the other experiments' per-seed tables."""
